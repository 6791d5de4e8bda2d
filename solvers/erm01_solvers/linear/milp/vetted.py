"""The back ends whose bounds are trusted. Any other still runs, and supplies only classifiers.

To vet one, find settings that close its gap, how it reports a finished search, and how far its bound can
then exceed the optimum. Add it here, and to `BACKENDS` in the conformance suite.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# Costs that are no whole numbers are scaled so that the incumbent's lies between this and twice this. The
# solvers prune within absolute tolerances of 1e-9 to 1e-6, and their sums at this scale round by 2e-9 a term.
# A tolerance of 1e-3 covers both many times over, and is at most 1.2e-10 of the incumbent's cost.
OBJECTIVE_RANGE, SCALED_TOLERANCE = 2.0**23, 1e-3
# Whole costs lose nothing by a larger one, since their bound is rounded up again.
WHOLE_TOLERANCE = 0.01


@dataclass(frozen=True)
class Vetting:
    settings: Callable[[float, int], dict[str, Any]]  # from the seconds and the threads
    finished: tuple[str, ...]  # the statuses after which its bound counts
    tolerance: float = SCALED_TOLERANCE  # taken off its bound
    cost_share: float = 0.0  # and so is this share of the summed costs


def _cp_sat(seconds: float, _: int) -> dict[str, Any]:
    return {
        "max_time_in_seconds": seconds,
        "num_workers": 1,  # more would let the clock choose among tied optima
        "linearization_level": 2,
        "catch_sigint_signal": False,
        "presolve_inclusion_work_limit": 0,  # this step gave a false optimum in google/or-tools#5293
    }


def _scip(*_: object) -> dict[str, Any]:
    return {
        "limits/gap": 0,
        "limits/absgap": 0,
        "numerics/feastol": 1e-9,
        "numerics/dualfeastol": 1e-9,
        "misc/catchctrlc": "FALSE",
        "separating/maxroundsroot": 3,
        "separating/maxrounds": 0,
        "presolving/maxrestarts": 0,
    }


def _cbc(seconds: float, threads: int) -> dict[str, Any]:
    options = ["increment 1e-6", "integerTolerance 1e-9", "dualTolerance 1e-9", "primalTolerance 1e-9"]
    # To CBC, 100 + n means n threads with a search that repeats.
    parallel = {"threads": 100 + min(threads, 99)} if threads > 1 else {}
    return {"timeLimit": seconds, "gapRel": 0, "gapAbs": 0, "options": options, **parallel}


def _highs(seconds: float, threads: int) -> dict[str, Any]:
    return {
        "timeLimit": seconds,
        "threads": threads,
        "gapRel": 0,
        "gapAbs": 0,
        "mip_feasibility_tolerance": 1e-9,
    }


# PuLP takes a `gapRel` of 0 for "not set" with these two, so their gaps go by their own names.
def _gurobi(seconds: float, threads: int) -> dict[str, Any]:
    tolerances = dict.fromkeys(("IntFeasTol", "FeasibilityTol", "OptimalityTol"), 1e-9)
    return {"timeLimit": seconds, "Threads": threads, "MIPGap": 0, "MIPGapAbs": 0, **tolerances}


def _copt(seconds: float, threads: int) -> dict[str, Any]:
    tolerances = dict.fromkeys(("IntTol", "FeasTol", "DualTol"), 1e-9)
    return {"timeLimit": seconds, "Threads": threads, "RelGap": 0, "AbsGap": 0, **tolerances}


# By OR-Tools' or PuLP's name. OR-Tools reports a bound of its own, which holds for an unfinished search too.
VETTED = {
    "cp-sat": Vetting(_cp_sat, ("OPTIMAL", "FEASIBLE"), tolerance=0.0),  # it works in integers
    "scip": Vetting(_scip, ("OPTIMAL", "FEASIBLE")),
    # With gaps of 0, "within gap tolerance" is a finished search.
    "PULP_CBC_CMD": Vetting(_cbc, ("Optimal", "GapLimit")),
    "COIN_CMD": Vetting(_cbc, ("Optimal", "GapLimit")),
    "HiGHS": Vetting(_highs, ("Optimal",)),
    "GUROBI": Vetting(_gurobi, ("Optimal",)),
    "COPT": Vetting(_copt, ("Optimal",)),
    # PuLP 3 calls GLPK's time-out optimal, so it gets no limit, and its process is stopped instead.
    # It always prunes at 1e-7 of the objective, and takes a variable within 1e-5 of a whole number for one.
    "GLPK_CMD": Vetting(lambda *_: {}, ("Optimal",), cost_share=2e-5),
}
