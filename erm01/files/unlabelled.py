"""Positives in one file, and the unlabelled rows in another."""

from dataclasses import replace

from ..columns.missing_codes import MissingCodes
from ..disk.source import Source
from ..errors import InputError, warn
from ..problem.options import RiskOptions
from ..wording import again_with, listed, nearest, option
from .formats import read_table
from .labels import is_two_valued, looks_labelled
from .naming import naming_file
from .options import ReadOptions
from .roles import Roles, assign_roles
from .table import Column, Table


def roles_in_both(
    table: Table, source: Source, reading: ReadOptions, risk: RiskOptions
) -> tuple[Roles, Roles]:
    """`table` holds the positives, and its columns decide. `source` holds the unlabelled rows."""
    truth = reading.truth if reading.truth and table.find(reading.truth) else None
    with naming_file(source.name):
        other = read_table(source, reading.file, [column.name for column in table.columns])
    exclude = tuple(  # a name that only the second file has is no mistake
        name
        for name in table.split_names(reading.exclude)
        if table.find_all(name) or not other.find_all(name)
    )
    first = assign_roles(table, replace(reading, truth=truth, exclude=exclude), risk)
    with naming_file(source.name):
        features = _same_features(first, other)
        weight = first.sample_weight and other.require(
            first.sample_weight.name, "both files need the weights"
        )
        second = Roles(other, None, None, weight, _truth(other, first, reading), features, [])
    _warn_of_losses(table, second, source.name, reading)
    return first, _placed(second, source.name)


def _warn_of_losses(positives: Table, second: Roles, file: str, reading: ReadOptions) -> None:
    label = second.table.find(reading.label)
    if label and (labelled := looks_labelled(label, reading.positive)).any():
        warn(f"{file}: {label.holding(labelled.argmax())}, but all its rows count as unlabelled.")
    settled = {label, second.truth, *_excluded(second.table, reading)}
    own = [c for c in second.table.columns if not (c in settled or c.unnamed or positives.find_all(c.name))]
    if own and not reading.features:
        warn(f"Only {file} has {listed([column.name for column in own])}, which is left out.")


def _excluded(table: Table, reading: ReadOptions) -> set[Column]:
    return {column for name in table.split_names(reading.exclude) for column in table.find_all(name)}


def _same_features(first: Roles, other: Table) -> list[Column]:
    if absent := [column.name for column in first.features if not other.find(column.name)]:
        spare = [column.name for column in other.columns if not first.table.find_all(column.name)]
        raise InputError(
            f"It lacks {listed(absent)}, which the positives have; columns are matched by name."
            f"{nearest(absent[0], spare)} To do without, {again_with(option('exclude', absent))}"
        )
    return [other.require(column.name, "the positives have it") for column in first.features]


def _truth(other: Table, first: Roles, reading: ReadOptions) -> Column | None:
    if reading.truth:
        return other.require(reading.truth, f"check {option('truth')}")
    usual = other.find("y")
    has_another_part = first.table.find_all("y") and not first.truth
    if not usual or has_another_part or usual in _excluded(other, reading):
        return None
    return usual if is_two_valued(usual, MissingCodes(reading.file.missing)) else None


def _placed(roles: Roles, file: str) -> Roles:
    """So that a message about one of its cells names the file."""

    def placed(column: Column) -> Column:
        return replace(column, files=((0, file),))

    return replace(
        roles,
        features=list(map(placed, roles.features)),
        sample_weight=roles.sample_weight and placed(roles.sample_weight),
        truth=roles.truth and placed(roles.truth),
    )
