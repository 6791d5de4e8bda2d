"""A rule's SQL, run on real databases, beside `predict`."""

import sqlite3
import warnings
from contextlib import closing
from functools import cache

import duckdb
import pandas as pd

import erm01

DIALECTS = "sqlite", "duckdb"


@cache
def _duckdb():
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


def selected(expressions, dialect, columns, types=None):
    """`columns` has a list of cells for each name. Those without an entry in `types` are text."""
    declared = ", ".join(f"{_quoted(name)} {(types or {}).get(name, 'TEXT')}" for name in columns)
    with closing(sqlite3.connect(":memory:") if dialect == "sqlite" else _duckdb().cursor()) as database:
        database.execute(f"CREATE TEMP TABLE t ({declared})")
        rows = list(zip(*columns.values(), strict=True))
        slots = ", ".join([f"({', '.join('?' * len(columns))})"] * len(rows))
        if dialect == "duckdb":  # which would give the cells of a column one type before it stores them
            rows = [[cell if cell is None else str(cell) for cell in row] for row in rows]
        database.execute(f"INSERT INTO t VALUES {slots}", [cell for row in rows for cell in row])
        return database.execute(f"SELECT {', '.join(expressions)} FROM t ORDER BY rowid").fetchall()


def answers(classifier, dialect, columns, types=None):
    return [answer for (answer,) in selected([erm01.to_sql(classifier, dialect)], dialect, columns, types)]


def predicted(classifier, columns):
    with warnings.catch_warnings(action="ignore", category=erm01.PUWarning):
        return classifier.predict(pd.DataFrame(columns, dtype=object), lenient=True).tolist()


def assert_alike(classifier, dialect, columns, types=None):
    expected = predicted(classifier, columns)
    given = answers(classifier, dialect, columns, types)
    rows = zip(*columns.values(), strict=True)
    assert [(row, a, b) for row, a, b in zip(rows, given, expected, strict=True) if a != b] == []
    return expected
