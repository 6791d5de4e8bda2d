"""`erm01 simulate`."""

import sys
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...checks import check_count
from ...disk.outputs import atomic_writer, check_outputs, check_suffix, write_csv
from ...errors import InputError
from ...files.options import ReadOptions
from ..console import note
from ..flags.checks import wrong_usage
from ..flags.groups import Without
from ..flags.theory import (
    BayesFamily,
    DistributionName,
    LabellingName,
    Seed,
    Separation,
    Steepness,
    distribution_flag,
    labelling_flag,
)

if TYPE_CHECKING:
    from ...theory.distributions import Distribution
    from ...theory.labelling import Labelling
    from ...theory.simulation import Sample

_column = partial(typer.Option, rich_help_panel="Columns")


@dataclass(frozen=True)
class DrawOptions:
    distribution: str = "massart"
    family: str = "linear"
    n: int = 1000
    d: int = 2
    margin: float | None = None
    separation: float | None = None
    bits: str | None = None


def simulate(
    table: Annotated[
        str | None,
        typer.Argument(help="A fully labelled table, in place of a distribution; - is standard input."),
    ] = None,
    *,
    to: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Default: standard output.")] = None,
    seed: Seed = 0,
    distribution: DistributionName = DrawOptions.distribution,
    family: BayesFamily = DrawOptions.family,
    n: Annotated[int, distribution_flag("--n", help="The number of rows.")] = DrawOptions.n,
    d: Annotated[int, distribution_flag("--d", help="The number of features.")] = DrawOptions.d,
    margin: Annotated[
        float | None,
        distribution_flag(
            help="Massart's h. Default: 0.8. For assouad it is at least h', the default there."
        ),
    ] = None,
    separation: Separation = None,
    bits: Annotated[
        str | None, distribution_flag(metavar="101", help="The member of Assouad's family. Default: all 1.")
    ] = None,
    labelling: LabellingName = "constant",
    propensity: Annotated[float, labelling_flag(help="The least propensity e_m.")] = 0.5,
    logistic_in: Annotated[
        str | None,
        labelling_flag(metavar="COLUMN", help="The logistic labelling's feature. Default: the first."),
    ] = None,
    steepness: Steepness = 2.0,
    truth: Annotated[str, _column(metavar="COLUMN", help="The class of each row of a table.")] = "y",
    reading: Annotated[ReadOptions, Without("label", "truth", "unlabelled")],
) -> None:
    """Write a PU instance: from a known distribution, or from a table by hiding labels.

    For a distribution, it reports the Bayes classifier, its error, and whether Cannings' condition holds.
    """
    from ...theory.labelling import Labelling

    drawing = DrawOptions(distribution, family, n, d, margin, separation, bits)
    reading = replace(reading, label=truth)
    with wrong_usage():
        _check_usage(table, to, drawing, reading)
        check_count("seed", seed, least=0)
        if logistic_in and labelling != "logistic":
            raise InputError("--logistic-in needs --labelling logistic.")
        labels = Labelling(labelling, propensity=propensity, feature=logistic_in or 0, steepness=steepness)
        if table is None:
            sample, remarks = _draw(drawing, labels, seed)
    if table is not None:
        sample, remarks = _hide(table, reading, labels, seed)
    _write(sample, to)
    note(f"{len(sample.s):,} rows: {sample.y.sum():,} positive, {sample.s.sum():,} of them labelled.")
    for remark in remarks:
        note(remark)


def _check_usage(table: str | None, to: Path | None, drawing: DrawOptions, reading: ReadOptions) -> None:
    if table is not None and drawing != DrawOptions():
        raise InputError("A table takes the place of a distribution; leave out the distribution's options.")
    if table is None and reading != ReadOptions(label="y"):
        raise InputError("The options for columns and files need a table; name one, or leave them out.")
    check_outputs({"to": to}, [table] if table else [])
    check_suffix("to", to, [".csv"])


def _draw(drawing: DrawOptions, labels: "Labelling", seed: int) -> tuple["Sample", list[str]]:
    from ... import theory

    source = _distribution(drawing, labels)
    sample = theory.simulate(source, drawing.n, labelling=labels, seed=seed)
    bayes = source.bayes_classifier.rule(sample.X)
    holds = theory.cannings_condition(sample.eta, sample.propensity)
    return sample, [
        f"Bayes classifier: {bayes}, with true error {source.bayes_risk:.6g}.",
        f"Cannings' condition {'holds' if holds else 'fails'} on these rows.",
    ]


def _distribution(drawing: DrawOptions, labels: "Labelling") -> "Distribution":
    from ...theory.assouad import Assouad
    from ...theory.design import grid

    (cell,) = grid(
        drawing.distribution,
        family=drawing.family,
        labelling=labels.kind,
        steepness=labels.steepness,
        separation=drawing.separation,
        n=drawing.n,
        propensity=labels.propensity,
        margin=drawing.margin,
        d=drawing.d,
    )
    source = cell.member(cell.members - 1)
    if drawing.bits is None:
        return source
    if not isinstance(source, Assouad):
        raise InputError("Only Assouad's family has bits; leave out --bits.")
    if len(drawing.bits) != len(source.bits) or set(drawing.bits) - {"0", "1"}:
        raise InputError(f"--bits is {drawing.bits!r}; give {len(source.bits)} digits (V - 1), each 0 or 1.")
    return replace(source, bits=[int(bit) for bit in drawing.bits])


def _hide(table: str, reading: ReadOptions, labels: "Labelling", seed: int) -> tuple["Sample", list[str]]:
    from ...files.classified import read_classified
    from ...files.naming import naming_file
    from ...theory.simulation import hide_labels

    with naming_file(table):
        instance = read_classified(table, reading)
        sample = hide_labels(instance.named_X, instance.s, labelling=labels, seed=seed)
    names = zip(sample.feature_names, sample.to_frame(), strict=False)
    shown = [old if old == new else f"{old} (written as {new})" for old, new in names]
    return sample, [f"Class: {instance.columns['label']}. Features: {', '.join(shown)}."]


def _write(sample: "Sample", to: Path | None) -> None:
    frame = sample.to_frame()
    with atomic_writer(to) if to else nullcontext(sys.stdout) as stream:
        write_csv(stream, list(frame.columns), frame.itertuples(index=False, name=None))
        stream.flush()
