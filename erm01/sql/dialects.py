"""The databases for which SQL is written. Free of sqlglot, so that help loads none."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from ..checks import check_choice

if TYPE_CHECKING:
    from .database import Database

# sqlglot knows more. Those take empty text for NULL, fold only ASCII, lack regular expressions or are no SQL.
DIALECTS = {
    "sqlite": "sqlite:SQLite",
    "duckdb": "servers:DuckDB",
    "postgres": "servers:Postgres",
    "mysql": "servers:MySQL",
    "tsql": "servers:SQLServer",
    **dict.fromkeys(
        ("athena", "bigquery", "databricks", "presto", "redshift", "snowflake", "spark", "trino"),
        "database:Database",
    ),
}
DEFAULT_DIALECT = "sqlite"


def database_for(dialect: str) -> "Database":
    check_choice("dialect", dialect, DIALECTS)
    return resolve_name(f"{__package__}.{DIALECTS[dialect]}")(dialect)
