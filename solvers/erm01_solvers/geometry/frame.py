"""Well-conditioned coordinates for rows and directions, with a bound on their rounding error."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from ..runtime.jit import kernel
from .dependence import Dependence
from .relations import spanning_columns

SAMPLE = 1000
MOST_STRETCH = 1e6  # of one whitening pass
EVEN_ENOUGH = 2.5  # a pass that stretches less is the last
MOST_PASSES = 16
MOST_NOISE = 1e-3


@dataclass(frozen=True)
class Frame:
    """Maps a row z to `((z[columns] - sign * centre) * scale) @ mixing`, and then to unit length."""

    width: int
    dependence: Dependence
    centre: Floats
    scale: Floats
    mixing: Floats

    @property
    def columns(self) -> Indices:
        return self.dependence.columns

    @property
    def rank(self) -> int:
        return len(self.columns)

    def mixed(self, mixing: Floats) -> "Frame":
        return Frame(self.width, self.dependence, self.centre, self.scale, self.mixing @ mixing)

    def view(self, z: Floats) -> "View":
        unit, length = np.empty((len(z), self.rank)), np.empty(len(z))
        mixing, perturbation = np.ascontiguousarray(self.mixing.T), self.dependence.perturbation
        noise = _transform(z, self.columns, self.centre, self.scale, mixing, perturbation, unit, length)
        return View(self, unit, length, noise)

    def direction(self, point: Floats) -> Floats:
        """The direction, in the rows' own units, that has these coordinates."""
        direction = np.zeros(self.width)
        with np.errstate(all="ignore"):
            # Any multiple will do: this one neither overflows nor underflows on columns of extreme size.
            balance = np.sqrt(self.scale.max()) * np.sqrt(self.scale.min())
            kept = self.mixing @ point * (self.scale / balance)
            kept[-1] -= kept @ self.centre
        direction[self.columns] = kept
        return direction

    def point(self, direction: Floats) -> Floats:
        """Unit coordinates near a direction's; only a guess where it uses dropped columns."""
        kept = direction[self.columns]
        with np.errstate(all="ignore"):
            kept[-1] += kept @ self.centre
            point = np.linalg.solve(self.mixing, kept / self.scale)
            point /= np.abs(point).max()
            point /= np.linalg.norm(point)
        return np.asarray(point if np.isfinite(point).all() else np.eye(self.rank)[-1], np.float64)


@dataclass(frozen=True)
class View:
    """Rows as a frame sees them."""

    frame: Frame
    unit: Floats  # (n, rank)
    length: Floats  # (n,): what each row was divided by
    noise: float  # bounds the error of unit[i] @ point, for points in [-1, 1]

    def slack(self, z: Floats) -> Floats:
        """What dropped columns may add to that error on each of these same rows; empty if none stray."""
        dependence = self.frame.dependence
        if dependence.anchors is None:
            return np.empty(0)
        (strays, influence), anchors = dependence.strays(z), self.frame.view(dependence.anchors)
        sizes = np.abs(anchors.unit).sum(axis=1)
        slack = np.zeros(len(z))
        with np.errstate(all="ignore"):
            values = np.where(sizes > 0, anchors.length * (sizes + anchors.noise), np.inf)
            slack[strays] = np.fmin(influence @ values / self.length[strays], self.frame.rank + 1)
        return slack


def rough_frame(z: Floats) -> Frame:
    """For proposals only: its columns are unchecked, so its noise bounds nothing."""
    return located_frame(z, Dependence(spanning_columns(z)))


def located_frame(z: Floats, dependence: Dependence) -> Frame:
    """The kept columns, each centred and scaled by figures that outliers do not move."""
    sample, columns = _sample(z), dependence.columns
    points = sample[:, columns] * sample[:, -1:]
    centre = np.sort(points, axis=0)[len(points) // 2].copy()
    centre[-1] = 0
    distances = np.sort(np.abs(points / 2 - centre / 2), axis=0)
    ties = (distances == 0).sum(axis=0)
    spread = distances[np.minimum((ties + len(points)) // 2, len(points) - 1), np.arange(len(columns))]
    spread = np.where(spread > 0, spread, np.abs(centre) + (centre == 0))
    scale = np.ldexp(1.0, np.clip(-np.frexp(spread)[1], -1000, 1000))
    return Frame(z.shape[1], dependence, centre, scale, np.eye(len(columns)))


def whitened(frame: Frame, z: Floats) -> Frame:
    """The frame, mixed so that the rows' directions spread about evenly.

    Where nearly all rows lie in a thin slab, that takes many passes. Where the slab has no thickness it
    never ends, and only magnifies rounding, so the first two passes stand.
    """
    sample, frames = _sample(z), [frame]
    while len(frames) <= MOST_PASSES and (view := frames[-1].view(sample)).noise < MOST_NOISE:
        mixing = whitening(view.unit)
        frames.append(frames[-1].mixed(mixing))
        if np.abs(mixing).max() < EVEN_ENOUGH:
            return frames[-1]
    return frames[min(2, len(frames) - 1)]


def whitening(unit: Floats) -> Floats:
    variances, axes = np.linalg.eigh(unit.T @ unit)
    largest = variances[-1] or 1.0
    return axes / np.sqrt(np.maximum(variances / largest, MOST_STRETCH**-2))


def _sample(z: Floats) -> Floats:
    return np.ascontiguousarray(z[:: len(z) // SAMPLE + 1])


@kernel("(f8[:, ::1], i8[::1], f8[::1], f8[::1], f8[:, ::1], f8, f8[:, ::1], f8[::1])")
def _transform(
    z: Floats,
    columns: Indices,
    centre: Floats,
    scale: Floats,
    mixing: Floats,
    perturbation: float,
    unit: Floats,
    length: Floats,
) -> float:
    rank = len(columns)
    centred, reach = np.empty(rank), np.empty(rank)
    for k in range(rank):
        reach[k] = 0.0
        for j in range(rank):
            reach[k] += abs(mixing[j, k])
    noise = 0.0
    for i in range(len(z)):
        error, squares = 0.0, 0.0
        for k in range(rank):
            entry = z[i, columns[k]]
            centred[k] = (entry - z[i, -1] * centre[k]) * scale[k]
            error += ((rank + 4) * 1.2e-16 * abs(centred[k]) + perturbation * abs(entry) * scale[k]) * reach[
                k
            ]
        for j in range(rank):
            value = 0.0
            for k in range(rank):
                value += centred[k] * mixing[j, k]
            unit[i, j] = value
            squares += value * value
        length[i] = np.sqrt(squares)
        usable = 1e-140 < length[i] < 1e140
        shrink = 1 / length[i]
        for j in range(rank):
            unit[i, j] = unit[i, j] * shrink if usable else 0.0  # a zero row is never judged lost or safe
        if usable and error * shrink > noise:
            noise = error * shrink
    return noise
