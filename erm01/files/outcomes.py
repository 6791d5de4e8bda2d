"""With a propensity of 1 the labels are the classes, so a row without one is no negative."""

import numpy as np

from erm01_solvers.arrays import Flags

from ..columns.missing_codes import MissingCodes
from ..columns.spelling import label_value
from ..errors import InputError, warn
from ..problem.options import RiskOptions
from ..wording import option
from .labels import read_label, without_outcome
from .options import ReadOptions
from .roles import Roles
from .table import Column


def with_known_outcomes(roles: Roles, reading: ReadOptions, risk: RiskOptions) -> Roles:
    if not (
        roles.label and (risk.labels_every_positive or (roles.propensity and _is_1(roles.propensity).any()))
    ):
        return roles
    missing = MissingCodes(reading.file.missing)
    s = read_label(roles.label, reading.positive, missing)
    if roles.propensity and not (s.any() and _is_1(roles.propensity)[s].all()):
        return roles
    unknown = without_outcome(roles.label, s, missing)
    if not unknown.any():
        return roles
    first, count = unknown.argmax(), f"{unknown.sum():,} of {len(s):,} rows"
    if not reading.drop_missing:
        raise InputError(
            f"{roles.label.holding(first)}, while other rows are negative. With a propensity of 1, that "
            f"is an unknown outcome; fill it in, or drop such rows ({count}) "
            f"with {option('drop_missing', True)}."
        )
    warn(f"Dropped {count} for an unknown outcome, the first at row {roles.label.row(first)}.")
    return roles.keeping(~unknown)


def _is_1(propensity: Column) -> Flags:
    whole = 100 if "%" in propensity.name else 1
    if propensity.numbers is not None:
        return (propensity.numbers == 1) | (propensity.numbers == whole)
    cells = propensity.cells.tolist()
    ones = {cell for cell in set(cells) if cell.startswith("1") and label_value(cell) in (1, whole)}
    return np.fromiter(map(ones.__contains__, cells), bool, len(cells))
