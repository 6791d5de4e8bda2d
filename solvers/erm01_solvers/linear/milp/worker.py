"""Back ends run in a child process.

There they can always be stopped on time, cannot write to the caller's stdout, and cannot clash with
libraries that the caller has loaded. Requests and answers are pickled over the child's own pipes.
"""

import atexit
import errno
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, Any

from ...search.control import Control, starting_threads
from ...solution import SolverUnavailableError

_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"
# Native code aborts where an allocation fails, and the system kills the process that takes the most.
_OUT_OF_MEMORY_SIGNALS = (signal.SIGABRT, 9)  # Windows has no name for SIGKILL
_idle: dict[tuple[int, str, int], list["Worker"]] = {}


class Worker:
    def __init__(self, adapter: str) -> None:
        self.adapter, self.folder = adapter, tempfile.mkdtemp(prefix="erm01-")
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, adapter, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ
            | {"PATH": os.pathsep.join(map(os.path.abspath, os.get_exec_path()))}
            | dict.fromkeys(("TMPDIR", "TMP", "TEMP", "ERM01_WORKER_FOLDER"), self.folder),
            cwd=self.folder,
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        self.replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        with starting_threads():
            threading.Thread(target=_relay, args=(self.process.stdout, self.replies), daemon=True).start()

    def call(self, function: str, argument: Any, control: Control) -> Any:
        assert self.process.stdin
        with suppress(OSError):  # a dead child shows as the end of its replies
            pickle.dump((function, argument), self.process.stdin)
            self.process.stdin.flush()
        while True:
            with suppress(queue.Empty):
                reply = self.replies.get(timeout=0.05)
                break
            control.check()
        if reply is EOFError:
            if -self.process.wait() in _OUT_OF_MEMORY_SIGNALS:
                raise MemoryError("The MILP back end's process ran out of memory.")
            raise SolverUnavailableError("The MILP back end's process died.")
        if isinstance(reply, SolverUnavailableError | MemoryError):
            raise reply
        return reply

    def stop(self) -> None:
        with suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL) if hasattr(os, "killpg") else self.process.kill()
        self.process.wait()
        with suppress(OSError):
            assert self.process.stdin
            self.process.stdin.close()
        shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def borrowed(adapter: str, threads: int = 1) -> Iterator[Worker]:
    """A worker is kept for the next solve, unless it was left in the middle of a request.

    Each serves one number of threads, since HiGHS fixes that at its first solve.
    """
    idle = _idle.setdefault((os.getpid(), adapter, threads), [])
    try:
        while (worker := idle.pop()).process.poll() is not None:
            worker.stop()
    except IndexError:
        worker = _started(adapter)
    try:
        yield worker
    except BaseException:
        worker.stop()
        raise
    idle.append(worker)


def _started(adapter: str) -> Worker:
    try:
        return Worker(adapter)
    except OSError as error:
        if error.errno in (errno.ENOMEM, errno.EAGAIN):
            raise MemoryError(error.strerror) from None
        raise


@atexit.register
def _stop_idle_workers() -> None:
    for (owner, *_), idle in _idle.items():
        while idle and owner == os.getpid():
            idle.pop().stop()


def _relay(stream: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    try:
        with stream:
            while True:
                messages.put(pickle.load(stream))
    except MemoryError as error:
        messages.put(error)
    except (EOFError, OSError, pickle.UnpicklingError):
        messages.put(EOFError)


def serve(adapter: str) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while isinstance(request := requests.get(), tuple):
        function, argument = request
        try:
            reply = getattr(import_module(f"{__package__}.{adapter}_adapter"), function)(argument)
        except SolverUnavailableError as error:
            reply = error
        except MemoryError:
            reply = MemoryError()
        except ImportError as error:
            reply = SolverUnavailableError(
                f"{adapter} does not load ({error}). Run: pip install -U {adapter}"
            )
        except Exception as error:
            reply = SolverUnavailableError(f"The MILP back end failed: {error.__context__ or error!r}")
        pickle.dump(reply, replies)
        replies.flush()


def _listen(requests: "queue.SimpleQueue[Any]") -> None:
    """When the parent is gone, however it went, take any running solver along."""
    _relay(sys.stdin.buffer, requests)
    shutil.rmtree(os.environ["ERM01_WORKER_FOLDER"], ignore_errors=True)
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    os._exit(0)
