"""Work for batch tests, importable by worker processes."""

import os
import signal
import time
import warnings
from functools import partial
from pathlib import Path

from erm01 import InputError, PUWarning
from erm01.batch import Task


def square(number, *, threads):
    if number < 0:
        raise InputError("Negative.")
    if number % 2:
        warnings.warn(f"{number} is odd.", PUWarning, stacklevel=1)
    return {"status": "optimal", "square": number**2}


def squares(numbers):
    return [Task(f"task {number}", partial(square, number), {"number": number}) for number in numbers]


def whereabouts(*, threads):
    return {"pid": os.getpid(), "threads": threads, "blas": os.environ.get("OPENBLAS_NUM_THREADS")}


def content(source, *, threads):
    return {"text": source.data.decode()}


def die(*, threads):
    os.kill(os.getpid(), signal.SIGKILL)


def hang_once(marker, *, threads):
    """The first run leaves its process id in `marker` and waits to be killed."""
    if not os.path.exists(marker):
        Path(f"{marker}.draft").write_text(str(os.getpid()))
        os.replace(f"{marker}.draft", marker)
        time.sleep(300)
    return {"status": "optimal"}
