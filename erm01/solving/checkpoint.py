"""Go on from a checkpoint, and keep it up to date."""

import json
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from erm01_solvers.search.control import Control
from erm01_solvers.search.journal import Journal, digest
from erm01_solvers.solution import Solution

from ..errors import InputError, warn
from ..families.family import Family, Found
from ..families.registry import family_named
from ..families.signs import SignedFamily, implies_signs
from ..problem.checked import Problem
from ..wording import option
from .checkpoint_file import CURE, Best, Contents, locked, read_checkpoint, write_checkpoint
from .options import AutoCheckpoint, SearchOptions

# The pause between saves is a share of the run so far, within these seconds; longer where saving is slow.
PAUSE_SHARE, SHORTEST_PAUSE, LONGEST_PAUSE = 0.1, 1.0, 30.0
PAUSE_PER_SAVING_SECOND = 30


def with_checkpoint(
    run: Callable[[], Found],
    problem: Problem,
    search: SearchOptions,
    control: Control,
    is_proved: Callable[[Found], bool],
) -> Found:
    """Nothing is saved after an exception, which may have struck in the middle of a step."""
    with journal_in_checkpoint(problem, search, control) as journal:
        if journal is None:
            return run()
        earlier = journal.contents.result and _found(journal.contents.result, problem, search.family)
        if earlier and is_proved(earlier):
            return earlier
        found = run()
        if earlier:  # this run may have ended before it took up the search
            solution = replace(found.solution, bound=max(found.solution.bound, earlier.solution.bound))
            found = Found(min(found.classifier, earlier.classifier, key=problem.risk_of), solution)
        proved, (classifier, solution) = is_proved(found), found
        if not (proved and isinstance(search.checkpoint, AutoCheckpoint)):
            best = Best(classifier.to_document(), float(solution.bound), solution.solver)
            journal.save(replace(journal.contents, result=best, search=None if proved else journal.state()))
        return found


@contextmanager
def journal_in_checkpoint(
    problem: Problem, search: SearchOptions, control: Control, purpose: str | None = None
) -> Iterator["Saver | None"]:
    """Gives the control a journal that is saved now and then. None where there is no checkpoint to use.

    `purpose` sets the checkpoint of another study apart from that of a solve.
    """
    if search.checkpoint is None:
        yield None
        return
    path, options = Path(search.checkpoint), _plain_options(search.family, search.solver)
    fresh = Contents(_problem_digest(problem, search.family, purpose), options)
    with ExitStack() as held:
        try:
            with control.off_the_clock():
                held.enter_context(locked(path))
                contents = read_checkpoint(path) or fresh
                if contents.problem_sha256 != fresh.problem_sha256:
                    from ..files.migrations.checkpoints import upgraded

                    contents = upgraded(contents, fresh, problem, search.family)
                _require_same_search(path, contents, fresh)
            journal = control.journal = Saver(path, contents)
        except InputError as error:
            if not isinstance(search.checkpoint, AutoCheckpoint):
                raise
            warn(f"{error} This search starts afresh, and keeps none.")
            journal = None
        with _stopping_at_sigterm(control, journal, held) if journal else nullcontext():
            yield journal


def _found(best: Best, problem: Problem, family: Family) -> Found:
    classifier = family.classifier.from_document(best.classifier, problem.X.shape[1], problem.names)
    return Found(classifier, Solution(classifier, best.bound, best.solver))


def _require_same_search(path: Path, kept: Contents, wanted: Contents) -> None:
    own = {name: value for name, value in kept.options.items() if name not in ("family", "solver")}
    options = _plain_options(family_named(kept.options["family"], **own), kept.options["solver"])
    for name in sorted(wanted.options | options):
        if (earlier := options.get(name)) != wanted.options.get(name):
            how = f"without {option(name)}" if earlier is None else f"with {option(name, earlier)}"
            raise InputError(f"The checkpoint {path} is of a search with other options, {how}. {CURE}")
    if kept.problem_sha256 != wanted.problem_sha256:
        raise InputError(f"The checkpoint {path} is of other data, or of other options for the risk. {CURE}")


class Saver(Journal):
    def __init__(self, path: Path, contents: Contents) -> None:
        super().__init__(contents.search)
        self._path, self.contents, self._warned = path, contents, False
        self.began: float | None = None  # at the search's first step
        self._pause = SHORTEST_PAUSE

    def offer(self) -> None:
        now = time.perf_counter()
        if self.began is None:
            self.began = self._saved = now
        if now >= self._saved + self._pause:
            self.save(replace(self.contents, search=self.state()))
            self._saved, usual = time.perf_counter(), min(PAUSE_SHARE * (now - self.began), LONGEST_PAUSE)
            self._pause = max(SHORTEST_PAUSE, usual, PAUSE_PER_SAVING_SECOND * (self._saved - now))

    def save(self, contents: Contents) -> None:
        try:
            write_checkpoint(self._path, contents)
        except OSError as error:
            if not self._warned:
                warn(f"The checkpoint {self._path} was not saved: {error.strerror}. Any earlier one is kept.")
            self._warned = True


@contextmanager
def _stopping_at_sigterm(control: Control, journal: Saver, held: ExitStack) -> Iterator[None]:
    """SIGTERM still ends the process, but after the save. A handler of the caller's is left alone."""
    if threading.current_thread() is not threading.main_thread() or (
        signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
    ):
        yield
        return
    received = []

    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if journal.began is None:  # nothing to save, and it may be compiling for a minute
            signal.raise_signal(signal.SIGTERM)
        control.interrupted = True
        received.append(True)

    signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if received:
            held.close()
            signal.raise_signal(signal.SIGTERM)


def problem_parts(problem: Problem) -> list[Any]:
    """The rows and their costs."""
    terms, names = problem.terms, json.dumps(problem.names)
    return [problem.X, terms.cost, terms.marginal, terms.positive, np.asarray(terms.weight), names]


def _problem_digest(problem: Problem, family: Family, purpose: str | None) -> str:
    parts = [
        *problem_parts(problem),
        *problem.terms.options.objective_options.items(),
        *filter(None, [purpose]),
    ]
    # The options do not show the signs that a category passes on to the other values of its column.
    if isinstance(family, SignedFamily) and implies_signs(
        problem.features, problem.encoding, family.signs, problem.X
    ):
        parts.append(family.feature_signs(problem))
    if family.has_fine_data(problem):
        parts.append("changed columns")
    return digest(*parts)


def _plain_options(family: Family, solver: str) -> dict[str, Any]:
    """Those that decide what is searched, as JSON holds them. Limits, threads and the cluster do not."""
    return {"family": family.name, "solver": solver} | _plain(family.options)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):  # a column's position is told from a name that is a number
        return {key if isinstance(key, str) else f"#{int(key)}": _plain(own) for key, own in value.items()}
    return list(value) if isinstance(value, tuple) else value
