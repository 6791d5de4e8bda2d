"""`erm01 predict`."""

import json
import sys
from typing import Annotated, Any

import typer

from ..disk.writing import write_csv
from ..files.options import FileOptions
from .console import print_table
from .options import Format, ModelFile, OneFile, OutputFormat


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
    file_options: FileOptions,
) -> None:
    """Classify a file's rows with a saved model. Columns are matched by name."""
    from ..files.predicting import predict_file
    from ..model_file import load_model

    columns = predict_file(load_model(model), file, file_options, id_column, drop_missing, score)
    _print(columns, output)


def _print(columns: dict[str, list[Any]], output: Format) -> None:
    rows = zip(*columns.values(), strict=True)
    if output == Format.CSV:
        write_csv(sys.stdout, list(columns), rows)
    elif output == Format.JSON:
        sys.stdout.writelines(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    else:
        print_table(list(columns), ([str(cell) for cell in row] for row in rows))
