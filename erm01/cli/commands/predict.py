"""`erm01 predict`."""

from typing import Annotated

import typer

from ...files.options import FileOptions
from ..flags.shared import Lenient, ModelFile, OneFile, OutputFormat
from ..render import Format, Table, print_rows


def predict(
    model: ModelFile,
    file: OneFile,
    *,
    output: OutputFormat = Format.CSV,
    id_column: Annotated[
        str | None,
        typer.Option("--id", metavar="COLUMN", help="Keep it beside the predictions. Default: an id column."),
    ] = None,
    drop_missing: Annotated[
        bool, typer.Option("--drop-missing", help="Skip rows that lack a feature.")
    ] = False,
    score: Annotated[
        bool, typer.Option("--score", help="Add each row's score, for ranking. It is above 0 for a positive.")
    ] = False,
    lenient: Lenient = False,
    file_options: FileOptions,
) -> None:
    """Classify a file's rows with a saved model. Columns are matched by name."""
    from ...files.models import load_model
    from ...files.predicting import predict_file

    columns = predict_file(load_model(model), file, file_options, id_column, drop_missing, score, lenient)
    print_rows(Table(list(columns), zip(*columns.values(), strict=True)), output)
