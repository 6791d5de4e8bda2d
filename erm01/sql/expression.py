"""The rule as a CASE, with a line for each test and each term."""

import math
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from ..families.classifier import with_encoding
from ..families.formula import Above, Branch, Formula, Total
from ..files.models import classifier_of
from ..problem.scorer import names_of
from .dialects import DEFAULT_DIALECT, database_for
from .features import Features
from .syntax import Sql, form

INDENT = "  "
MOST_TERMS = 900  # SQLite and DuckDB nest an expression at most 1,000 deep


def to_sql(model: Any, dialect: str = DEFAULT_DIALECT) -> str:
    """The rule as one SQL expression on the raw columns, which gives 0 or 1 as `predict` does.

    The columns may have their types, or be text. A row gets NULL where the rule needs a cell that is
    unreadable, or a gap that the model cannot fill.

    Args:
        model: A classifier, a result or a fitted estimator, as for `save_model`.
        dialect: "sqlite", "duckdb", "postgres", "mysql", "tsql", "athena", "bigquery", "databricks",
            "presto", "redshift", "snowflake", "spark" or "trino".

    Raises:
        InputError: This dialect cannot read one of the rule's columns as `predict` does.
    """
    database = database_for(dialect)
    classifier = with_encoding(classifier_of(model))
    assert classifier.encoding
    features = Features(database, classifier.encoding, names_of(classifier))
    formula = _settled(classifier.formula())
    if isinstance(formula, bool):
        return str(int(formula))
    rule = list(_branches(formula, features))
    guards = [f"WHEN {database.written(fault)} THEN NULL" for fault in features.unreadable.values()]
    return "\n".join(_case([*guards, *rule]))


def _settled(formula: Formula) -> Formula:
    """A constant in place of a sum of nothing."""
    if isinstance(formula, Branch) and isinstance(formula.test, Total) and not formula.test.terms:
        return formula.then if formula.test.threshold < 0 else formula.otherwise
    return formula


def _case(lines: list[str]) -> list[str]:
    return ["CASE", *(INDENT + line for line in lines), "END"]


def _branches(formula: Formula, features: Features) -> Iterator[str]:
    """A condition on a blank cell may be NULL, so none is ever negated here."""
    while isinstance(formula, Branch):
        if isinstance(formula.test, Total):
            *lines, last = _total(formula.test, features)
            yield from lines
        else:
            last = f"WHEN {features.database.written(_above(formula.test, features))}"
        if isinstance(formula.then, Branch):
            yield f"{last} THEN"
            yield from (INDENT + line for line in _case(list(_branches(formula.then, features))))
        else:
            yield f"{last} THEN {int(formula.then)}"
        formula = formula.otherwise
    yield f"ELSE {int(formula)}"


def _above(test: Above, features: Features) -> Sql:
    if features.is_statement(test.feature) and 0 <= test.cut < 1:
        return features.holds(test.feature)
    return form("x > cut", x=features.value(test.feature), cut=_literal(test.cut, features))


def _total(total: Total, features: Features) -> Iterator[str]:
    if len(total.terms) > MOST_TERMS:
        raise InputError(
            f"The rule has {len(total.terms):,} terms, and SQL takes {MOST_TERMS}; solve for fewer features."
        )
    yield "WHEN"
    for place, (weight, what) in enumerate(total.terms):
        yield f"{INDENT}{'+ ' * bool(place)}{features.database.written(_term(weight, what, features))}"
    yield f"{INDENT}> {features.database.written(_literal(total.threshold, features))}"


def _term(weight: float, what: int | Above, features: Features) -> Sql:
    if isinstance(what, int) and not features.is_statement(what):
        return form("weight * x", weight=_literal(weight, features, True), x=features.value(what))
    holds = _above(what, features) if isinstance(what, Above) else features.holds(what)
    return form("CASE WHEN x THEN weight ELSE 0 END", x=holds, weight=_literal(weight, features))


def _literal(value: float, features: Features, as_float: bool = False) -> Sql:
    if not math.isfinite(value):
        raise InputError(f"The rule holds the number {value}, which SQL cannot write; solve again.")
    return features.database.literal(value, as_float)
