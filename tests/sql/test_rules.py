"""Whole rules in SQL beside `predict`: every family, at its thresholds, and whatever its names hold."""

import math
import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sqlglot

import erm01
from databases import DIALECTS, answers, assert_alike, selected
from erm01.columns.tables import encoded_to_fit
from erm01.families.tree.nodes import Leaf, Split
from erm01.sql import dialects

pytestmark = pytest.mark.filterwarnings("ignore::erm01.PUWarning")
on_each = pytest.mark.parametrize("dialect", DIALECTS)


def loans(rows, seed):
    rng = np.random.default_rng(seed)
    income, day, job = rng.integers(5, 90, rows), rng.integers(1, 29, rows), rng.integers(0, 3, rows)
    table = pd.DataFrame(
        {
            "income": [f"${100 * value:,}" for value in income],
            "opened": [f"{value}/07/2023" for value in day],
            "job": np.array(["fixed", "part time", "none"])[job],
        },
        dtype=object,
    )
    return table.where(rng.random(table.shape) > 0.1, None), income + 3 * day + 40 * (job == 1) > 105


def on_table(table, build):
    """A classifier that is built on the features of this table."""
    encoding = encoded_to_fit(pd.DataFrame(table), np.ones(len(pd.DataFrame(table))), True, None).encoding
    return replace(build(encoding.features), encoding=encoding)


def summing(table):
    return on_table(table, lambda names: erm01.LinearClassifier(np.arange(len(names)) + 1.0, -2.5, names))


@pytest.mark.parametrize(
    "options",
    [
        {"family": "stump"},
        {"family": "linear", "max_features": 3},
        {"family": "tree", "max_depth": 3},
        {"family": "scorecard", "bins": 3, "max_features": 3},
    ],
    ids=lambda options: options["family"],
)
def test_a_solved_rule_classifies_new_rows_as_predict_does(options):
    result = erm01.solve(*loans(80, 0), propensity=1, encode=True, threads=1, **options)
    new = loans(200, 1)[0].replace({"none": "retired"}).to_dict("list")
    for dialect in DIALECTS:
        assert 0 < np.mean(assert_alike(result.classifier, dialect, new)) < 1
    assert erm01.to_sql(result) == erm01.to_sql(result.classifier, "sqlite")


@on_each
def test_a_threshold_parts_a_float_from_the_next(dialect):
    """SQLite misreads the shortest digits of the first three, and DuckDB would read a decimal."""
    cuts = [
        0.002877,
        0.005754,
        0.011227,
        0.1,
        -0.3,
        0.1 + 0.2,
        1 / 3,
        2.0**53,
        1e22,
        1e-30,
        123456789.125,
        0.0,
    ]
    cells = [near for cut in cuts for near in (math.nextafter(cut, -1e99), cut, math.nextafter(cut, 1e99))]
    stumps = [erm01.Stump(0, cut, j % 2 == 0, 1) for j, cut in enumerate(cuts)]
    given = selected(
        [erm01.to_sql(stump, dialect) for stump in stumps], dialect, {"x0": cells}, {"x0": "DOUBLE"}
    )
    assert np.array_equal(np.transpose(given), [stump.predict(np.c_[cells]) for stump in stumps])


@on_each
@pytest.mark.parametrize("kind", ["DOUBLE", "DECIMAL(9, 2)", "TEXT"])
def test_a_card_adds_floats_in_its_own_order(dialect, kind):
    """0.1 + 0.2 + 0.3 is above 0.6 in floats, though 0.3 + 0.2 + 0.1 is not."""
    columns = {"x0": [0.1, 0.3], "x1": [0.2, 0.2], "x2": [0.3, 0.1]}
    card = erm01.Scorecard(np.ones(3), 0.6)
    assert assert_alike(card, dialect, columns, dict.fromkeys(columns, kind)) == [1, 0]


@on_each
def test_integers_neither_overflow_nor_stay_finer_than_floats(dialect):
    columns = {"x0": [2**62, 2**53 + 1, 2**53 + 2, 7], "x1": [0, 2**53, 2**53, 7]}
    card = erm01.Scorecard(np.array([1024, -1024]), 0.5)
    assert assert_alike(card, dialect, columns, dict.fromkeys(columns, "BIGINT")) == [1, 0, 1, 0]


@on_each
def test_a_row_that_predict_refuses_gets_null_on_any_branch(dialect):
    tree = erm01.Tree(Split(0, 0.5, Leaf(-1), Split(1, 0.5, Leaf(0), Leaf(1))), 3)
    columns = {"x0": ["1", "1", "0", "0", "", "inf"], "x1": ["1", "0", "1", None, "1", "1"]}
    assert answers(tree, dialect, columns) == [1, 0, 0, None, None, None]


def test_constant_rules_need_no_column():
    for positive in (False, True):
        constants = [
            erm01.Stump(0, -math.inf, positive, 1),
            erm01.Tree(Leaf(float(positive)), 1),
            erm01.LinearClassifier([0.0], float(positive)),
            erm01.Scorecard(np.zeros(1), -float(positive)),
        ]
        assert set(map(erm01.to_sql, constants)) == {str(int(positive))}


TEXTS = [
    "it's",
    'a "b"',
    "back\\",
    "\\'",
    "`tick`",
    "-- x",
    "/* y",
    "*/;",
    "[z]",
    "%s ?",
    ":x $1",
    "{0}",
    "x",
]
TEXTS += ["\u5e74\u9f62", "select"]


