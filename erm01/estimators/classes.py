"""Which of y's two values marks the labelled rows. Sorting cannot tell: "unlabelled" is after "positive"."""

from typing import Any

from ..columns.label_words import unpaired_initial
from ..columns.spelling import NOT_POSITIVE, POSITIVE, label_value
from ..errors import InputError, warn


def labelled_class(classes: list[Any], pos_label: Any) -> Any:
    """`classes` are sorted."""
    if pos_label is not None:
        if pos_label not in classes:
            raise InputError(f"pos_label is {pos_label!r}, but y holds {classes[0]!r} and {classes[1]!r}.")
        return classes[classes.index(pos_label)]
    first, second = map(_leaning, classes)
    if first and second and unpaired_initial([label_value(str(value)) for value in classes]):
        raise InputError(
            f"Either {classes[0]!r} or {classes[1]!r} could mark the labelled rows; give pos_label=."
        )
    are_numbers = all(isinstance(label_value(str(value)), float) for value in classes)
    # Of 1 and 2, the greater is labelled.
    chosen = classes[0] if first > second and (first * second == -1 or not are_numbers) else classes[1]
    if first * second != -1:
        warn(
            f"Of {classes[0]!r} and {classes[1]!r}, {chosen!r} is taken to mark the labelled rows; "
            "say which it is with pos_label=."
        )
    return chosen


def fitted_label(estimator: Any) -> Any:
    """The labelled class of one of our estimators, also inside a pipeline or a tuner. None for others."""
    if hasattr(estimator, "steps"):
        return fitted_label(estimator[-1])
    if hasattr(estimator, "best_estimator_"):
        return fitted_label(estimator.best_estimator_)
    if hasattr(estimator, "best_threshold_"):
        return fitted_label(estimator.estimator_)
    return getattr(estimator, "pos_label_", None)


def _leaning(value: Any) -> int:
    word = label_value(str(value))
    return 1 if word in POSITIVE else -1 if word in NOT_POSITIVE or word == "" else 0
