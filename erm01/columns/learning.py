"""Learn an encoding from the training rows. A row of weight 2 counts as two, and one of 0 not at all."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from erm01_solvers.arrays import Floats

from ..errors import warn
from .codes import Categories, Code, Numbers, OneHot, YesOrNo
from .encoding import EncodedMatrix, Encoding, RawTable
from .missing_codes import MissingCodes
from .spelling import YES_AND_NO, is_number
from .words import Words, folded, gaps_among, spells_a_gap

MAX_CATEGORIES = 20
FEW_NUMBERS = 10


def learnt(raw: RawTable, weight: Floats | None, missing: MissingCodes) -> EncodedMatrix:
    weight = np.ones(len(raw)) if weight is None else weight
    codes = tuple(
        _words_code(name, cells, weight, name in raw.unpooled)
        if isinstance(cells, Words)
        else _numbers_code(name, cells, weight)
        for name, cells in raw.cells.items()
    )
    return _applied(Encoding(codes, missing), raw)


def one_hot_only(raw: RawTable, missing: MissingCodes) -> EncodedMatrix:
    """For a table without gaps."""
    codes = tuple(
        OneHot(name, tuple(sorted(cells.totals()))) if isinstance(cells, Words) else Numbers(name)
        for name, cells in raw.cells.items()
    )
    return _applied(Encoding(codes, missing), raw)


def words_among_numbers(words: Words) -> list[str]:
    """The stray words of a column that holds many different numbers, and so is no column of categories."""
    numbers, strays = _numbers_and_strays(words)
    return strays if len(numbers) > FEW_NUMBERS else []


def warn_of_categories(matrix: EncodedMatrix) -> None:
    for code in matrix.encoding.codes:
        if isinstance(code, Categories | OneHot):
            words = matrix.raw.cells[code.name]
            assert isinstance(words, Words)
            for doubt in _doubts(code, words, code.name in matrix.raw.unpooled):
                warn(f"Column {code.name!r} {doubt}.")


def _applied(encoding: Encoding, raw: RawTable) -> EncodedMatrix:
    return EncodedMatrix(encoding.apply(raw), encoding.features, encoding, raw)


def _numbers_code(name: str, values: Floats, weight: Floats) -> Code:
    gaps = np.isnan(values)
    known = ~gaps & (weight > 0)
    return Numbers(name, _median(values[known], weight[known]), bool(weight[gaps].any()))


def _median(values: Floats, weight: Floats) -> float:
    if not len(values):
        return 0.0
    order = np.argsort(values)
    below = np.cumsum(weight[order] / weight.max())
    half, rounding = below[-1] / 2, 1e-12 * below[-1]
    low, high = values[order[np.searchsorted(below, [half - rounding, half + rounding])]].tolist()
    return low if low == high else low / 2 + high / 2


def _words_code(name: str, words: Words, weight: Floats, unpooled: bool) -> Code:
    totals = words.totals(weight)
    gaps = gaps_among(list(totals))
    totals = {word: totals[word] for word in sorted(set(totals) - gaps)}
    if totals and any({word.casefold() for word in totals} <= set(pair) for pair in YES_AND_NO):
        return YesOrNo(name, bool(gaps))
    totals = totals if unpooled else _by_commonest_spelling(totals)
    if unpooled or len(totals) <= MAX_CATEGORIES:
        return Categories(name, tuple(totals), flagged=bool(gaps))
    one_row = min(1.0, weight.max())
    ranked = sorted(totals, key=lambda level: -totals[level])
    common = sorted(level for level in ranked[:MAX_CATEGORIES] if totals[level] > one_row)  # names occur once
    return Categories(name, tuple(common), pooled=True, flagged=bool(gaps))


def _by_commonest_spelling(totals: dict[str, float]) -> dict[str, float]:
    spellings = defaultdict(list)
    for word in totals:
        spellings[folded(word)].append(word)
    merged = {
        max(words, key=totals.__getitem__): sum(totals[w] for w in words) for words in spellings.values()
    }
    return dict(sorted(merged.items()))


def _numbers_and_strays(words: Words) -> tuple[list[str], list[str]]:
    """Both are empty unless most of the filled rows hold numbers."""
    totals = words.totals()
    gaps = gaps_among(list(totals))
    numbers = [word for word in totals if is_number(word)]
    strays = [word for word in totals if word not in gaps and not is_number(word)]
    mostly_numbers = sum(totals[word] for word in numbers) > sum(totals[word] for word in strays)
    return (numbers, strays) if mostly_numbers else ([], [])


def _doubts(code: Categories | OneHot, words: Words, named: bool) -> Iterator[str]:
    first_spelling: dict[str, str] = {}
    for word in sorted(word for word in words.totals() if word in code.levels or not spells_a_gap(word)):
        if (twin := first_spelling.setdefault(word.casefold() if named else folded(word), word)) != word:
            yield f"holds both {twin!r} and {word!r}, which count as {'two categories' if named else 'one'}"
            break
    if isinstance(code, Categories) and code.pooled:
        yield (
            f"has {len(words.totals().keys() - {''}):,} different values. The {len(code.levels)} commonest "
            "have a feature each, and the rest count as rare"
        )
    elif not named and (strays := _numbers_and_strays(words)[1]):
        yield f"holds {strays[0]!r} among numbers, so all its values are taken as categories"
