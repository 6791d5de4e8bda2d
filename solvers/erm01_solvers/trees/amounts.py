"""About what share of a tree's search is done, for the forecast. Amounts count searches of two levels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Indices
from ..search.candidates import Candidate, Part
from .explorer import ALL_ROOTS, Open, Span
from .numbers import Numbers
from .sorted_table import Table
from .two_levels import CHAIN, HIGH, LOW, SPAN_FIELDS

# All these are fitted to a dozen public and generated tables.
# A range of root cuts closes once it holds this share of the rows, and more where there are few errors.
CLOSING_SHARE, CLOSING_ERRORS = 0.02, 1.2
SPAN_OF_TWO_LEVELS, LAST_PROBE = 0.1, 0.4  # of the work of a chain, and of a probe
DEEP_PROBE = 0.6  # of a search of three levels
WORK_BY_BOUND = 3.5  # once the bound shows over half the loss, the share done is about this power of that


@dataclass(frozen=True)
class Amounts:
    """For one of the searches that lead to a tree of this `depth`: that of so many `levels`."""

    table: Table
    depth: int
    levels: int

    def share_done(self, parts: Iterable[Part], best: Candidate) -> float:
        parts, loss = [part for part in parts if part.bound < best.cost], max(best.cost - self.table.gain, 1)
        if not (parts and len(self.table.chains.rows)):
            return 0.0
        cuts = self._cuts()
        probes = np.minimum(cuts, 1 + np.diff(self.table.chains.starts) / self._closing_rows(loss))
        three = 1.0 if self.table.triples_work else float(probes.sum())
        whole = {2: 1.0, 3: three, 4: DEEP_PROBE * (1 + three) * float(probes.sum())}
        pieces_per_cut = (probes + 1) / cuts.clip(1)
        left = sum(self._amount(part.numbers, pieces_per_cut) for part in parts)
        left *= DEEP_PROBE * (1 + three) if self.levels == 4 else 1
        left += sum(whole[levels] for levels in range(self.levels + 1, self.depth + 1))
        done = 1 - left / sum(whole[levels] for levels in range(2, self.depth + 1))
        if self.levels < self.depth:
            return done
        shown = (min(part.bound for part in parts) - self.table.gain) / loss
        return math.pow(shown, WORK_BY_BOUND) if shown > 0.5 and self.depth > 2 else done

    def _amount(self, numbers: Numbers, pieces_per_cut: Floats) -> float:
        if self.levels == 4:
            chain, first, last = numbers[:3]
        elif numbers[0] == ALL_ROOTS:
            return 1.0
        elif numbers[0] == 2:
            first, end, spans = Open.of(numbers[1:])
            chains, lows, highs = np.array(spans, np.int64).reshape(-1, SPAN_FIELDS).T[[CHAIN, LOW, HIGH]]
            starts = self.table.chains.starts
            shares = (highs - lows) / (starts[chains + 1] - starts[chains])
            return (end - first + float(shares.clip(SPAN_OF_TWO_LEVELS).sum())) / len(pieces_per_cut)
        else:
            span = Span(*numbers[1:6])
            chain, (first, last) = span.chain, self.table.chains.levels[[span.low, span.high - 1]].tolist()
        return max(float(pieces_per_cut[chain]) * (last - first + 1) - 1, LAST_PROBE)

    def _cuts(self) -> Indices:
        """Of each chain."""
        starts, levels = self.table.chains.starts, self.table.chains.levels
        ends = levels.take(starts[1:] - 1, mode="clip") - levels.take(starts[:-1], mode="clip")
        return np.where(np.diff(starts), ends + 1, 0)

    def _closing_rows(self, loss: int) -> float:
        errors = self.table.rows * loss / float(np.abs(self.table.chains.row_ticks).sum())
        return self.table.rows * (CLOSING_SHARE + CLOSING_ERRORS / math.sqrt(max(errors, 1)))
