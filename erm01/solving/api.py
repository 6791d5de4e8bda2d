"""`solve` and `solve_costs`: from the caller's keywords to the pipeline."""

import time
from collections.abc import Callable, Mapping
from typing import Any, Literal

from ..disk.outputs import FilePath
from ..families.registry import family_named
from ..problem.checked import Problem
from ..problem.options import RiskOptions
from .estimating import allowance_to_estimate
from .options import SearchOptions
from .pipeline import solve_and_warn, solve_problem
from .result import Progress, Result


def solve(
    X: Any,
    s: Any,
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    miss_cost: float = 1,
    budget: float | None = None,
    min_recall: float | None = None,
    objective: str = "risk",
    pos_label: Any = None,
    encode: bool = False,
    missing: Any = None,
    family: str = "linear",
    max_features: int | str | None = None,
    include: Any = None,
    signs: Mapping[Any, int] | None = None,
    max_depth: int | str | None = None,
    max_points: int | None = None,
    bins: int | Literal["auto"] | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    work_limit: float | None = None,
    threads: int | None = None,
    checkpoint: FilePath | None = None,
    scheduler: str | None = None,
    proof: FilePath | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find the classifier of least unbiased 0-1 risk, and prove it.

    Args:
        X: The features, n rows by d columns: an array, nested lists or a data frame.
        s: 1 or True for a labelled positive; 0, -1 or False for an unlabelled row.
        propensity: The chance that a positive is labelled: a number, or one per row.
            It may be NaN or 0 on unlabelled rows, where it is not used. 1 is ordinary classification.
            "auto", "sar-em" or "elkan-noto" estimates it first, in at most half of the time limit.
        propensity_features: For "sar-em", the names or positions of the columns that it depends on.
        prior: The share of positives, in place of a propensity.
        sampling: "single", or "case-control" where the labelled rows were drawn apart from
            the unlabelled ones. The latter needs a prior, a budget or a recall floor.
        sample_weight: One per row. A weight of 2 equals the row given twice, and of 0 the row left out.
        miss_cost: What a missed positive costs, where a false alarm costs 1. The risk is the mean cost.
        budget: Find the rule of most recall that calls at most this share of the rows positive.
            It needs no propensity. The risk is then 1 - recall.
        min_recall: Find the rule that reaches this recall and calls the fewest rows positive.
            It needs no propensity. The risk is then the share of those rows.
        objective: "f1" finds the rule of most F1, and the risk is then 1 - F1.
        pos_label: The value of `s` on labelled rows, where it is none of the usual ones.
        encode: Give each category of a text column a feature, read dates and units, and fill and flag gaps.
            The classifier then scores raw rows, and its `feature_names` are the encoded features.
        missing: Codes for a gap: a list for all columns, or by column, as in `{"children": 99}`.
            `{"dose": []}` says that a value such as 999 is a measurement there.
        family: "linear" for a hyperplane, "stump" for a threshold on one column, "tree" or "scorecard".
        max_features: The most columns that a hyperplane or a scorecard may use; 5 for the latter by default.
            "auto" takes the fewest that held-out rows cannot tell from the best; see `result.size_choice`.
        include: Names or positions of columns that must be among those, and count towards them. A category
            brings a hyperplane all its values but the commonest, and a scorecard at least one. Name one
            alone as "city is Paris".
        signs: By a column's name or position: +1 holds its coefficient to at least 0, and -1 to at most 0.
            Name a category as "city is Paris"; its sign holds against the other values of its column.
            A sign on a column of numbers, or of yes and no, leaves its gaps free.
        max_depth: Of a tree: 1 to 4, and 2 by default. "auto" chooses it in the same way.
        max_points: The most points, for or against, of a scorecard's item; 5 by default.
        bins: Cut a scorecard's columns into yes/no items: "auto" chooses round cuts with the costs, and a
            number gives that many bins, at quantiles.
        solver: "auto"; "bnb" for branch and bound; "sweep" for stumps; or "milp", alone or with a back end,
            as in "milp:scip".
        time_limit: Seconds, or None. At the limit or Ctrl-C the best classifier so far is returned.
        work_limit: A limit on counted work, in units of about a second of one core. A run that it stops
            repeats exactly, given the same number of threads.
        threads: By default all cores, within a container's CPU quota.
        checkpoint: A file in which the search is saved, now and then and when it stops. The same call goes
            on from there, with limits of its own.
        scheduler: The address of a Dask scheduler, whose workers share the search.
        proof: A file for a proof of the bound, which `verify` checks.
        on_progress: Called now and then with a `Progress`.

    Raises:
        InputError: The data or an option cannot be used.
        ProofNotWrittenError: As on a full disk. Its `result` is that of the solve.
    """
    began = time.perf_counter()
    chosen = family_named(
        family,
        max_features=max_features,
        include=include,
        signs=signs,
        max_depth=max_depth,
        max_points=max_points,
        bins=bins,
    )
    search = SearchOptions(chosen, solver, time_limit, work_limit, threads, checkpoint, scheduler, proof)
    risk = RiskOptions(
        propensity,
        propensity_features,
        prior,
        sampling,
        sample_weight,
        miss_cost,
        pos_label,
        budget,
        min_recall,
        objective,
    )
    problem = Problem.checked(X, s, risk, encode, missing, allowance_to_estimate(time_limit, on_progress))
    # Checking millions of rows takes a while, which counts. An estimate brings its own count of seconds.
    return solve_and_warn(problem, search, on_progress, None if problem.estimate else began)


def solve_costs(
    X: Any,
    cost: Any,
    *,
    sample_weight: Any = None,
    encode: bool = False,
    missing: Any = None,
    family: str = "linear",
    max_features: int | str | None = None,
    include: Any = None,
    signs: Mapping[Any, int] | None = None,
    max_depth: int | str | None = None,
    max_points: int | None = None,
    bins: int | Literal["auto"] | None = None,
    solver: str = "auto",
    time_limit: float | None = 60,
    work_limit: float | None = None,
    threads: int | None = None,
    checkpoint: FilePath | None = None,
    scheduler: str | None = None,
    proof: FilePath | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find the classifier g of least `mean(cost * g)`, and prove it. That mean is the result's `risk`.

    `cost` has what calling each row positive costs, and is below 0 where that is a gain.
    The other arguments are those of `solve`.
    """
    began = time.perf_counter()
    chosen = family_named(
        family,
        max_features=max_features,
        include=include,
        signs=signs,
        max_depth=max_depth,
        max_points=max_points,
        bins=bins,
    )
    search = SearchOptions(chosen, solver, time_limit, work_limit, threads, checkpoint, scheduler, proof)
    return solve_problem(
        Problem.of_costs(X, cost, sample_weight, encode, missing), search, on_progress, began
    )
