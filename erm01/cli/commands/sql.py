"""`erm01 sql`."""

import sys
from typing import Annotated

import typer

from ...checks import check_choice
from ...sql.dialects import DEFAULT_DIALECT, DIALECTS
from ..flags.checks import wrong_usage
from ..flags.shared import ModelFile
from ..render import print_blocks


def sql(
    model: ModelFile,
    *,
    dialect: Annotated[str, typer.Option(metavar="NAME", help=f"{', '.join(DIALECTS)}.")] = DEFAULT_DIALECT,
) -> None:
    """Print a saved model as one SQL expression, which gives 0 or 1 on the raw columns."""
    from ...files.models import load_model
    from ...sql.expression import to_sql

    with wrong_usage():
        check_choice("dialect", dialect, DIALECTS)
    expression = to_sql(load_model(model), dialect)
    if sys.stdout.isatty():
        print_blocks(expression.split("\n"))
    else:  # a name must reach the database as it is, control codes and all
        print(expression)
