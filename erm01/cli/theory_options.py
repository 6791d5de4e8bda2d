"""The flags that `simulate` and `rates` share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated

import typer

from ..errors import InputError

distribution_flag = partial(typer.Option, rich_help_panel="Distribution")
labelling_flag = partial(typer.Option, rich_help_panel="Labelling")

DistributionName = Annotated[str, distribution_flag(metavar="NAME", help="massart, assouad or gaussians.")]
BayesFamily = Annotated[
    str, distribution_flag(metavar="linear|stump", help="The family that holds the Bayes classifier.")
]
Separation = Annotated[float | None, distribution_flag(help="Between the Gaussians' means. Default: 2.")]
LabellingName = Annotated[
    str,
    labelling_flag(metavar="NAME", help="constant, logistic (in a feature) or boundary (harder near it)."),
]
Steepness = Annotated[float, labelling_flag(help="How fast a propensity that varies rises from e_m.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same samples.")]


@contextmanager
def wrong_usage() -> Iterator[None]:
    """Where only flags are read, bad input is wrong usage."""
    try:
        yield
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
