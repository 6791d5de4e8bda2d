"""The hard distributions behind the minimax lower bound (appendix B.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..errors import InputError
from ..families.classifier import Classifier
from .bounds import check_lower_bound_conditions, critical_margin
from .checks import check_margin, is_number
from .distributions import Distribution
from .families import theory_of
from .vc import shattered_points, vc_dimension


@dataclass(frozen=True, kw_only=True)
class Assouad(Distribution):
    """V shattered points. The first V - 1 each have probability `mass`, and are positive with
    probability (1 + margin) / 2 where their bit is 1 and (1 - margin) / 2 where it is 0.
    The last takes the remaining mass, and is negative.

    This is the family of appendix B.1, and `for_sample` makes the choice of the lower bound's proof.
    It has no boundary, so it refuses the "boundary" labelling.
    """

    margin: float
    mass: float
    bits: Sequence[int]

    def __post_init__(self) -> None:
        super().__post_init__()
        check_margin(self.margin)
        light = vc_dimension(self.d, family=self.family) - 1
        if np.shape(self.bits) != (light,) or not np.isin(self.bits, (0, 1)).all():
            raise InputError(f"bits is {self.bits!r}; give {light} of them (V - 1), each 0 or 1.")
        if not (is_number(self.mass) and 0 < self.mass <= 1 / light):
            raise InputError(f"mass is {self.mass!r}; use a number above 0 and at most 1/{light}.")
        object.__setattr__(self, "bits", tuple(map(int, self.bits)))

    @classmethod
    def for_sample(
        cls,
        n: int,
        *,
        d: int = 2,
        family: str = "linear",
        margin: float = 0,
        propensity: float = 1,
        bits: Sequence[int] | None = None,
    ) -> Self:
        """The proof's choice for n rows: margin h = max(margin, h') and mass 2 / (9 e_m h^2 n).

        The bits are all 1 unless given.
        """
        vc = vc_dimension(d, family=family)
        check_margin(margin)
        check_lower_bound_conditions(n, vc, propensity)
        margin = min(max(margin, critical_margin(n, vc=vc, propensity=propensity)), 1.0)
        mass = 2 / (9 * propensity * margin**2 * n)
        return cls(
            d=d, family=family, margin=margin, mass=mass, bits=(1,) * (vc - 1) if bits is None else bits
        )

    @property
    def prior(self) -> float:
        return float(self._masses @ self._eta)

    @property
    def bayes_risk(self) -> float:
        return len(self.bits) * self.mass * (1 - self.margin) / 2

    @property
    def bayes_classifier(self) -> Classifier:
        return theory_of(self.family).picking(self._points, self._positive)

    @property
    def _points(self) -> Floats:
        return shattered_points(self.d, self.family)

    @property
    def _positive(self) -> Flags:
        return np.array([*self.bits, 0]) == 1

    @property
    def _masses(self) -> Floats:
        light = len(self.bits)
        return np.append(np.full(light, self.mass), max(1 - light * self.mass, 0))

    @property
    def _eta(self) -> Floats:
        return np.append((1 + (2 * np.array(self.bits) - 1) * self.margin) / 2, 0)

    def _draw(self, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        drawn = rng.choice(len(self._points), size=n, p=self._masses)
        return self._points[drawn], self._eta[drawn]

    def _excess_risk(self, classifier: Classifier) -> float:
        wrong = classifier.predict(self._points) != self._positive
        return float((self._masses * np.abs(2 * self._eta - 1))[wrong].sum())

    def _boundary_distance(self, X: Floats) -> Floats:
        raise InputError(
            "Assouad's family is a few separate points, with no boundary to be near; "
            "use the constant or the logistic labelling."
        )
