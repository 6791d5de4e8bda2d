"""The whole page, from its headline to its small print."""

from typing import Any

from matplotlib.figure import Figure

from erm01_solvers.arrays import Floats

from ...columns.frames import require_same_order
from ...errors import InputError, warn
from ...families.classifier import Classifier
from ...families.words import vocabulary_of
from ...problem.chances.table import comparable
from ...problem.options import RiskOptions
from ...problem.scorer import features_for
from ...solving.result import Result
from ..evaluation import Sample, checked_sample
from ..fitted_estimator import FittedEstimator
from ..gains import gains
from .bars import Bars
from .card import CARD_RIGHT, draw_bands, draw_card
from .curve import draw_gains
from .sentences import headline, small_print, summary
from .sheet import GREY, HEADING, INK, LEFT, MARGIN, RIGHT, SMALL, Sheet, Style
from .tree import draw_tree

SECTION_GAP, CURVE_HEIGHT = 0.3, 2.7
HEADLINE_SIZE, NOTES_SHOWN = 15, 8


def plot_evaluation(
    model: Any,
    X: Any,
    s: Any,
    *,
    propensity: Any = None,
    propensity_features: Any = None,
    prior: float | None = None,
    sampling: str = "single",
    sample_weight: Any = None,
    pos_label: Any = None,
    lenient: bool = False,
    title: str = "",
) -> Figure:
    """Draw one page: a rule, its chances, and its gains on PU rows that it was not fitted on.

    The model is a result, a classifier, or a fitted estimator that has one as `classifier_`. The options are
    those of `evaluate`. Save the figure with `.savefig(path)`.
    """
    rule = model.classifier if isinstance(model, Result) else getattr(model, "classifier_", model)
    if not isinstance(rule, Classifier) or isinstance(rule, FittedEstimator):
        raise InputError(f"A {type(model).__name__} has no rule to draw; give a result or its classifier.")
    risk = RiskOptions(propensity, propensity_features, prior, sampling, sample_weight, 1, pos_label)
    require_same_order(X=X, s=s, propensity=propensity, sample_weight=sample_weight)
    rows = features_for(rule, X, rule.used_features, lenient or getattr(model, "lenient", False))
    sample, kept, _ = checked_sample(model, X, s, risk, len(rows))
    sample.warn_of_doubts(rule._scores(rows[kept]) > 0)
    return evaluation_page(rule, rows[kept], sample, title)


def evaluation_page(
    rule: Classifier, X: Floats, sample: Sample, title: str, needs_fonts: bool = True
) -> Figure:
    """X holds the sample's checked features. An SVG that keeps its text needs no fonts."""
    sheet, scores = Sheet(), comparable(rule._scores(X))
    figures = sample.intervals(scores > 0)
    y = sheet.paragraph(MARGIN, title, Style(9, GREY)) + 0.04 if title else MARGIN
    words = headline(sample, scores > 0, figures)
    size = min(HEADLINE_SIZE, (RIGHT - LEFT) / Style(1, is_bold=True).width(words))
    y = sheet.lines(LEFT, y, [words], Style(size, INK, True)) + 0.06
    for sentence in summary(sample, figures):
        y = sheet.paragraph(y, sentence, Style(10))
    y = _draw_rule(sheet, sheet.paragraph(y + SECTION_GAP, "The rule", HEADING), rule, X, sample)
    y = sheet.paragraph(y + SECTION_GAP, "What reviewing more or fewer rows would catch", HEADING) + 0.15
    place = figures["positive_share"].estimate, figures["recall"].estimate
    draw_gains(sheet.axes(y, y + CURVE_HEIGHT), gains(sample, scores), *place)
    y += CURVE_HEIGHT + 0.6
    y = sheet.paragraph(y, " ".join(small_print(sample, rule.chances)), SMALL)
    if sheet.lacking and needs_fonts:
        warn(
            f"No installed font has {''.join(sorted(sheet.lacking)[:10])!r}, so they are drawn as "
            "boxes. Install a font that has them, and delete matplotlib's font cache. Or let erm01 evaluate "
            "write an .svg, which takes its viewer's fonts."
        )
    return sheet.finished(y)


def _draw_rule(sheet: Sheet, top: float, rule: Classifier, X: Floats, sample: Sample) -> float:
    bars = Bars.of(rule, X, sample.terms.labelled)
    if card := rule._card(X):
        end = draw_card(sheet, top, card, CARD_RIGHT if rule.chances else RIGHT)
        if rule.chances:
            end = max(end, draw_bands(sheet, top, rule._bands(rule.chances, X), bars))
    elif paths := rule._paths(X):
        end = draw_tree(sheet, top, paths, bars)
    else:
        end = sheet.paragraph(
            top + 0.05, "Review every row." if rule._scores(X[:1])[0] > 0 else "Review no row."
        )
    notes = vocabulary_of(rule).notes(rule.used_features)
    more = [f"{len(notes) - NOTES_SHOWN} more such values are in the model's file"] * (
        len(notes) > NOTES_SHOWN
    )
    end += 0.06 * bool(notes)
    for note in notes[:NOTES_SHOWN] + more:
        end = sheet.paragraph(end, f"{note[0].upper()}{note[1:]}.", SMALL)
    return end
