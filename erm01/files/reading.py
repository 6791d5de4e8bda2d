"""From a file to a checked instance."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..disk.source import STANDARD_INPUT, Source, read_source
from ..errors import InputError
from ..options import RiskOptions
from ..wording import option
from .features import read_features
from .formats import read_table
from .instance import Instance
from .labels import read_label, read_truth
from .numbers import NotANumberError, NumberReader, containing
from .options import FileOptions, ReadOptions
from .roles import Roles, assign_roles
from .spelling import hundredth
from .suspects import warn_of_suspects
from .table import Column, Table


def read_instance(
    path: str | os.PathLike[str],
    *,
    label: str = "s",
    positive: str | float | None = None,
    propensity: str | float | None = None,
    sample_weight: str | None = None,
    truth: str | None = None,
    features: Iterable[str] = (),
    exclude: Iterable[str] = (),
    one_hot: Iterable[str] = (),
    drop_missing: bool = False,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Instance:
    """Read a CSV, TSV, Excel, Parquet, NPZ or svmlight file, gzipped or not, as `erm01 solve` does.

    Args:
        path: The file, or "-" for standard input.
        label: The column that marks the labelled positives.
        positive: Their label, where it is not 1, yes or TRUE.
        propensity: A column or a number. By default the column "propensity", if there is one.
        sample_weight: The column of row weights.
        truth: The column of true classes. By default a two-valued "y".
        features: The feature columns. By default all the others.
        exclude: Columns to leave out.
        one_hot: Columns to encode, with one feature for each category.
        drop_missing: Drop the rows that lack a feature, which are otherwise an error.
        sheet: The sheet of a workbook, where several hold a table.
        decimal: "." or ",", where the numbers do not show it.
        encoding: That of a text file that is neither Unicode nor Windows-1252.

    Raises:
        InputError: The file cannot be read without guessing. The message gives the row and column.
    """
    reading = ReadOptions(
        label=label,
        positive=None if positive is None else str(positive),
        truth=truth,
        features=_names(features),
        exclude=_names(exclude),
        one_hot=_names(one_hot),
        drop_missing=drop_missing,
        file=FileOptions(sheet=sheet, decimal=decimal, encoding=encoding),
    )
    with naming_file(path):
        return load_instance(
            read_source(path), reading, RiskOptions(propensity=propensity, sample_weight=sample_weight)
        )


@contextmanager
def naming_file(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        name = os.fspath(path)
        raise InputError(f"{'standard input' if name == STANDARD_INPUT else name}: {error}") from None


def load_instance(source: Source, reading: ReadOptions, risk: RiskOptions) -> Instance:
    table = read_table(source, reading.file, [reading.label, "propensity", *reading.features])
    return instance_of(table, reading, risk)


def instance_of(table: Table, reading: ReadOptions, risk: RiskOptions) -> Instance:
    roles = assign_roles(table, reading, risk)
    numbers = NumberReader(table, reading.file.decimal)
    s = read_label(roles.label, reading.positive)
    columns = {column.name: column for column in roles.features}
    one_hot = dict.fromkeys(column.name for column in roles.one_hot)
    features = read_features(columns, numbers, one_hot, reading.drop_missing, _text_cure)
    kept, s = features.kept, s[features.kept]
    truth = read_truth(roles.truth.keeping(kept), s, reading.positive) if roles.truth else None
    warn_of_suspects(
        features.X, features.names, {"label": s} | ({} if truth is None else {"true class": truth})
    )
    return Instance(
        X=features.X,
        s=s,
        features=features.names,
        propensity=_propensities(roles.propensity.keeping(kept), s, numbers)
        if roles.propensity
        else risk.propensity,
        sample_weight=_weights(roles.sample_weight.keeping(kept), numbers) if roles.sample_weight else None,
        truth=truth,
        columns=_role_names(roles),
        one_hot=features.one_hot,
    )


def _text_cure(name: str) -> str:
    exclude, one_hot = option("exclude", [name]), option("one_hot", [name])
    return f"correct it, leave the column out with {exclude}, or encode it with {one_hot}"


def _names(names: Iterable[str] | None) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(() if names is None else names)


def _role_names(roles: Roles) -> dict[str, str | None]:
    columns = {name: getattr(roles, name) for name in ("label", "propensity", "sample_weight", "truth")}
    return {role: column and column.name for role, column in columns.items()}


def _propensities(column: Column, s: Flags, numbers: NumberReader) -> Floats:
    """NaN on unlabelled rows, whose cells may hold anything."""
    labelled = column.keeping(s)
    values = _numbers(labelled, numbers, "give every labelled row a propensity in (0, 1]")
    if "%" in column.name and len(values) and not containing(labelled.text(), "%").any():
        if not (values > 1).any():
            raise InputError(
                f"{labelled.holding(0)}, which may be a percentage or a fraction; "
                "write % in the cells, or take it out of the column's name."
            )
        values = np.array([hundredth(repr(value)) for value in values.tolist()])
    if (bad := ~((values > 0) & (values <= 1))).any():
        hint = " Write a percentage with its % sign." if 1 < values[bad.argmax()] <= 100 else ""
        raise InputError(
            f"{labelled.holding(bad.argmax())}, and the row is labelled; give it one in (0, 1].{hint}"
        )
    propensities = np.full(len(s), np.nan)
    propensities[s] = values
    return propensities


def _weights(column: Column, numbers: NumberReader) -> Floats:
    cure = "a weight is a finite number, 0 or more"
    values = _numbers(column, numbers, cure)
    if (bad := ~(np.isfinite(values) & (values >= 0))).any():
        raise InputError(f"{column.holding(bad.argmax())}; {cure}.")
    return values


def _numbers(column: Column, numbers: NumberReader, cure: str) -> Floats:
    try:
        return numbers.read(column)
    except NotANumberError as error:
        raise InputError(f"{error}; {cure}.") from None
