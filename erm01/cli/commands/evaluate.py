"""`erm01 evaluate`."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...disk.outputs import write_figure
from ...disk.source import read_source
from ...files.naming import naming_file
from ...files.options import ReadOptions
from ...files.records import Record, record_of
from ...problem.options import RiskOptions
from ..flags.checks import check_paths
from ..flags.groups import Without
from ..flags.shared import OBJECTIVE_FLAGS, Lenient, ModelFile, OneFile, OutputFormat
from ..live_line import estimating_aloud
from ..render import Format
from ..reports.evaluate import EVALUATION

if TYPE_CHECKING:
    from erm01_solvers.arrays import Floats

    from ...families.classifier import Classifier
    from ...studies.evaluation import Sample


def evaluate(
    model: ModelFile,
    file: OneFile,
    *,
    output: OutputFormat = Format.TABLE,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Draw one page with the rule and its gains, as .png, .svg or .pdf."
        ),
    ] = None,
    lenient: Lenient = False,
    reading: Annotated[ReadOptions, Without("features", "exclude", "one_hot", "encode")],
    risk: Annotated[RiskOptions, Without(*OBJECTIVE_FLAGS)],
) -> None:
    """Estimate a saved model's recall, workload, lift, precision, F1 and risk on a file's PU rows.

    Each has a 95% interval. With no propensity or prior, the last three have only a range.
    """
    check_paths([file], [str(model), *reading.other_files], plot=plot)
    record, rows = _evaluation(model, file, reading, risk, lenient)
    if plot:  # first, since a closed pipe ends the command
        _draw(plot, *rows, f"The rule in {model.name}, tried on {Path(file).name}")
    EVALUATION.render({"instance": file} | record, output)


def _draw(path: Path, classifier: "Classifier", X: "Floats", sample: "Sample", title: str) -> None:
    """Text stays text, so that it can be searched and copied."""
    from matplotlib import rc_context

    from ...studies.page.page import evaluation_page

    with rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # the page warns once for them all
        write_figure(path, evaluation_page(classifier, X, sample, title, path.suffix.lower() != ".svg"))


def _evaluation(
    model: Path, file: str, reading: ReadOptions, risk: RiskOptions, lenient: bool
) -> tuple[Record, tuple["Classifier", "Floats", "Sample"]]:
    from ...columns.familiarity import notice
    from ...families.classifier import with_encoding
    from ...files.instance import problem_of
    from ...files.models import load_model
    from ...files.reading import Training, load_instance
    from ...problem.scorer import called_positive, features_for, names_of
    from ...studies.evaluation import Sample, evaluated, with_stand_in

    classifier = with_encoding(load_model(model))
    assert classifier.encoding
    training = Training(classifier.encoding, classifier.label, lenient)
    with naming_file(file):
        instance = load_instance(read_source(file), reading, risk, training)
        if is_stand_in := instance.propensity is None and risk.prior is None:
            risk = with_stand_in(risk)
            instance = replace(instance, propensity=risk.propensity)
        with estimating_aloud(risk) as allowance:
            problem = problem_of(instance, risk, allowance)
        notice(
            instance.named_X,
            [names_of(classifier)[j] for j in classifier.used_features],
            lenient,
            every_gap=True,
        )
        kept = problem.given.kept
        X = features_for(replace(classifier, encoding=None), instance.named_X)[kept]
        truth = None if instance.truth is None else instance.truth[kept]
        sample = Sample(problem.terms, problem.estimate, is_stand_in)
        metrics = evaluated(sample, called_positive(classifier, X), truth)
    assumed = {"implied_prior": None, "assumes_constant_propensity": True} if is_stand_in else {}
    record = record_of(instance, problem, rule=classifier.rule(instance.named_X), metrics=metrics, **assumed)
    return record, (classifier, X, sample)
