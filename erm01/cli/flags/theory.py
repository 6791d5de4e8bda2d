"""The flags that `simulate` and `rates` share."""

from functools import partial
from typing import Annotated

import typer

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
