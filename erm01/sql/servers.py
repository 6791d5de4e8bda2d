"""Where DuckDB, PostgreSQL, MySQL and SQL Server part from the shared SQL."""

from sqlglot import exp

from ..columns.scales import Calendar
from .database import CLOCK, DAY_OF_MONTH, MONTH, Database
from .syntax import Inexpressible, Sql, form

ZONE = "(Z|[+-][0-9]{2}(:?[0-9]{2})?)"


class _Server(Database):
    """One that casts text to a timestamp, with or without zeros in front of its numbers."""

    prints_exactly = True

    def _substituted(self, text: Sql, pattern: str, by: str) -> Sql:
        return form("REGEXP_REPLACE(x, a, b, 'g')", self.name, x=text, a=pattern, b=by)

    def year_first(self, text: Sql, day_first: bool) -> Sql:
        short = "^([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})"
        return self._substituted(text, short, r"\3-\2-\1" if day_first else r"\3-\1-\2")

    def moment(self, text: Sql, scale: Calendar) -> Sql:
        clock = CLOCK + ZONE if scale.zoned else f"({CLOCK})?"
        is_moment = self.matches(text, f"[0-9]{{4}}[-/]{MONTH}[-/]{DAY_OF_MONTH}{clock}")
        seconds = self._seconds(text, scale.zoned)
        value = form("FLOOR(x / 86400)", self.name, x=seconds) if scale.holds == "dates" else seconds
        return form("CASE WHEN is_moment THEN x END", is_moment=is_moment, x=value)

    def _seconds(self, text: Sql, zoned: bool) -> Sql:
        raise NotImplementedError


class Postgres(_Server):
    def literal(self, value: float, as_float: bool = False) -> Sql:
        """Even with an exponent, it would be a decimal."""
        number = super().literal(value, as_float)
        return number if number.is_int else form("CAST(x AS DOUBLE)", x=number)

    def is_text(self, cell: Sql) -> Sql:
        return form("CAST(PG_TYPEOF(x) AS TEXT) IN ('text', 'character varying', 'character')", x=cell)

    def _seconds(self, text: Sql, zoned: bool) -> Sql:
        kind = "TIMESTAMPTZ" if zoned else "TIMESTAMP"
        return form(f"CAST(EXTRACT(EPOCH FROM CAST(x AS {kind})) AS DOUBLE PRECISION)", self.name, x=text)


class DuckDB(_Server):
    def is_text(self, cell: Sql) -> Sql:
        return form("SUBSTRING(TYPEOF(x), 1, 4) IN ('VARC', 'ENUM')", self.name, x=cell)

    def _seconds(self, text: Sql, zoned: bool) -> Sql:
        kind = "TIMESTAMPTZ" if zoned else "TIMESTAMP"
        return form(f"EPOCH_US(TRY_CAST(x AS {kind})) / 1e6", self.name, x=text)


class MySQL(_Server):
    has_booleans = False

    def text(self, cell: Sql) -> Sql:
        """Its usual collation ignores case and accents."""
        return form("CAST(x AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin", self.name, x=cell)

    def _substituted(self, text: Sql, pattern: str, by: str) -> Sql:
        return Database._substituted(self, text, pattern, by.replace("\\", "$"))

    def is_text(self, cell: Sql) -> Sql:
        return form("CHARSET(x) <> 'binary'", self.name, x=cell)

    def _seconds(self, text: Sql, zoned: bool) -> Sql:
        if zoned:
            raise Inexpressible("has a time zone, which mysql replaces with that of the session")
        since = form("TIMESTAMPDIFF(MICROSECOND, '1970-01-01', CAST(x AS DATETIME(6)))", self.name, x=text)
        return form("x / 1e6", self.name, x=since)


class SQLServer(Database):
    has_booleans = False

    def text(self, cell: Sql) -> Sql:
        """Its usual collation ignores case."""
        return form("CAST(x AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2", self.name, x=cell)

    def written(self, node: Sql) -> str:
        """Without an N in front, a literal loses the letters that the server's code page lacks."""

        def national(leaf: Sql) -> Sql:
            return exp.National(this=leaf.name) if leaf.is_string and not leaf.name.isascii() else leaf

        return super().written(node.transform(national))
