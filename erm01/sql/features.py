"""A model's features in SQL, each worked out from its raw column."""

from functools import cache

from sqlglot import exp

from ..columns.codes import Categories, Code, Numbers, OneHot, YesOrNo
from ..columns.encoding import Encoding
from ..columns.scales import Calendar, Ranks
from ..errors import InputError
from .database import Database
from .dates import read_dates
from .numbers import read_numbers
from .syntax import Inexpressible, Reading, Sql, any_of, form
from .words import WordColumn, read_ranks, statement


class Features:
    """For each column that it is asked for, it notes which cells leave a row without an answer."""

    def __init__(self, database: Database, encoding: Encoding, names: tuple[str, ...]) -> None:
        self.database, self.encoding = database, encoding
        sources = {name: (code, j) for code in encoding.codes for j, name in enumerate(code.features)}
        self.sources = [sources[name] for name in names]
        self.unreadable: dict[str, Sql] = {}
        self._reading = cache(self._read)

    def is_statement(self, feature: int) -> bool:
        code, position = self.sources[feature]
        return code.takes_words or position > 0

    def holds(self, feature: int) -> Sql:
        """A condition, for a feature of 0 and 1."""
        code, position = self.sources[feature]
        if isinstance(code, Numbers):
            return form("x IS NULL", x=self._reading(code))
        assert isinstance(code, Categories | OneHot | YesOrNo)
        levels, width = ((), 0) if isinstance(code, YesOrNo) else (code.levels, code.width)
        column = self._words(code, levels, width)
        if not code.takes_gaps:
            self.unreadable[code.name] = column.is_blank()
        return statement(column, code, position)

    def value(self, feature: int) -> Sql:
        if self.is_statement(feature):
            return form("CASE WHEN x THEN 1 ELSE 0 END", x=self.holds(feature))
        code, _ = self.sources[feature]
        assert isinstance(code, Numbers)
        if code.fill is None:
            return self._reading(code)
        return form("COALESCE(x, fill)", x=self._reading(code), fill=self.database.literal(code.fill))

    def _read(self, code: Numbers) -> Sql:
        try:
            value, unreadable = self._ordered(code)
        except Inexpressible as reason:
            plain = "plain numbers" + ", or dates such as 2023-07-16," * isinstance(code.scale, Calendar)
            raise InputError(
                f"Column {code.name!r} {reason}. Convert it to {plain} and solve again, or apply the "
                "model with predict."
            ) from None
        no_gap = [] if code.takes_gaps else [form("x IS NULL", x=value)]
        self.unreadable[code.name] = any_of([unreadable, *no_gap])
        return value

    def _ordered(self, code: Numbers) -> Reading:
        scale, missing = code.scale, self.encoding.missing.of(code.name)
        if isinstance(scale, Ranks):
            return read_ranks(self._words(code, scale.levels))
        if scale.unusual:
            raise Inexpressible(f"had training cells of the form {scale.unusual!r}, which SQL cannot read")
        if isinstance(scale, Calendar):
            return read_dates(self.database, self._cell(code), scale, missing)
        return read_numbers(self.database, self._cell(code), scale, code.seen, missing)

    def _words(self, code: Code, levels: tuple[str, ...], width: int = 0) -> WordColumn:
        if any("\0" in level for level in levels):
            raise InputError(
                f"Column {code.name!r} has a category with a NUL character, which ends SQL; remove it."
            )
        return WordColumn(self.database, self._cell(code), levels, self.encoding.missing.of(code.name), width)

    def _cell(self, code: Code) -> Sql:
        name = code.name
        if not name or "\0" in name:
            raise InputError(f"SQL cannot name the column {name!r}; rename it and solve again.")
        twins = [other for other in self.encoding.columns if other != name and other.lower() == name.lower()]
        if twins:
            raise InputError(
                f"Databases take the columns {name!r} and {twins[0]!r} for one; rename one and solve again."
            )
        return exp.column(exp.to_identifier(name, quoted=True))