@on_each
def test_names_and_values_stay_text(dialect):
    table = {name: [name, "other"] for name in [*TEXTS, "two\nlines"]}
    rule = on_table(
        table,
        lambda names: erm01.LinearClassifier(
            [not name.endswith("other") for name in names], 0.5 - len(table), names
        ),
    )
    assert assert_alike(rule, dialect, table) == [1, 0]


@pytest.mark.parametrize("dialect", list(dialects.DIALECTS))
def test_every_dialect_is_one_expression_with_the_names_and_values_whole(dialect):
    name, value = "a'\"`] -- /*", "b\\' -- /* x"
    rule = summing({name: [value, None], "rate": ["5%", "7%"], "day": ["2023-07-16", "2023-07-17"]})
    (tree,) = sqlglot.parse(f"SELECT {erm01.to_sql(rule, dialect)}", read=dialect)
    assert {column.name for column in tree.find_all(sqlglot.exp.Column)} == {name, "rate", "day"}
    assert value in {leaf.name for leaf in tree.find_all(sqlglot.exp.Literal)}


def test_sqlite_takes_no_absent_column_for_text():
    with pytest.raises(sqlite3.OperationalError, match="no such column: job"):
        answers(summing({"job": ["a", "b"]}), "sqlite", {"work": ["a"]})


@on_each
@pytest.mark.parametrize(
    "cells",
    [
        ["16/07/2023 14:30", "17/07/2023 10:00", None],
        ["1.200,5 months", "3 months", None],
        pd.Categorical(["tr\u00e8s bas", "tr\u00e8s haut", None], ordered=True),
    ],
    ids=["timestamps", "units", "ranks"],
)
def test_the_deepest_tree_on_the_longest_readings_fits_the_parser(dialect, cells):
    root = Leaf(1)
    for _ in range(4):
        root = Split(0, 0.5, Leaf(-1), root)
    tree = on_table({"c": cells}, lambda names: erm01.Tree(root, len(names), names))
    assert_alike(tree, dialect, {"c": list(cells[:2])})


@pytest.mark.parametrize(
    ("table", "dialect", "message"),
    [
        ({"pay": ["5k", "7k", "9k"]}, "sqlite", "Column 'pay' is in k"),
        ({"at": ["10:00Z", "11:00Z"]}, "duckdb", "Column 'at' holds times of day with a time zone"),
        (
            {"at": ["2023-07-16 10:00"]},
            "trino",
            "Column 'at' holds timestamps, which are not written for trino",
        ),
        ({"pay": ["1,5", "2,5"]}, "snowflake", "Column 'pay' has decimal commas"),
        ({"Age": [1, 2], "age": [3, 4]}, "sqlite", "'Age' and 'age' for one"),
        ({"a\0": [1, 2]}, "sqlite", "cannot name the column"),
        ({"job": ["a\0b", "c"]}, "sqlite", "Column 'job' has a category with a NUL"),
        ({"age": [1, 2]}, "oracle", "dialect is 'oracle'; use 'sqlite'"),
    ],
)
def test_what_sql_cannot_do_alike_is_refused_by_name(table, dialect, message):
    with pytest.raises(erm01.InputError, match=message):
        erm01.to_sql(summing(table), dialect)


def test_a_column_that_the_rule_does_not_use_is_no_obstacle():
    stump = on_table(
        {"pay": ["5k", "7k", "9k"], "age": [1, 2, 3]}, lambda names: erm01.Stump(1, 2, True, 2, names)
    )
    assert answers(stump, "sqlite", {"age": ["2", "3"]}) == [0, 1]


def test_a_sum_too_long_for_a_database_is_refused():
    with pytest.raises(erm01.InputError, match="901 terms"):
        erm01.to_sql(erm01.LinearClassifier(np.ones(901), 0))


def test_the_command_prints_what_an_estimator_gives(cli):
    table, y = loans(40, 0)
    model = erm01.ExactPUClassifier(family="stump", propensity=1, encode=True).fit(table, y)
    erm01.save_model(model, "model.json")
    assert cli("sql", "model.json").out == erm01.to_sql(model) + "\n"
    assert cli("sql", "model.json", "--dialect", "duckdb").out == erm01.to_sql(model, dialect="duckdb") + "\n"
    wrong = cli("sql", "model.json", "--dialect", "access")
    assert (wrong.code, wrong.out) == (2, "") and "--dialect" in wrong.err


@pytest.mark.parametrize(
    ("spelling", "dialect", "reason"),
    [("%b %d, %Y", "sqlite", "of the form 'Jul ##, ####'"), ("%d/%m/%Y", "snowflake", "the year last")],
)
def test_a_saved_rule_is_refused_where_it_could_not_read_its_own_file(tmp_path, spelling, dialect, reason):
    days = pd.date_range("2023-07-01", periods=30)
    table = pd.DataFrame({"opened": days.strftime(spelling), "s": (days.day > 20).astype(int)})
    table.to_csv(tmp_path / "t.csv", index=False)
    rows = erm01.read_instance(tmp_path / "t.csv", encode=True)
    erm01.save_model(erm01.solve(rows.named_X, rows.s, propensity=1, family="stump"), tmp_path / "m.json")
    with pytest.raises(erm01.InputError, match=f"Column 'opened' .*{reason}"):
        erm01.to_sql(erm01.load_model(tmp_path / "m.json"), dialect)
