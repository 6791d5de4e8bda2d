import pytest

import erm01_solvers.linear.driver
import erm01_solvers.linear.subsets.search  # noqa: F401
from erm01_solvers.compiling.jit import load_kernels
from erm01_solvers.linear.boxes import anytime, flats, lemma_pool, pool, search
from erm01_solvers.linear.boxes.explore import SETTINGS
from erm01_solvers.linear.geometry import separation
from erm01_solvers.search.control import Control

EVERYWHERE = [1 << 30] * 17
SHORT_TASKS = {(search, "FIRST_BUDGET"): 0, (search, "FULL_BUDGET"): 3000}
REGIMES = {
    "usual": {},
    "conflicts": {"conflict_rows": EVERYWHERE, "block_rows": 16},
    "halving": {"conflict_rows": [0] * 17, "leaf_rows": 8, "tile_halvings": 2, "lookahead_levels": 0},
    "short lookahead": {"conflict_rows": [0] * 17, "lookahead_levels": 2},
    "lemmas": {"lemma_rows": 0, "leaf_rows": 7, "conflict_rows": EVERYWHERE},
    "few slots": {"lemma_rows": 0, "lemma_slots": 2, (lemma_pool, "MOST_LEMMAS"): 3, **SHORT_TASKS},
    "shared lemmas": {"lemma_rows": 1, "leaf_rows": 8, **SHORT_TASKS},
    "nested flats": {"lemma_budget": -(1 << 40), (flats, "MEMORY"): 20, (separation, "WORKING_ROWS"): 8},
    "crowded pool": {"deepest": 3, (search, "LARGEST_POOL"): 2, (anytime, "HEAD_START"): 0, **SHORT_TASKS},
    "few listed rows": {"lemma_rows": 1, (pool, "LISTED_ROWS"): 0, (pool, "LISTED_COPIES"): 1, **SHORT_TASKS},
}


@pytest.fixture(autouse=True)
def _kernels():
    load_kernels(Control())


@pytest.fixture(params=REGIMES)
def regime(request, monkeypatch):
    """Lowers the thresholds that only large inputs would pass, so that small ones take those paths."""
    for name, value in REGIMES[request.param].items():
        monkeypatch.setitem(SETTINGS, name, value) if isinstance(name, str) else monkeypatch.setattr(
            *name, value
        )
