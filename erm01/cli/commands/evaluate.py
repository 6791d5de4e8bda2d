"""`erm01 evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from ...disk.source import read_source
from ...files.naming import naming_file
from ...files.options import ReadOptions
from ...files.records import Record, record_of
from ...problem.options import RiskOptions
from ..batches import estimating_aloud
from ..flags.groups import Without
from ..flags.shared import OBJECTIVE_FLAGS, Lenient, ModelFile, OneFile, OutputFormat
from ..render import Format
from ..reports.evaluate import EVALUATION


def evaluate(
    model: ModelFile,
    file: OneFile,
    *,
    output: OutputFormat = Format.TABLE,
    lenient: Lenient = False,
    reading: Annotated[ReadOptions, Without("features", "exclude", "one_hot", "encode")],
    risk: Annotated[RiskOptions, Without(*OBJECTIVE_FLAGS)],
) -> None:
    """Estimate a saved model's recall, workload, lift, precision, F1 and risk on a file's PU rows.

    Each has a 95% interval. With no propensity or prior, the last three have only a range.
    """
    EVALUATION.render({"instance": file} | _record(model, file, reading, risk, lenient), output)


def _record(model: Path, file: str, reading: ReadOptions, risk: RiskOptions, lenient: bool) -> Record:
    from ...columns.familiarity import notice
    from ...families.classifier import with_encoding
    from ...files.instance import problem_of
    from ...files.models import load_model
    from ...files.reading import Training, load_instance
    from ...problem.scorer import names_of
    from ...studies.evaluation import evaluated, with_stand_in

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
        called = replace(classifier, encoding=None).predict(instance.named_X)[kept] == 1
        truth = None if instance.truth is None else instance.truth[kept]
        metrics = evaluated(problem.terms, called, truth, problem.estimate, is_stand_in)
    assumed = {"implied_prior": None, "assumes_constant_propensity": True} if is_stand_in else {}
    return record_of(instance, problem, rule=classifier.rule(instance.named_X), metrics=metrics, **assumed)
