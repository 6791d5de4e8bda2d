"""Go on from a checkpoint, and keep it up to date."""

import json
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from erm01_solvers.runtime.control import Control
from erm01_solvers.runtime.journal import Journal, digest
from erm01_solvers.solution import Solution

from ..classifiers import Classifier
from ..errors import InputError, warn
from ..families.fields import Fields
from ..families.search_options import SearchOptions, SpareCheckpoint
from ..families.table import family_named
from ..problem import Problem
from .checkpoint_file import Contents, read_checkpoint, write_checkpoint

Found = tuple[Classifier, Solution[Any]]

# The pause between saves is a share of the run so far, within these seconds; longer where saving is slow.
PAUSE_SHARE, SHORTEST_PAUSE, LONGEST_PAUSE = 0.1, 1.0, 30.0
PAUSE_PER_SAVING_SECOND = 30


def with_checkpoint(
    run: Callable[[], Found],
    problem: Problem,
    search: SearchOptions,
    control: Control,
    is_proved: Callable[[Classifier, Solution[Any]], bool],
) -> Found:
    """Nothing is saved after an exception, which may have struck in the middle of a step."""
    assert search.checkpoint is not None
    family, is_spare = family_named(search.family), isinstance(search.checkpoint, SpareCheckpoint)
    path, fresh = Path(search.checkpoint), Contents(_problem_digest(problem), _plain_options(search))
    try:
        with control.off_the_clock():
            contents = read_checkpoint(path, fresh) or fresh
    except InputError as error:
        if not is_spare:
            raise
        warn(f"{error} This search starts afresh, and keeps none.")
        return run()
    earlier = None
    if result := contents.result:
        classifier = family.from_fields(Fields(result["classifier"]), problem.X.shape[1], problem.names)
        earlier = classifier, Solution(classifier, result["bound"], result["solver"])
        if is_proved(*earlier):
            return earlier
    journal = control.journal = _Saver(path, contents)
    with _stopping_at_sigterm(control, journal):
        classifier, solution = run()
        if earlier:  # this run may have ended before it took up the search
            classifier = min(classifier, earlier[0], key=problem.risk_of)
            solution = replace(solution, bound=max(solution.bound, earlier[1].bound))
        proved = is_proved(classifier, solution)
        if not (proved and is_spare):
            fields = family.to_fields(classifier)
            result = {"classifier": fields, "bound": float(solution.bound), "solver": solution.solver}
            journal.save(replace(contents, result=result, search=None if proved else journal.state()))
    return classifier, solution


class _Saver(Journal):
    def __init__(self, path: Path, contents: Contents) -> None:
        super().__init__(contents.search)
        self._path, self._contents, self._warned = path, contents, False
        self.began: float | None = None  # at the search's first step
        self._pause = SHORTEST_PAUSE

    def offer(self) -> None:
        now = time.perf_counter()
        if self.began is None:
            self.began = self._saved = now
        if now >= self._saved + self._pause:
            self.save(replace(self._contents, search=self.state()))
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
def _stopping_at_sigterm(control: Control, journal: _Saver) -> Iterator[None]:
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
            signal.raise_signal(signal.SIGTERM)


def _problem_digest(problem: Problem) -> str:
    terms, names = problem.terms, json.dumps(problem.names)
    return digest(problem.X, terms.cost, terms.marginal, terms.positive, np.asarray(terms.weight), names)


def _plain_options(search: SearchOptions) -> dict[str, Any]:
    """Those that decide what is searched, as JSON holds them. Limits, threads and the cluster do not."""
    options = {"family": search.family, "solver": search.solver}
    return options | {name: _plain(value) for name, value in search.family_options.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):  # a column's position is told from a name that is a number
        return {key if isinstance(key, str) else f"#{int(key)}": _plain(own) for key, own in value.items()}
    return value.item() if isinstance(value, np.generic) else value
