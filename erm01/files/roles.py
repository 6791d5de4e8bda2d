"""Which column is the label, the propensity, the weight and the truth, and which are features."""

from dataclasses import dataclass, replace
from itertools import dropwhile

from erm01_solvers.arrays import Flags

from ..columns.missing_codes import MissingCodes
from ..errors import InputError, warn
from ..problem.options import RiskOptions
from ..wording import option
from .labels import is_two_valued
from .options import ReadOptions
from .suspects import identifies_rows, is_notes, is_row_index
from .table import Column, Table, require_sound

PROPENSITY_NAMES = ("propensity", "propensity (%)", "propensity [%]", "propensity %", "propensity%")


@dataclass(frozen=True)
class Roles:
    table: Table
    label: Column | None  # None where each file holds one kind of row, or there are costs
    propensity: Column | None
    sample_weight: Column | None
    truth: Column | None
    features: list[Column]
    one_hot: list[Column]
    cost: Column | None = None
    identifiers: tuple[str, ...] = ()  # which are left out

    def __post_init__(self) -> None:
        require_sound(self.label, self.propensity, self.sample_weight, self.truth, self.cost, *self.features)

    def keeping(self, kept: Flags) -> "Roles":
        def rows_of(column: Column | None) -> Column | None:
            return column and column.keeping(kept)

        return replace(
            self,
            label=rows_of(self.label),
            propensity=rows_of(self.propensity),
            sample_weight=rows_of(self.sample_weight),
            truth=rows_of(self.truth),
            cost=rows_of(self.cost),
            features=[column.keeping(kept) for column in self.features],
            one_hot=[column.keeping(kept) for column in self.one_hot],
        )


def assign_roles(table: Table, reading: ReadOptions, risk: RiskOptions) -> Roles:
    cost = None if reading.cost is None else table.require(reading.cost, f"check {option('cost')}")
    label, missing = None if cost else _label(table, reading), MissingCodes(reading.file.missing)
    chosen = _named(table, reading.features, "features")
    one_hot = _named(table, reading.one_hot, "one_hot")
    excluded = _excluded(table, reading.exclude)
    usual_propensity = next(filter(None, map(table.find, PROPENSITY_NAMES)), None)
    propensity = _propensity(table, risk, None if cost or usual_propensity in excluded else usual_propensity)
    weight = (
        table.require(risk.sample_weight, f"check {option('sample_weight')}")
        if risk.sample_weight
        else table.weights
    )
    truth: Column | None
    if reading.truth:
        truth = table.require(reading.truth, f"check {option('truth')}")
    else:
        truth = _usual_truth(table, {label, cost, propensity, weight, *chosen, *one_hot, *excluded}, missing)
    for role, target in (("label", label), ("cost", cost)):
        if target and target in chosen:
            raise InputError(
                f"Column {target.name!r} is the {role}, so it cannot be in {option('features')}."
            )
    taken = {label, cost, propensity, usual_propensity, weight, table.weights, truth, *excluded}
    features = [c for c in chosen if c not in excluded] if chosen else _other_columns(table, taken, one_hot)
    identifiers = [] if chosen else [c for c in features if c not in one_hot and identifies_rows(c)]
    for column in identifiers:
        warn(
            f"Column {column.name!r} is an identifier, and is left out unless {option('features')} names it."
        )
        features.remove(column)
    if not features:
        raise InputError(
            f"No column is left as a feature; add one, or check {option('features')} and {option('exclude')}."
        )
    if unused := [column for column in one_hot if column not in features]:
        raise InputError(
            f"Column {unused[0].name!r} is not a feature, so it cannot be in {option('one_hot')}."
        )
    for column in features:
        table.find(column.name)  # refuses a name that two columns share
    return Roles(
        table, label, propensity, weight, truth, features, one_hot, cost, tuple(c.name for c in identifiers)
    )


def _label(table: Table, reading: ReadOptions) -> Column | None:
    cure = f"name the label column with {option('label', ...)}"
    if not reading.unlabelled:
        return table.require(
            reading.label, f"give a file of unlabelled rows with {option('unlabelled', ...)}, or {cure}"
        )
    is_asked_for = reading.label != ReadOptions.label or reading.positive is not None
    return table.require(reading.label, cure) if is_asked_for else table.find(reading.label)


def _named(table: Table, lists: tuple[str, ...], keyword: str) -> list[Column]:
    return list(
        dict.fromkeys(table.require(name, f"check {option(keyword)}") for name in table.split_names(lists))
    )


def _excluded(table: Table, lists: tuple[str, ...]) -> set[Column]:
    excluded: set[Column] = set()
    for name in table.split_names(lists):
        excluded.update(table.find_all(name) or [table.require(name, f"check {option('exclude')}")])
    return excluded


def _propensity(table: Table, risk: RiskOptions, usual: Column | None) -> Column | None:
    if risk.propensity is None:
        return usual if risk.prior is None else None
    if isinstance(risk.propensity, str) and not risk.estimator:
        cure = f"{option('propensity')} takes a column, a number, auto, sar-em or elkan-noto"
        return table.require(risk.propensity, cure)
    return None


def _usual_truth(table: Table, taken: set[Column | None], missing: MissingCodes) -> Column | None:
    column = next(iter(table.find_all("y")), None)
    return column if column and column not in taken and is_two_valued(column, missing) else None


def _other_columns(table: Table, taken: set[Column | None], one_hot: list[Column]) -> list[Column]:
    features = []
    for column in dropwhile(lambda column: column.unnamed and is_row_index(column), table.columns):
        if column in taken:
            continue
        if column not in one_hot and (reason := _reason_to_leave_out(column)):
            warn(f"Column {column.name!r} {reason}, and is left out.")
        else:
            features.append(column)
    return features


def _reason_to_leave_out(column: Column) -> str | None:
    if column.unnamed:
        return "has no name in the header"
    if column.is_blank():
        return "is empty"
    if is_notes(column):
        return f"holds notes ({option('one_hot')} would encode them)"
    if column.name.casefold() == "s" and is_two_valued(column, MissingCodes()):
        return f"looks like another label (name it in {option('features')} to use it)"
    return None
