"""The rows in whitened coordinates, for heuristics. Nothing here is checked, and nothing needs to be."""

import numpy as np

from ...arrays import Floats
from ...sampling import seeded, weighted_sample
from ..geometry.dependence import Dependence
from ..geometry.frame import Frame, locate
from ..geometry.rows import Rows

SHAPE_ROWS = 1000


class Coordinates:
    """`unit` has the rows at length 1, and `length` what they had. A typical length or weight is 1."""

    def __init__(self, rows: Rows) -> None:
        z, width, rng = rows.z, rows.z.shape[1], seeded()
        self._centre, self._scale = locate(z, np.arange(width))
        sample = self._located(z[rng.choice(len(z), min(len(z), SHAPE_ROWS + 4 * width), replace=False)])
        self._mixing = _whitening(sample)
        if len(sample) > 2 * width:
            self._mixing = self._mixing @ _whitening(sample @ self._mixing)
        self._frame = Frame(width, Dependence(np.arange(width)), self._centre, self._scale, self._mixing)
        self.unit, self.length = _normalised(self._located(z) @ self._mixing)
        self.length /= np.median(rng.choice(self.length, 101))
        self.rank = self.unit.shape[1]
        self.weight = rows.weight / np.median(rng.choice(rows.points.weight, 101))
        self.is_sign_row = z[:, -1] == 0

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Unit rows and their weights for a smooth fit, which a sign row would push ever further."""
        chosen, weight = weighted_sample(self.weight * ~self.is_sign_row, size, rng)
        return self.unit if len(chosen) == len(self.unit) else self.unit[chosen], weight

    def direction(self, point: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self._frame.direction(point)

    def point(self, direction: Floats) -> Floats:
        """Unit coordinates near a direction's."""
        with np.errstate(all="ignore"):
            scaled = np.append(direction[:-1], direction[-1] + direction @ self._centre) / self._scale
            scaled = np.nan_to_num(scaled / np.abs(scaled).max())
        point = _normalised(np.linalg.lstsq(self._mixing, scaled, rcond=None)[0][None])[0][0]
        return point if point.any() else np.eye(self.rank)[0]

    def _located(self, z: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.clip((z - z[:, -1:] * self._centre) * self._scale, -1e100, 1e100)


def set_up_work(rows: Rows) -> int:
    return rows.z.size * (20 + min(rows.z.shape))


def _normalised(rows: Floats) -> tuple[Floats, Floats]:
    length = np.sqrt(np.einsum("ij,ij->i", rows, rows)) + 1e-150
    return rows / length[:, None], length


def _whitening(rows: Floats) -> Floats:
    """Axes on which the rows have only rounding are left out."""
    _, spreads, axes = np.linalg.svd(_normalised(rows)[0], full_matrices=False)
    kept = spreads > 1e-12 * spreads[0]
    return np.asarray(axes[kept].T / np.maximum(spreads[kept] / spreads[0], 1e-6))
