"""`erm01 predict`."""

from typing import Annotated

import typer

from ...files.naming import naming_file
from ...files.options import FileOptions
from ..flags.checks import wrong_usage
from ..flags.shared import Lenient, ModelFile, OneFile, OutputFormat
from ..flags.typed import typed_count_or_share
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
    chance: Annotated[
        bool, typer.Option("--chance", help="Add each row's chance of being positive, or else its lift.")
    ] = False,
    top: Annotated[
        str | None,
        typer.Option(metavar="N|SHARE", help="List only the rows of highest score, such as 200 or 5%."),
    ] = None,
    lenient: Lenient = False,
    file_options: FileOptions,
) -> None:
    """Classify a file's rows with a saved model. Columns are matched by name."""
    from ...files.models import load_model
    from ...files.predicting import Wanted, predict_file

    with wrong_usage():
        wanted = Wanted(score, chance, None if top is None else typed_count_or_share("top", top))
    classifier = load_model(model)
    if chance:
        with naming_file(str(model)):
            classifier.require_chances()
    columns = predict_file(classifier, file, file_options, id_column, drop_missing, wanted, lenient)
    print_rows(Table(list(columns), zip(*columns.values(), strict=True)), output)
