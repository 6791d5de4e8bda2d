"""Learn an encoding from the training rows. A row of weight 2 counts as two, and one of 0 not at all."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from erm01_solvers.arrays import Floats

from ..errors import warn
from .codes import Categories, Code, Numbers, OneHot, Seen, YesOrNo
from .encoding import EncodedMatrix, Encoding, RawTable
from .scales import Quantity, Scale
from .spelling import YES_AND_NO, is_number
from .words import Words, digest, folded, gaps_among, spells_a_gap

MAX_CATEGORIES = 20
FEW_NUMBERS = 10
MAX_DIGESTS = 2000
WIDEST_CODE = 30


def learnt(raw: RawTable, weight: Floats | None) -> EncodedMatrix:
    weight = np.ones(len(raw)) if weight is None else weight
    codes = [
        _words_code(name, cells, weight, name in raw.unpooled)
        if isinstance(cells, Words)
        else _numbers_code(name, cells, weight, raw.scales.get(name, Quantity()))
        for name, cells in raw.cells.items()
    ]
    return _applied(codes, raw, weight)


def taken_as_it_stands(raw: RawTable, weight: Floats | None) -> EncodedMatrix:
    """For a table without gaps, whose only words are in one-hot columns."""
    codes = [
        OneHot(name, tuple(sorted(cells.totals())), _width(cells.totals()))
        if isinstance(cells, Words)
        else Numbers(name, scale=raw.scales[name])
        for name, cells in raw.cells.items()
    ]
    matrix = _applied(codes, raw, weight)
    views = dict(zip(matrix.columns, matrix.values.T, strict=True))  # so that the numbers are held only once
    cells = {name: own if isinstance(own, Words) else views[name] for name, own in raw.cells.items()}
    return replace(matrix, raw=replace(raw, cells=cells))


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


def _applied(codes: Sequence[Code], raw: RawTable, weight: Floats | None) -> EncodedMatrix:
    counted = raw if weight is None or weight.all() else raw[weight > 0]
    return Encoding(tuple(_having_seen(code, counted) for code in codes), raw.missing).applied(raw)


def _having_seen(code: Code, raw: RawTable) -> Code:
    cells = raw.cells[code.name]
    gaps = int(np.count_nonzero(code.gaps(cells)))
    if not isinstance(cells, Words):
        ends = (np.fmin.reduce(cells), np.fmax.reduce(cells)) if gaps < len(cells) else (0, 0)
        return replace(code, seen=Seen(len(cells), gaps, 0, *map(float, ends)))
    totals = {word: int(count) for word, count in cells.totals().items() if not spells_a_gap(word)}
    forgotten: list[str] = []
    if isinstance(code, Categories) and code.pooled:
        rare = sorted(totals.keys() - set(code.levels), key=lambda word: (-totals[word], word))
        code, forgotten = (
            replace(code, rare=tuple(sorted(map(digest, rare[:MAX_DIGESTS])))),
            rare[MAX_DIGESTS:],
        )
    # Good and Turing: new rows bring new words about as often as a word occurs only once.
    novel = list(totals.values()).count(1) + sum(totals[word] for word in forgotten if totals[word] > 1)
    return replace(code, seen=Seen(len(cells), gaps, novel))


def _numbers_code(name: str, values: Floats, weight: Floats, scale: Scale) -> Code:
    gaps = np.isnan(values)
    known = ~gaps & (weight > 0)
    fill = _median(values[known], weight[known], halfway=isinstance(scale, Quantity))
    return Numbers(name, fill, bool(weight[gaps].any()), scale)


def _width(words: Collection[str]) -> int:
    codes = [word for word in words if word.isdigit()]
    widths = set(map(len, codes))
    is_padded = len(widths) == 1 and any(code.startswith("0") for code in codes)
    return max(widths) if is_padded and 1 < max(widths) <= WIDEST_CODE else 0


def _median(values: Floats, weight: Floats, halfway: bool) -> float:
    """Nothing lies halfway between two days, or two ranks."""
    if not len(values):
        return 0.0
    order = np.argsort(values)
    below = np.cumsum(weight[order] / weight.max())
    half, rounding = below[-1] / 2, 1e-12 * below[-1]
    low, high = values[order[np.searchsorted(below, [half - rounding, half + rounding])]].tolist()
    return low if low == high or not halfway else low / 2 + high / 2


def _words_code(name: str, words: Words, weight: Floats, unpooled: bool) -> Code:
    totals = words.totals(weight)
    gaps = gaps_among(list(totals))
    totals = {word: totals[word] for word in sorted(set(totals) - gaps)}
    if totals and any({word.casefold() for word in totals} <= set(pair) for pair in YES_AND_NO):
        return YesOrNo(name, bool(gaps))
    totals = totals if unpooled else _by_commonest_spelling(totals)
    if unpooled or len(totals) <= MAX_CATEGORIES:
        return Categories(name, tuple(totals), flagged=bool(gaps), width=_width(totals))
    one_row = min(1.0, weight.max())
    ranked = sorted(totals, key=lambda level: -totals[level])
    common = sorted(level for level in ranked[:MAX_CATEGORIES] if totals[level] > one_row)  # names occur once
    return Categories(name, tuple(common), pooled=True, flagged=bool(gaps), width=_width(totals))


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
