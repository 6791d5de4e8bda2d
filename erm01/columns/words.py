"""A column of categories."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from erm01_solvers.arrays import Flags, Indices

from .spelling import is_missing

NO_CATEGORY = ("nan", "<NA>", "NaT")  # what Python prints for a gap
WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
FLOAT_PRINTED = re.compile(r"-?\d+\.0")
INITIALS = re.compile(r"[A-Z]{2,5}")


@dataclass(frozen=True, eq=False)
class Words:
    """Row i holds `distinct[codes[i]]`, and "" is a blank."""

    distinct: tuple[str, ...]
    codes: Indices

    @classmethod
    def of(cls, texts: Sequence[str], missing: Container[str] = ()) -> "Words":
        """Spacing, and TRUE or True, make no difference. Nor does .0, where all numbers end in it."""
        words = {text: category(text) for text in dict.fromkeys(texts)}
        if all(FLOAT_PRINTED.fullmatch(word) or is_missing(word) for word in words.values()):
            words = {text: whole(word) for text, word in words.items()}
        position: dict[str, int] = {}
        codes = {
            text: position.setdefault("" if word in missing else word, len(position))
            for text, word in words.items()
        }
        return cls(tuple(position), np.fromiter(map(codes.__getitem__, texts), np.int64, len(texts)))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Words":
        return Words(self.distinct, self.codes[rows])

    def at(self, row: int | np.integer) -> str:
        return self.distinct[self.codes[row]]

    def mapped(self, value_of: Callable[[str], Any]) -> np.ndarray:
        return np.array([value_of(word) for word in self.distinct])[self.codes]

    def among(self, words: Container[str]) -> Flags:
        return self.mapped(words.__contains__)

    def without(self, missing: Container[str]) -> "Words":
        return Words(tuple("" if word in missing else word for word in self.distinct), self.codes)

    def totals(self, weight: np.ndarray | None = None) -> dict[str, float]:
        """The weight of each word that has any."""
        sums = np.bincount(self.codes, weight, len(self.distinct)).tolist()
        return {word: total for word, total in zip(self.distinct, sums, strict=True) if total}


def folded(word: str) -> str:
    """The same for Water, WATER and "water.", but not for the genotypes AA and Aa."""
    plain = unicodedata.normalize("NFKC", word).rstrip(".\0")
    return plain.casefold() if len(plain) > 2 else plain


def spells_a_gap(word: str) -> bool:
    """As among numbers, but "none" is a common answer."""
    return is_missing(word) and word.casefold() != "none"


def gaps_among(words: Sequence[str]) -> set[str]:
    """NA is a region among EU and APAC, and - a sign beside +."""
    gaps = set(filter(spells_a_gap, words))
    others = [word for word in words if word not in gaps]
    if others and all(
        INITIALS.fullmatch(word) and word not in ("YES", "NO", "TRUE", "FALSE") for word in others
    ):
        gaps.discard("NA")
    return gaps - {"-"} if "+" in others else gaps


def whole(word: str) -> str:
    return match[1] if (match := WHOLE_NUMBER.fullmatch(word)) else word


def digest(word: str) -> int:
    """By which a model knows a rare word again without holding it, since it may be a person's name."""
    return zlib.crc32(folded(word).encode(errors="backslashreplace"))


def category(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if text in NO_CATEGORY:
        return ""
    return text.upper() if text.upper() in ("TRUE", "FALSE") else text
