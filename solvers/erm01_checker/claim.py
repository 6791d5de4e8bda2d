"""What a proof claims: a rule's risk, and a bound on the risk of its whole family."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from typing import BinaryIO, NamedTuple

import numpy as np

from . import Floats, ProofError, require
from .fields import Fields, OnProgress
from .linear.rules import Hyperplanes, Stumps
from .objectives import FLOOR, LEEWAY, RISK, Objective
from .rules import Rules
from .scorecard.rules import Cards
from .trees.rules import Trees

OPTIMAL_GAP = 1e-9
FAMILIES: dict[int, type[Rules]] = {
    0: Hyperplanes,
    1: Stumps,
    2: Trees,
    3: Cards,
}
OBJECTIVES = ["the least 0-1 risk", "the most F1", "a budget of {}", "a floor on recall of {}"]


class Verdict(NamedTuple):
    """No rule of the family in `rules` has a risk below `lower_bound`. The one in `rules` has that `risk`."""

    rules: Rules
    risk: float
    lower_bound: float
    optimal: bool


def check(
    file: BinaryIO,
    X: Floats,
    objective: Objective,
    on_progress: OnProgress | None = None,
    on_claim: Callable[[Rules, float], None] | None = None,
) -> Verdict:
    """X is finite, with a column at least. Raises `ProofError` unless the proof shows all that it states.

    `on_claim` sees the family and the stated bound before the steps are checked, which may take long.
    """
    fields = Fields(file, X.size, on_progress)
    with _naming_the_step(fields):
        rules = read_rules(fields, X, objective)
        stated_risk, stated_bound = fields.floats(2, any_size=True).tolist()
        claim = objective.claim(rules)
        require(
            abs(claim.risk - stated_risk) <= LEEWAY * claim.scale,
            f"its classifier has a risk of {claim.risk:.10g} here, not {stated_risk:.10g}; "
            "give the rows and the risk options that it was made for",
        )
    if on_claim:
        on_claim(rules, stated_bound)
    with _naming_the_step(fields):
        lower_bound = claim.bound(fields, stated_bound)
        fields.end()
    optimal = bool(claim.risk - lower_bound <= OPTIMAL_GAP * claim.scale)
    return Verdict(rules, claim.risk, float(lower_bound), optimal)


def read_rules(fields: Fields, X: Floats, objective: Objective) -> Rules:
    fields.start()
    fields.begin("the claim")
    columns = fields.whole(1, 1 << 40)
    require(columns == X.shape[1], f"it is for {columns} columns, and these rows have {X.shape[1]}")
    family, kind, share = fields.whole(0, 1 if fields.version < 3 else 1 << 40), RISK, 0.0
    require(family in FAMILIES, "it is for an unknown family")
    if fields.version >= 3:
        kind, (share,) = fields.whole(RISK, FLOOR), fields.floats(1, any_size=True).tolist()
    made_for, asked = OBJECTIVES[kind].format(share), OBJECTIVES[objective.kind].format(objective.share)
    require((kind, share) == (objective.kind, objective.share), f"it is for {made_for}, and not for {asked}")
    return FAMILIES[family](fields, X)


@contextmanager
def _naming_the_step(fields: Fields) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):  # an infinity or NaN fails every comparison that a bound rests on
            yield
    except (ProofError, BadGzipFile, EOFError, zlib.error) as error:
        why = error if isinstance(error, ProofError) else "the file is cut or altered, or not an erm01 proof"
        raise ProofError(f"The proof fails at {fields.step}: {why}.") from None
