"""What the values of a label column say about one another."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from .spelling import NO, NOT_POSITIVE, POSITIVE, YES, Label, label_value
from .words import gaps_among

UNKNOWN = {"u", "unknown", "unlabelled", "unlabeled"}
# Alone, these initials may as well be fraud, legitimate, pass or tumour.
PARTNERS: dict[Label, set[Label]] = {
    "t": {"f", "false", *UNKNOWN},
    "f": {"t", "true"},
    "l": {*UNKNOWN},
    "p": {"n", "neg", "negative", "absence", "absent", "background", *UNKNOWN},
}
SYNONYMS: tuple[set[Label], ...] = ({1.0, "pos", "positive", *YES}, {0.0, "neg", "negative", *NO})
ENDINGS = ("s", "es", "d", "ed")
NUMERAL = re.compile(r"[ivx]+|(.)\1*|.*\d.*")  # as in stage II, AAA and B12


def unpaired_initial(values: Collection[Label]) -> Label | None:
    """Among usual labels, a letter that the others do not show to have its usual meaning."""
    filled = [value for value in values if value != ""]
    for value in filled if len(filled) > 1 else ():
        if value in PARTNERS and PARTNERS[value].isdisjoint(filled):
            return value
    positives = [value for value in filled if value in ("p", "l", "t", "y")]
    return next((value for value in positives if value in ("p", "l")), None) if len(positives) > 1 else None


def near_spelling(positive: str, others: Sequence[str]) -> str | None:
    """One of the other values that is probably the positive one, written another way."""
    wanted = label_value(positive)
    near = [other for other in others if _is_near(wanted, label_value(other))]
    # Where nothing else is left for the other class, the classes are merely alike.
    return near[0] if 0 < len(near) < len(others) else None


def unknown_outcomes(others: Sequence[str]) -> set[str]:
    """Of the values that are not positive, those that give no outcome, where another does."""
    are_usual = all(label_value(cell) in {"", *POSITIVE, *NOT_POSITIVE} for cell in others)
    gaps = {cell for cell in others if label_value(cell) == ""} if are_usual else gaps_among(others)
    unknown = gaps | {
        cell for cell in others if label_value(cell) in UNKNOWN - (set() if are_usual else {"u"})
    }
    return unknown if len(unknown) < len(others) else set()


def _is_near(wanted: Label, other: Label) -> bool:
    if wanted == other:
        return True
    are_letters = all(isinstance(value, str) and len(value) == 1 for value in (wanted, other))
    if any({wanted, other} <= group for group in SYNONYMS) and not are_letters:
        return True
    if not (isinstance(wanted, str) and isinstance(other, str)):
        return False
    first, second = _words(wanted), _words(other)
    if first and "".join(first) == "".join(second) and _numbers(wanted) == _numbers(other):
        return True
    changed = [pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]]
    return len(first) == len(second) and len(changed) == 1 and _is_slip(*sorted(changed[0], key=len))


def _words(text: str) -> list[str]:
    """Without accents and punctuation. The signs of A+, A- and >50K are words."""
    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+|[+<>=\u2264\u2265]|-$|^-", plain)


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _is_slip(short: str, long: str) -> bool:
    """An ending, or one slip of the hand. Not in the first letter or the last, as of atypical and typeB."""
    same = next((place for place, letter in enumerate(short) if letter != long[place]), len(short))
    if len(long) < 3 or not same or NUMERAL.fullmatch(long) or NUMERAL.fullmatch(short):
        return False
    rest, longer = short[same:], long[same:]
    if len(short) < len(long):
        return rest == longer[1:] or (not rest and longer in ENDINGS)
    return len(rest) > 1 and longer in (longer[0] + rest[1:], rest[1] + rest[0] + rest[2:])
