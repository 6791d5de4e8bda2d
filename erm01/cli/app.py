"""The list of the commands, and how their errors are told."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Annotated

import typer

from .. import __version__
from ..batch.job import describe
from ..errors import PUWarning
from .console import ExitCode, complain, warn
from .flags.groups import with_option_groups

# Each is the function of that name, in the module of that name in commands/.
COMMANDS = (
    "solve",
    "trade-off",
    "verify",
    "predict",
    "sql",
    "evaluate",
    "compare",
    "sensitivity",
    "simulate",
    "rates",
    "export",
    "warmup",
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"erm01 {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find the classifier of provably least 0-1 risk from positive and unlabelled data."""


def app_with(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    for command in commands:
        name = command.replace("-", "_")
        app.command(command)(with_option_groups(resolve_name(f"{__package__}.commands.{name}:{name}")))
    return app


def _for_this_run() -> typer.Typer:
    """To load every command and build its flags takes longer than a small solve."""
    return app_with([command for command in COMMANDS if command in sys.argv[1:2]] or COMMANDS)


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
