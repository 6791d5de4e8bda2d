"""The list of the commands, and how their errors are told."""

import copy
import io
import os
import sys
import warnings
from collections.abc import Callable
from typing import Annotated

import typer

from .. import __version__
from ..batch.job import describe
from ..errors import PUWarning
from .commands import (
    compare,
    evaluate,
    export,
    predict,
    rates,
    sensitivity,
    simulate,
    solve,
    trade_off,
    verify,
)
from .console import ExitCode, complain, warn
from .flags.groups import with_option_groups

COMMANDS: dict[str, Callable[..., None]] = {
    "solve": solve.solve,
    "trade-off": trade_off.trade_off,
    "verify": verify.verify,
    "predict": predict.predict,
    "evaluate": evaluate.evaluate,
    "compare": compare.compare,
    "sensitivity": sensitivity.sensitivity,
    "simulate": simulate.simulate,
    "rates": rates.rates,
    "export": export.export,
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _name, _command in COMMANDS.items():
    app.command(_name)(with_option_groups(_command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"erm01 {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find the classifier of provably least 0-1 risk from positive and unlabelled data."""


def _for_this_run() -> typer.Typer:
    """typer builds the flags of every command that it has, which takes longer than a small solve."""
    named = [command for command in app.registered_commands if command.name in sys.argv[1:2]]
    narrowed = copy.copy(app)
    narrowed.registered_commands = named or app.registered_commands
    return narrowed


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A name that a terminal cannot show is no failure. Data for a file or a pipe must stay whole.
            is_data = stream is sys.stdout and not stream.isatty()
            stream.reconfigure(encoding="utf-8" if is_data else None, errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", PUWarning)
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            _for_this_run()(prog_name="erm01")
    except Exception as error:
        if os.environ.get("ERM01_TRACEBACK"):
            raise
        complain(describe(error))
        sys.exit(ExitCode.FAILED)
