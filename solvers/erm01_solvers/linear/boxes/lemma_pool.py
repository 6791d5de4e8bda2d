"""The lemmas that a search has proved, for all of its calls to use."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Indices
from .lemmas import LemmaList
from .records import Members

MOST_LEMMAS = 400
MOST_COPIES = 30  # of the search's rows, summed over the lemmas


class Lemma(NamedTuple):
    rows: Members
    value: float
    settled: bool  # whether a search for a higher target would find no more


NO_LEMMAS = tuple(LemmaList(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0), np.empty(0, np.int64)))


class LemmaPool:
    def __init__(self, rows: int) -> None:
        self._most_rows = MOST_COPIES * rows
        self._lemmas: dict[bytes, Lemma] = {}
        self.listed: tuple = NO_LEMMAS  # as a kernel takes them; replaced, never changed

    def add(self, lemmas: Iterable[Lemma]) -> None:
        changed = False
        for lemma in lemmas:
            known = self._lemmas.get(key := lemma.rows.tobytes())
            if lemma.value > (known.value if known else 0):
                self._lemmas[key], changed = lemma, True
        if changed:
            strongest = sorted(self._lemmas.items(), key=lambda item: -item[1].value)[:MOST_LEMMAS]
            starts = np.cumsum([0, *(len(lemma.rows) for _, lemma in strongest)])
            self._lemmas = dict(strongest[: np.searchsorted(starts, self._most_rows)])
            rows, values, settled = zip(*self._lemmas.values(), strict=True)
            self.listed = (
                starts[: len(rows) + 1],
                np.concatenate(rows),
                np.array(values),
                np.array(settled, np.int64),
            )

    def add_listed(self, listed: Sequence[np.ndarray]) -> None:
        """Those of another pool on the same rows."""
        starts, rows, values, settled = listed
        self.add(map(Lemma, np.split(rows, starts[1:-1]), values.tolist(), map(bool, settled)))


def learnt_lemmas(members: Members, slots: np.ndarray, masks: Indices) -> Iterator[Lemma]:
    """Those that a call on these members has proved."""
    for slot in slots["is_new"].nonzero()[0].tolist():
        rows = members[masks[members] >> slot & 1 == 1]
        yield Lemma(rows, float(slots["value"][slot]), bool(slots["settled"][slot]))
