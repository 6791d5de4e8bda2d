"""Ask a back end, and believe only what survives its tolerances and a check."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, lcm

import numpy as np

from ..arrays import Floats
from ..runtime.control import Control, Stopped
from .model import Model, Reply, Request
from .worker import borrowed

DEFAULT = "cp-sat"
ON_ORTOOLS = ("glop", "scip", "cp-sat")
GRACE = 0.4  # seconds in which a back end may report after the time limit
FLOAT_RANGE = 2.0**23  # what the objective is scaled to, so that absolute tolerances are tiny beside it
FLOAT_TOLERANCE = 1e-3  # taken off each bound at that scale
LARGEST_WHOLE_COST = 100_000


@dataclass(frozen=True)
class Backend:
    solver: str

    @classmethod
    def named(cls, name: str) -> "Backend":
        return cls(name.partition(":")[2].lower() or DEFAULT)

    @property
    def name(self) -> str:
        return f"milp:{self.solver}"

    def check(self, control: Control) -> None:
        if self.solver not in ON_ORTOOLS[1:]:
            with borrowed("pulp") as worker:
                worker.call("check", self.solver, control)

    def solve(self, model: Model, size: float, control: Control, hint: Floats | None = None) -> Reply:
        """A feasible binary solution, if one was found, and a valid bound. `size` bounds |optimum|."""
        step = common_step(model.cost)
        if step:
            scale, cost, tolerance = 1 / step, np.round(model.cost / step), 0.01
        elif self.solver == "cp-sat":  # rounding down keeps its bound valid
            scale = 2.0 ** (52 - np.frexp(np.abs(model.cost).sum())[1])
            cost, tolerance = np.floor(model.cost * scale), 0.0
        else:
            scale = FLOAT_RANGE / size
            cost, tolerance = model.cost * scale, FLOAT_TOLERANCE
        reply = _ask(self.solver, model.with_cost(cost), control, hint)
        if reply.values is None:
            return Reply()
        values = np.round(reply.values)
        if (model.activity(values) < model.at_least).any() or (
            (values < model.lower) | (values > model.upper)
        ).any():
            return Reply()
        known = min(float(cost @ x) for x in (values, hint) if x is not None)
        if not -np.inf < reply.bound <= known + max(tolerance, 1.0):  # none, or refuted by a solution
            return Reply(values)
        bound = min(reply.bound, known) - tolerance
        return Reply(values, (ceil(bound) - 1e-12 * abs(bound) if step else bound) / scale)


def relax(model: Model, control: Control) -> Reply:
    """The linear relaxation's solution and duals. Callers derive their own bound from the duals."""
    scale = 1 / model.cost.max()
    reply = _ask("glop", model.with_cost(model.cost * scale), control, None)
    return reply if reply.duals is None else Reply(reply.values, duals=reply.duals / scale)


def common_step(cost: Floats) -> float:
    """A step of which every cost is a small whole multiple, to 1e-13 of itself; or 0."""
    sizes = np.unique(np.abs(cost[cost != 0]))
    if not len(sizes) or sizes[-1] > LARGEST_WHOLE_COST * sizes[0]:
        return 0.0 if len(sizes) else 1.0
    parts = lcm(*(Fraction(ratio).limit_denominator(100).denominator for ratio in sizes[:20] / sizes[0]))
    if parts * sizes[-1] > LARGEST_WHOLE_COST * sizes[0]:
        return 0.0
    multiples = sizes / sizes[0] * parts
    return (
        float(sizes[0] / parts)
        if (np.abs(multiples - np.round(multiples)) <= 1e-13 * multiples).all()
        else 0.0
    )


def _ask(solver: str, model: Model, control: Control, hint: Floats | None) -> Reply:
    control.check()
    with borrowed("ortools" if solver in ON_ORTOOLS else "pulp") as worker:
        request = Request(model, solver, min(max(control.remaining, 0) + 0.05, 1e8), hint)
        try:
            reply: Reply = worker.call("run", request, control.extended(GRACE))
        except Stopped:
            control.check()  # records why
            raise
    return reply
