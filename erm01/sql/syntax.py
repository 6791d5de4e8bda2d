"""Expression trees. Only our own templates are parsed: a user's text is always a leaf."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from sqlglot import exp, parse_one

Sql: TypeAlias = Any  # a node of sqlglot's, whose base class differs between its versions


class Inexpressible(Exception):
    """What a column holds that this database cannot read as `predict` does, to follow the column's name."""


class Reading(NamedTuple):
    """An ordered column."""

    value: Sql  # NULL for a gap, and anything where the cell is unreadable
    unreadable: Sql  # true of a cell that is neither a gap nor a value that SQL can read


def form(template: str, read: str | None = None, /, **parts: Sql) -> Sql:
    """The template, with these parts in place of its names. A string is a literal, and a list fills an IN."""

    def filled(node: Sql) -> Sql:
        if not (isinstance(node, exp.Column) and node.name in parts):
            return node
        if isinstance(part := parts[node.name], list):
            return list(map(_node, part))
        has_operators = isinstance(part, exp.Binary | exp.Predicate | exp.Not)
        is_operand = isinstance(node.parent, exp.Binary | exp.Predicate | exp.Not)
        is_joined = isinstance(node.parent, exp.Connector) and not isinstance(part, exp.Or)
        return exp.paren(part) if has_operators and is_operand and not is_joined else _node(part)

    return _parsed(template, read).transform(filled)


def among(value: Sql, choices: Iterable[Sql]) -> Sql:
    distinct = list(dict.fromkeys(choices))
    if len(distinct) == 1:
        return form("x = choice", x=value, choice=distinct[0])
    return form("x IN (choices)", x=value, choices=distinct)


def any_of(conditions: Iterable[Sql]) -> Sql:
    return exp.or_(*conditions)


def all_of(conditions: Iterable[Sql]) -> Sql:
    return exp.and_(*conditions)


def negated(condition: Sql) -> Sql:
    return exp.Not(this=exp.paren(condition))


def first_of(branches: Iterable[tuple[Sql, Sql]], otherwise: Sql = None) -> Sql:
    """Unlike AND and OR, a CASE is sure to try its conditions in order. None stands for NULL."""
    ifs = [exp.If(this=_node(condition), true=_node(value)) for condition, value in branches]
    return exp.Case(ifs=ifs, default=None if otherwise is None else _node(otherwise)) if ifs else otherwise


def replaced(text: Sql, *pairs: tuple[Sql, Sql]) -> Sql:
    for old, new in pairs:
        text = form("REPLACE(x, a, b)", x=text, a=old, b=new)
    return text


def lowered(text: Sql) -> Sql:
    return form("LOWER(x)", x=text)


def _node(part: Sql) -> Sql:
    return exp.convert(part, copy=True)


@cache
def _parsed(template: str, read: str | None) -> Sql:
    return parse_one(template, read=read)
