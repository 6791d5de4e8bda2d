"""A search of each kind, long enough to be cut up. As a script, it writes their samples in stored/."""

from functools import cache, partial
from pathlib import Path

import pytest

import erm01
from awkward import overlapping
from erm01.solving.checkpoint_file import VERSION
from erm01_solvers.search.control import WORK_PER_SECOND, Control

STORED = Path(__file__).parent / "stored" / f"checkpoints-{VERSION}"
SEARCHES = {
    "boxes": ((300, 6), {"signs": {0: -1, 1: 1}}),
    "subsets": ((110, 10), {"max_features": 4}),
    "tree": ((900, 10), {"family": "tree", "max_depth": 3}),
    "deep-tree": ((250, 4), {"family": "tree", "max_depth": 4}),
    "scorecard": ((250, 10), {"family": "scorecard", "max_features": 4}),
}
solve = partial(erm01.solve, propensity=1, time_limit=None)


@cache
def unbroken(name):
    """The result, and the work that it took."""
    shape, options = SEARCHES[name]
    spent, check_work = [], Control.check_work
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Control, "check_work", lambda self, work: spent.append(work) or check_work(self, work))
        return solve(*overlapping(*shape), threads=1, **options), spent[-1] / WORK_PER_SECOND


if __name__ == "__main__":
    STORED.mkdir(exist_ok=True)
    for name, (shape, options) in SEARCHES.items():
        (path := STORED / f"{name}.checkpoint").unlink(missing_ok=True)
        solve(*overlapping(*shape), threads=1, work_limit=0.8 * unbroken(name)[1], checkpoint=path, **options)
