"""Categories in SQL, as `columns/codes.py` and `columns/words.py` read them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from ..columns.codes import Categories, OneHot, YesOrNo
from ..columns.missing_codes import MissingCodes
from ..columns.spelling import BLANKS, SPREADSHEET_ERRORS, YES, number, number_text
from ..columns.words import NO_CATEGORY, WHOLE_NUMBER, folded, spells_a_gap
from .database import Database
from .syntax import Reading, Sql, all_of, among, any_of, first_of, form, negated, replaced

GAP_WORDS = sorted(BLANKS) + sorted(SPREADSHEET_ERRORS)
INTEGER = re.compile(r"-?\d+")
DOTTED_I = "\u0130", "i\u0307"  # as Python lowers it, where a database drops the dot
BOOLEANS = {"TRUE": "1", "FALSE": "0"}


class WordColumn:
    """Each condition is true, or else false or NULL."""

    def __init__(
        self, database: Database, cell: Sql, levels: Sequence[str], missing: MissingCodes, width: int = 0
    ) -> None:
        self.database, self.cell, self.levels, self.width = database, cell, levels, width
        self.codes = [code for code in missing.codes if code]
        self.gap_words = [*filter(spells_a_gap, GAP_WORDS), *self.codes]
        self.zeros_count = any(map(WHOLE_NUMBER.fullmatch, levels))
        self.word = database.words(cell, several=any(" " in word for word in (*levels, *self.codes)))

    def is_gap(self) -> Sql:
        spelled = self._in_any_case(self.word, self.gap_words)
        if own := [level for level in self.levels if spells_a_gap(level)]:
            spelled = all_of([spelled, negated(among(self.word, own))])
        return self._is_blank_or(spelled, ["NaT"])

    def is_blank(self) -> Sql:
        """The gaps of a one-hot column, in which NA and ? are categories."""
        return self._is_blank_or(self.codes and self._in_any_case(self.word, self.codes), ["", *NO_CATEGORY])

    def _is_blank_or(self, spelled: Sql, blanks: list[str]) -> Sql:
        numbers = [number_text(value) for code in self.codes if (value := number(code, ".")) is not None]
        return any_of(
            [
                form("x IS NULL", x=self.cell),
                among(self.word, [*blanks, *numbers]),
                *([spelled] if spelled else []),
                *self._with_zeros(numbers),
            ]
        )

    def is_exactly(self, level: str) -> Sql:
        """But for what a detour through numbers or booleans does to it."""
        spellings = self._unpadded(level)
        if level in BOOLEANS:
            has_digits = not self.database.has_booleans and BOOLEANS[level] not in self.levels
            return self._in_any_case(self.word, [level, *[BOOLEANS[level]] * has_digits])
        return any_of([among(self.word, _composed(spellings)), *self._as_floats(spellings)])

    def is_like(self, levels: Sequence[str]) -> Sql:
        """Any of them, in any letter case and with any final full stop."""
        nearest = {folded(level): level for level in self.levels}
        easy = [level for level in levels if not self._rivals(level)]
        conditions = self._alike(easy)
        for level in (level for level in levels if level not in easy):
            conditions.append(among(self.word, _composed([level])))
            if nearest[folded(level)] == level:
                others = [among(self.word, [other]) for other in self._rivals(level) if other in self.levels]
                if gaps := [gap for gap in self._rivals(level) if gap in self.gap_words]:
                    others.append(self._in_any_case(self.word, gaps))
                conditions.append(all_of([any_of(self._alike([level])), negated(any_of(others))]))
        return any_of(conditions)

    def is_yes(self) -> Sql:
        return any_of([self._in_any_case(self.word, [*sorted(YES), "1"]), *self._with_zeros(["1"])])

    def _rivals(self, level: str) -> list[str]:
        """The other levels and the gaps that a loose match for this one could take in."""
        others = [other for other in self.levels if other != level and folded(other) == folded(level)]
        return others + [gap for gap in self.gap_words if folded(gap).lower() == folded(level).lower()]

    def _alike(self, levels: Iterable[str]) -> list[Sql]:
        stem = form("RTRIM(x, '.')", x=self.word)
        spellings = [own for level in levels for own in self._unpadded(level)]
        cased: list[str] = []
        exact: list[str] = []
        for own in spellings:
            has_case = len(unicodedata.normalize("NFKC", own).rstrip(".")) > 2 and own.upper() != own.lower()
            (cased if has_case else exact).extend(_composed([own.rstrip("."), folded(own)]))
        if cased and not "".join(self.levels).isascii():
            stem, cased = replaced(stem, DOTTED_I), [word.replace(*DOTTED_I) for word in cased]
        return [
            *([self._in_any_case(stem, cased)] if cased else []),
            *([among(stem, exact)] if exact else []),
            *self._as_floats(spellings),
        ]

    def _in_any_case(self, text: Sql, words: Sequence[str]) -> Sql:
        spellings = (own for word in words for own in (word, word.lower(), word.upper(), word.title()))
        alike = {word.casefold() for word in words}
        return self.database.among_in_any_case(text, [own for own in spellings if own.casefold() in alike])

    def _unpadded(self, level: str) -> list[str]:
        """01007 comes back from a column of numbers as 1007."""
        zeros = len(level) - len(level.lstrip("0") or "0") if self.width and level.isdigit() else 0
        return [level[start:] for start in range(zeros + 1)]

    def _as_floats(self, spellings: Collection[str]) -> list[Sql]:
        return [] if self.zeros_count else self._with_zeros(spellings)

    def _with_zeros(self, spellings: Collection[str]) -> list[Sql]:
        """9 comes back from a column of floats as 9.0."""
        stems = [f"{word}." for word in spellings if INTEGER.fullmatch(word)]
        return [among(form("RTRIM(x, '0')", x=self.word), stems)] if stems else []


def statement(column: WordColumn, code: Categories | OneHot | YesOrNo, position: int) -> Sql:
    """That the code's feature at this position is 1."""
    if isinstance(code, OneHot):
        return column.is_exactly(code.levels[position])
    if code.flagged and position == len(code.features) - 1:
        return column.is_gap()
    if isinstance(code, YesOrNo):
        return column.is_yes()
    if position < len(code.levels):
        return column.is_like([code.levels[position]])
    return negated(any_of([column.is_gap(), *([column.is_like(code.levels)] if code.levels else [])]))


def read_ranks(column: WordColumn) -> Reading:
    rank = first_of((column.is_like([level]), rank) for rank, level in enumerate(column.levels))
    return Reading(rank, negated(any_of([column.is_gap(), column.is_like(column.levels)])))


def _composed(words: Iterable[str]) -> list[str]:
    """An accent may be part of its letter, or follow it."""
    return [own for word in words for own in (word, unicodedata.normalize("NFD", word))]
