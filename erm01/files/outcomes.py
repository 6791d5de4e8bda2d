"""With a propensity of 1 the labels are the classes, so a row without one is no negative."""

from erm01_solvers.arrays import Flags

from ..columns.missing_codes import MissingCodes
from ..columns.spelling import label_value
from ..errors import InputError, warn
from ..problem.options import RiskOptions
from ..wording import option
from .labels import read_label, without_outcome
from .options import ReadOptions
from .roles import Roles


def with_known_outcomes(roles: Roles, reading: ReadOptions, risk: RiskOptions) -> Roles:
    if not (roles.label and (risk.labels_every_positive or roles.propensity)):
        return roles
    missing = MissingCodes(reading.file.missing)
    s = read_label(roles.label, reading.positive, missing)
    if roles.propensity and not _are_all_1(roles, s):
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


def _are_all_1(roles: Roles, s: Flags) -> bool:
    assert roles.propensity
    column = roles.propensity.keeping(s)
    cells = set((column.cells if column.numbers is None else column.numbers).tolist())
    ones = (1, 100) if "%" in column.name else (1,)
    return bool(cells) and all(label_value(str(cell)) in ones for cell in cells)
