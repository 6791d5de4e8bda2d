"""From a file to a checked instance."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from erm01_solvers.arrays import Flags, Floats

from ..columns.codes import Categories, OneHot
from ..columns.conventions import Conventions
from ..columns.encoding import Encoding
from ..columns.familiarity import notice
from ..columns.feature import features_of
from ..columns.label import PositiveLabel
from ..columns.learning import learnt, taken_as_it_stands, warn_of_categories
from ..columns.missing_codes import MissingCodes
from ..columns.missing_options import listed_codes
from ..columns.reading import read_as_learnt, read_to_learn
from ..disk.source import Source, read_source
from ..errors import InputError, warn
from ..problem.checked import Problem
from ..problem.options import RiskOptions
from ..problem.propensity.clock import UNLIMITED, Allowance
from ..wording import option
from .conventions import conventions_of, with_all_codes, with_kept_label
from .copies import refuse_copies
from .formats import read_table
from .instance import Instance, encoding_of, problem_of
from .labels import class_codes, read_label, read_truth
from .naming import naming_file, read_named
from .options import FileOptions, ReadOptions
from .outcomes import with_known_outcomes
from .roles import Roles, assign_roles
from .row_values import read_costs, read_propensities, read_weights
from .suspects import warn_of_suspects
from .unlabelled import roles_in_both

LABELLED_BY_CHANCE = 2  # so few rows may all be labelled in any sample


def read_instance(
    path: str | os.PathLike[str],
    *,
    label: str = "s",
    positive: str | float | None = None,
    propensity: str | float | None = None,
    sample_weight: str | None = None,
    truth: str | None = None,
    cost: str | None = None,
    features: Iterable[str] = (),
    exclude: Iterable[str] = (),
    one_hot: Iterable[str] = (),
    drop_missing: bool = False,
    encode: bool = False,
    missing: Mapping[str, Any] | Iterable[str | float] | str | float = (),
    unlabelled: str | os.PathLike[str] | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
) -> Instance:
    """Read a CSV, Excel, Parquet, NPZ, ARFF, Stata or svmlight file, gzipped or not, as `erm01 solve` does.

    Args:
        path: The file, or "-" for standard input.
        label: The column that marks the labelled positives.
        positive: Their label, where it is not 1, yes or TRUE.
        propensity: A column or a number. By default the column "propensity", if there is one.
        sample_weight: The column of row weights.
        truth: The column of true classes. By default a two-valued "y".
        cost: A column of signed costs for `solve_costs`, in place of the label. No row is then labelled.
        features: The feature columns. By default all the others, apart from identifiers.
        exclude: Columns to leave out.
        one_hot: Columns to encode, with one feature for each category.
        drop_missing: Drop the rows that lack a feature, or with a propensity of 1 an outcome.
        encode: Encode every text column, and fill and flag gaps. A classifier that is fitted on
            `named_X` then scores raw rows.
        missing: Values that stand for a gap, such as -9999, or by column, as in `{"children": 99}`.
        unlabelled: A file of unlabelled rows. The first file then needs no label column.
        no_header: The first row is data. The columns are "column_1", "column_2" and so on.
        sheet: The sheet of a workbook, where several hold a table.
        decimal: "." or ",", where the numbers do not show it.
        encoding: That of a text file that is neither Unicode nor Windows-1252.
        date_order: "dmy", "mdy" or "ymd", where dates such as 03/04/2023 do not show it.

    Raises:
        InputError: The file cannot be read without guessing. The message gives the row and column.
    """
    reading = ReadOptions(
        label=str(label),
        positive=None if positive is None else str(positive),
        truth=truth,
        cost=cost,
        features=_names(features),
        exclude=_names(exclude),
        one_hot=_names(one_hot),
        drop_missing=drop_missing,
        encode=encode,
        unlabelled=None if unlabelled is None else read_named(unlabelled),
        file=FileOptions(
            sheet=sheet,
            decimal=decimal,
            encoding=encoding,
            no_header=no_header,
            missing=listed_codes(missing),
            date_order=date_order,
        ),
    )
    with naming_file(path):
        return load_instance(
            read_source(path), reading, RiskOptions(propensity=propensity, sample_weight=sample_weight)
        )


class Training(NamedTuple):
    """What rows that are held out must follow."""

    encoding: Encoding
    label: PositiveLabel | None = None
    lenient: bool = False


def load_problem(
    source: Source,
    reading: ReadOptions,
    risk: RiskOptions,
    training: Training | None = None,
    allowance: Allowance = UNLIMITED,
) -> tuple[Instance, Problem]:
    instance = load_instance(source, reading, risk, training)
    return instance, problem_of(instance, risk, allowance)


def load_instance(
    source: Source, reading: ReadOptions, risk: RiskOptions, training: Training | None = None
) -> Instance:
    like = training.encoding if training else None
    reading.check_beside(risk)
    if like:
        reading = replace(reading, features=like.columns)
    if reading.unlabelled and (
        reading.unlabelled.name == source.name or reading.unlabelled.data == source.data
    ):
        raise InputError(
            f"This is also the file given as {option('unlabelled')}; name only files of positives."
        )
    table = read_table(source, reading.file, [reading.cost or reading.label, "propensity", *reading.features])
    for name in like.columns if like else ():
        table.require(name, "the training rows had it")
    if training and training.label:
        reading = with_kept_label(reading, table, training.label)
    reading = replace(reading, file=with_all_codes(reading.file, table, like))
    if like:  # held-out rows need not have what the training rows left out
        reading = replace(reading, exclude=tuple(filter(table.find_all, table.split_names(reading.exclude))))
    if reading.unlabelled:
        first, second = roles_in_both(table, reading.unlabelled, reading, risk)
        return instance_of([with_known_outcomes(first, reading, risk), second], reading, risk, training)
    roles = with_known_outcomes(assign_roles(table, reading, risk), reading, risk)
    instance = instance_of([roles], reading, risk, training)
    if instance.s.all() and len(instance.s) > LABELLED_BY_CHANCE and not like:
        warn(
            "Every row is labelled, so nothing sets the positives apart. If the unlabelled rows are in "
            f"another file, name it with {option('unlabelled', ...)}."
        )
    return instance


def instance_of(
    files: Sequence[Roles], reading: ReadOptions, risk: RiskOptions, training: Training | None = None
) -> Instance:
    """A second file holds unlabelled rows."""
    like = training.encoding if training else None
    first, missing = files[0], MissingCodes(reading.file.missing)
    labels = [
        read_label(file.label, reading.positive, missing)
        if file.label
        else np.full(len(file.features[0].rows), file is first and not file.cost)
        for file in files
    ]
    names = like.columns if like else [column.name for column in first.features]
    tables = [(conventions_of(file.table, reading.file), file.features) for file in files]
    features = features_of(names, tables, missing)
    if training:
        matrix, kept = read_as_learnt(features, training.encoding, reading.drop_missing, training.lenient)
    else:
        one_hot = [column.name for column in first.one_hot]
        raw, kept = read_to_learn(features, missing, reading.encode, one_hot, reading.drop_missing)
    shares = np.split(kept, np.cumsum([len(s) for s in labels[:-1]], dtype=int))
    parts = [_Part(file, rows, s[rows], reading) for file, rows, s in zip(files, shares, labels, strict=True)]
    weight = np.concatenate([part.weights() for part in parts]) if first.sample_weight else None
    if not like:
        matrix = learnt(raw, weight) if reading.encode else taken_as_it_stands(raw, weight)
        warn_of_categories(matrix)
    s, truth = np.concatenate([part.s for part in parts]), _truth(parts)
    if not reading.features:
        _refuse_copies(parts, s, truth)
    warn_of_suspects(matrix, {"label": s} | ({} if truth is None else {"true class": truth}))
    label = PositiveLabel(reading.positive, first.label.name) if reading.positive and first.label else None
    return Instance(
        X=matrix.values,
        s=s,
        features=matrix.columns,
        propensity=np.concatenate([part.propensities() for part in parts])
        if first.propensity
        else risk.propensity,
        sample_weight=weight,
        truth=truth,
        cost=parts[0].costs(),
        columns=_role_names(files),
        identifiers=first.identifiers,
        one_hot={
            code.name: code.levels for code in matrix.encoding.codes if isinstance(code, OneHot | Categories)
        },
        _encoded=replace(matrix, label=label),
    )


class _Part(NamedTuple):
    """The rows that one file gives to an instance."""

    roles: Roles
    kept: Flags
    s: Flags
    reading: ReadOptions

    def weights(self) -> Floats:
        assert self.roles.sample_weight
        return read_weights(self.roles.sample_weight.keeping(self.kept), self._conventions())

    def propensities(self) -> Floats:
        if not self.roles.propensity:
            return np.full(len(self.s), np.nan)
        return read_propensities(self.roles.propensity.keeping(self.kept), self.s, self._conventions())

    def costs(self) -> Floats | None:
        if not self.roles.cost:
            return None
        column = self.roles.cost.keeping(self.kept)
        return read_costs(
            column, self._conventions(), MissingCodes(self.reading.file.missing).of(column.name)
        )

    def truth(self) -> Flags | None:
        if not self.roles.truth:
            return self.s if self.s.all() else None
        missing = MissingCodes(self.reading.file.missing)
        return read_truth(self.roles.truth.keeping(self.kept), self.s, self.reading.positive, missing)

    def _conventions(self) -> Conventions:
        return conventions_of(self.roles.table, self.reading.file)


def _truth(parts: list[_Part]) -> Flags | None:
    """A file of positives need not say that they are."""
    if not parts[-1].roles.truth:
        return None
    known = [truth for part in parts if (truth := part.truth()) is not None]
    return np.concatenate(known) if len(known) == len(parts) else None


def _refuse_copies(parts: list[_Part], s: Flags, truth: Flags | None) -> None:
    classes: list[tuple[str, np.ndarray]] = [
        ("label", s),
        *([] if truth is None else [("true class", truth)]),
    ]
    label = parts[0].roles.label if parts[0].reading.positive else None
    if len(parts) == 1 and label and (codes := class_codes(label.keeping(parts[0].kept))) is not None:
        classes.append(("label", codes))
    pieces = ([column.keeping(part.kept) for column in part.roles.features] for part in parts)
    refuse_copies(list(zip(*pieces, strict=True)), classes)


def _names(names: Any) -> tuple[str, ...]:
    if names is None:
        return ()
    return tuple(map(str, names)) if np.iterable(names) and not isinstance(names, str) else (str(names),)


def _role_names(files: Sequence[Roles]) -> dict[str, str | None]:
    first = files[0]
    columns = {
        "label": first.label,
        "propensity": first.propensity,
        "sample_weight": first.sample_weight,
        "truth": files[-1].truth,
        **({"cost": first.cost} if first.cost else {}),
    }
    return {role: column.name if column else None for role, column in columns.items()}


def load_test_rows(
    source: Source, train: Instance, reading: ReadOptions, risk: RiskOptions
) -> dict[str, Any]:
    """Held-out rows, read as the training rows were, in the form that the studies take."""
    with naming_file(source.name):
        test = load_instance(source, replace(reading, unlabelled=None), risk, Training(encoding_of(train)))
        notice(test.named_X, test.features, lenient=True)
    return {
        "X": test.named_X,
        "s": test.s,
        "propensity": None if isinstance(test.propensity, str) else test.propensity,
        "sample_weight": test.sample_weight,
        "truth": test.truth,
    }
