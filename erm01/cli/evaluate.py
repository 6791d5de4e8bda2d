"""`erm01 evaluate`."""

import json
import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from ..batch import Record
from ..disk.writing import write_csv
from ..files.options import ReadOptions
from ..options import RiskOptions
from ..wording import printable
from .console import print_table
from .estimation import estimate_record, implied_prior, implied_prior_remarks
from .groups import Without
from .miss_cost import miss_cost_fields, miss_cost_remarks
from .options import Format, ModelFile, OneFile, OutputFormat, check_sampling

FIGURES = ("estimate", "low", "high", "true")


def evaluate(
    model: ModelFile,
    file: OneFile,
    *,
    output: OutputFormat = Format.TABLE,
    reading: Annotated[ReadOptions, Without("features", "exclude", "one_hot", "encode")],
    risk: RiskOptions,
) -> None:
    """Estimate a saved model's risk, recall, precision and F1 on a file's PU rows, with 95% intervals."""
    check_sampling(risk)
    record = _record(model, file, reading, risk)
    if output == Format.JSON:
        print(json.dumps(record))
    elif output == Format.CSV:
        rows = ([name, *map(figures.get, FIGURES)] for name, figures in record["metrics"].items())
        write_csv(sys.stdout, ("metric", *FIGURES), rows)
    else:
        _print_report(record)


def _record(model: Path, file: str, reading: ReadOptions, risk: RiskOptions) -> Record:
    from ..disk.source import read_source
    from ..files.instance import problem_of
    from ..files.naming import naming_file
    from ..files.reading import load_instance
    from ..model_file import load_model
    from ..one_hot import with_encoding
    from ..studies.evaluation import evaluated

    classifier = with_encoding(load_model(model))
    assert classifier.encoding
    missing = (*classifier.encoding.missing.codes, *reading.file.missing)
    reading = replace(reading, encode=True, file=replace(reading.file, missing=missing))
    with naming_file(file):
        instance = load_instance(read_source(file), reading, risk, like=classifier.encoding)
        problem = problem_of(instance, risk)
        kept = problem.given.kept
        called = replace(classifier, encoding=None).predict(instance.named_X)[kept] == 1
        truth = None if instance.truth is None else instance.truth[kept]
        metrics = evaluated(problem.terms, called, truth, problem.estimate)
    return {
        "instance": file,
        "n": len(called),
        "labelled": int(problem.terms.labelled.sum()),
        "columns": instance.columns,
        **miss_cost_fields(risk),
        "implied_prior": implied_prior(problem.terms),
        "estimated_propensity": estimate_record(problem.estimate),
        "metrics": {
            name: {key: value if math.isfinite(value) else None for key, value in figures.items()}
            for name, figures in metrics.items()
        },
    }


def _print_report(record: Record) -> None:
    roles = "".join(f"; {role}: {name}" for role, name in record["columns"].items() if name)
    print(printable(f"{record['instance']}: {record['n']:,} rows, {record['labelled']:,} labelled{roles}"))
    print_table(
        ("metric", *record["metrics"]["risk"]),
        (
            [name, *("" if value is None else f"{value: .4f}" for value in figures.values())]
            for name, figures in record["metrics"].items()
        ),
    )
    print("low to high is a 95% interval, if the model was not fitted or chosen on these rows.")
    for remark in (*miss_cost_remarks([record]), *implied_prior_remarks(record)):
        print(remark)
    if estimate := record["estimated_propensity"]:
        print(printable(estimate["note"]))
