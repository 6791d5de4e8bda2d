"""`erm01 warmup`."""

from math import inf
from typing import Annotated

import typer

from ...solving.cores import available_cores
from ..live_line import LiveLine


def warmup(
    threads: Annotated[
        int | None, typer.Option(min=1, help="The cores to compile on.", show_default="all")
    ] = None,
) -> None:
    """Compile all the solvers now, so that no later solve waits. Use it in an image, or before a batch."""
    from erm01_solvers.search.control import Control
    from erm01_solvers.warmup import warm_up

    from ...solving.result import Progress

    line = LiveLine(1)

    def show(done: float) -> None:
        line.show(Progress(risk=inf, lower_bound=-inf, seconds=0, compiling=True, compiled=done))

    with line:
        kernels = warm_up(Control(threads=threads or available_cores(), on_compile=show))
    print(f"All {kernels} kernels are compiled.")
