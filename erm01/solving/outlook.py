"""What a running solve tells of its prospects: the time to a proof, and a warning where that is far off."""

from dataclasses import replace
from math import inf

from erm01_solvers.search.control import WORK_PER_SECOND, Control

from ..families.family import Family
from ..problem.checked import Problem
from ..wording import duration, option
from .result import Progress, Status

FAR = 5  # times the limit; a forecast is often out by a factor of 3 or 4
FAR_WITH_NO_LIMIT = 3600  # seconds
STEADY_SECONDS = 1.5  # for which the forecast must stay that far off


class Outlook:
    def __init__(self, problem: Problem, family: Family, control: Control) -> None:
        self._problem, self._family, self._control = problem, family, control
        self._far_since = inf
        self._advice: str | None = None
        control.forecast.is_watched = True

    def added_to(self, progress: Progress) -> Progress:
        control, left = self._control, self._control.forecast.seconds_left
        if progress.compiling or left is None:
            return progress
        limit = _seconds_allowed(control)
        if progress.seconds + left <= (FAR * limit if limit < inf else FAR_WITH_NO_LIMIT):
            self._far_since = inf
            # One search of several says little of the whole, unless it alone takes too long.
            return progress if control.forecast.is_partial else replace(progress, seconds_left=left)
        self._far_since = min(self._far_since, progress.seconds)
        if progress.seconds < self._far_since + STEADY_SECONDS:
            return replace(progress, seconds_left=left)
        if self._advice is None:
            self._advice = _size_advice(self._problem, self._family, control, left)
        return replace(progress, seconds_left=left, warning=_warning(left, limit, self._advice))


def size_after_stop(problem: Problem, family: Family, control: Control, status: Status) -> str:
    """A run that a work limit stops must repeat, so there the forecast has no say."""
    if status not in (Status.TIME_LIMIT, Status.WORK_LIMIT):
        return ""
    left = control.forecast.seconds_left if status == Status.TIME_LIMIT else None
    return _size_advice(problem, family, control, left)


def _size_advice(problem: Problem, family: Family, control: Control, seconds_left: float | None) -> str:
    """A sentence on a smaller size whose proof would likely end within the limits, if there is one."""
    limit = _seconds_allowed(control)
    limit = limit if limit < inf else FAR_WITH_NO_LIMIT / FAR
    excess = None if seconds_left is None or not limit else (control.elapsed + seconds_left) / limit
    size = family.size_within(problem, limit * control.threads, excess)
    return f"With {option(family.size_option, size)}, a proof is likely." if size else ""


def _seconds_allowed(control: Control) -> float:
    threads = control.cluster.threads if control.cluster else control.threads
    return control.allowed_work / WORK_PER_SECOND / threads


def _warning(left: float, limit: float, advice: str) -> str:
    far = "No proof is in sight" if left == inf else f"A proof may take {duration(left)} or more"
    beyond = ", far beyond the limit" * (limit < inf and left < inf)
    ending = "The limit, or Ctrl-C," if limit < inf else "Ctrl-C"
    return " ".join(filter(None, (f"{far}{beyond}.", advice, f"{ending} gives the best rule so far.")))
