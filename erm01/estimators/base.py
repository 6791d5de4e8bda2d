"""What the estimators share: scikit-learn's input checks, the two label values and the PU score."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from erm01_solvers.arrays import Flags, Floats

from ..columns.encoding import Encoding
from ..columns.inputs import is_frame, require_unmerged_columns, unmasked
from ..columns.label import PositiveLabel
from ..columns.spelling import POSITIVE, label_value
from ..errors import InputError
from ..families.classifier import Classifier
from ..problem.options import RiskOptions, no_labelling
from ..problem.propensity.estimate import PropensityEstimate
from .classes import labelled_class
from .scoring import HOW_TO_ROUTE, require_constant, sar_score

ANY_CELLS = {"accept_sparse": "csr", "dtype": None, "ensure_all_finite": False}


class PUClassifier(ClassifierMixin, BaseEstimator):
    __metadata_request__score: ClassVar = {"propensity": True}

    miss_cost: float
    budget: float | None
    min_recall: float | None
    objective: str
    pos_label: Any
    encode: bool
    missing: Any
    lenient: bool

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ..files.migrations.pickles import estimator_state

        super().__setstate__(estimator_state(type(self), state))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = self.encode is True
        return tags

    def decision_function(self, X: Any) -> Floats:
        """Above 0 exactly where `predict` gives `classes_[1]`, as scikit-learn's metrics expect."""
        scores = self._positive_scores(X)
        return scores if self._labelled_comes_second else np.where(scores == 0, np.finfo(float).tiny, -scores)

    def predict(self, X: Any) -> np.ndarray:
        """`pos_label_` for a row called positive, and the other class for the rest."""
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def score(self, X: Any, y: Any, sample_weight: Any = None, propensity: Any = None) -> float:
        """One minus the SAR risk of these rows: at a `miss_cost` of 1, an estimate of the true accuracy.

        The score follows the objective: it is the recall under a `budget`, one minus the share of rows
        called positive under `min_recall`, or F1.
        Without `propensity`, it uses the constant, the prior or the estimate that `fit` used.
        """
        check_is_fitted(self)
        risk = self._score_options(X) if propensity is None else RiskOptions(propensity=propensity)
        risk = replace(risk, sample_weight=sample_weight, pos_label=self.pos_label_, **self._objective())
        return sar_score(self, X, y, risk)

    def _objective(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("miss_cost", "budget", "min_recall", "objective")}

    @property
    def _has_objective(self) -> bool:
        """Other than the 0-1 risk."""
        return not (self.budget is None and self.min_recall is None and self.objective == "risk")

    def _positive_scores(self, X: Any) -> Floats:
        """Above 0 exactly where the row is called positive."""
        raise NotImplementedError

    def _score_options(self, X: Any) -> RiskOptions:
        raise NotImplementedError

    def _saved_classifier(self) -> Classifier:
        """What `save_model` writes."""
        if not hasattr(self, "classes_"):
            raise InputError(f"This {type(self).__name__} is not fitted; call fit before saving it.")
        is_usual = label_value(str(self.pos_label_)) in POSITIVE
        return replace(self._as_rule(), label=None if is_usual else PositiveLabel(str(self.pos_label_)))

    def _as_rule(self) -> Classifier:
        raise NotImplementedError

    def _takes_plain_arrays(self, encoding: Encoding | None) -> bool:
        """As after a fit on pandas' numbered columns, whose names scikit-learn does not keep."""
        is_plain = encoding is None or encoding.one_hot == {}
        return is_plain and not hasattr(self, "feature_names_in_")

    def _labelled(self, y: np.ndarray) -> Flags:
        """Sets `classes_`."""
        classes = np.unique(y) if y.dtype.kind == "f" else None
        if classes is None or len(classes) > 2:  # scikit-learn takes 0.5 and 1.5 for a regression target
            kind = type_of_target(y, input_name="y", raise_unknown=True)
            if kind != "binary":
                raise InputError(
                    f"Only binary classification is supported. The type of the target is {kind}. "
                    "Give y two values, the greater for the labelled rows."
                )
            classes = np.unique(y)
        if len(classes) == 1:
            raise InputError(
                f"y holds one class only, {classes[0]}, so no row is labelled or none is unlabelled. "
                "Give rows of both kinds; in cross-validation, use stratified folds or fewer of them."
            )
        self.classes_, self.pos_label_ = classes, labelled_class(classes.tolist(), self.pos_label)
        return y == self.pos_label_

    def _validated(self, X: Any, y: Any, **checks: Any) -> tuple[Any, np.ndarray]:
        """A frame is left to erm01's own checks, which name its columns. Cells to encode stay as they are."""
        if not is_frame(X):
            checked, y = validate_data(
                self, unmasked(X), unmasked(y), **(ANY_CELLS if self.encode else checks)
            )
            if isinstance(checked, np.ndarray) and checked.dtype.kind == "f":
                require_unmerged_columns(X, checked)
            return X if self.encode else checked, y
        validate_data(self, X, y, skip_check_array=True)
        y = column_or_1d(unmasked(y), warn=True)
        assert_all_finite(y, input_name="y")
        return X, y

    def _validated_rows(self, X: Any, **checks: Any) -> Any:
        if is_frame(X):
            return validate_data(self, X, reset=False, skip_check_array=True)
        checked = validate_data(self, unmasked(X), reset=False, **(ANY_CELLS if self.encode else checks))
        return X if self.encode else checked

    @property
    def _labelled_comes_second(self) -> bool:
        return bool(self.classes_[1] == self.pos_label_)


class RiskClassifier(PUClassifier):
    """Is fitted to the risk that a propensity or a prior defines."""

    __metadata_request__fit: ClassVar = {"propensity": True}

    propensity: float | str | None
    propensity_features: Any
    prior: float | None
    sampling: str
    estimated_propensity_: PropensityEstimate | None
    _had_propensities = True

    def _rows(self, X: Any) -> Any:
        raise NotImplementedError

    def _one_propensity(self, per_row: Any) -> Any:
        require_constant(self.propensity)
        in_constructor = self.propensity is not None or self.prior is not None
        if per_row is None and not in_constructor and self.budget is None and self.min_recall is None:
            raise InputError(
                f"{no_labelling(self.sampling, self.objective)} "
                f"Or give fit one propensity per row. {HOW_TO_ROUTE}"
            )
        if per_row is not None and in_constructor:
            raise InputError(
                "fit got propensities, and the constructor a propensity or a prior; give only one."
            )
        return self.propensity if per_row is None else per_row

    def _score_options(self, X: Any) -> RiskOptions:
        if self.estimated_propensity_:
            return RiskOptions(propensity=self.estimated_propensity_.predict(self._rows(X)))
        if self.propensity is None and self.prior is None and self._had_propensities:
            raise InputError(f"fit had per-row propensities, but none reached score. {HOW_TO_ROUTE}")
        return self._risk_options(self.propensity)

    def _risk_options(self, propensity: Any) -> RiskOptions:
        features = self.propensity_features
        return RiskOptions(propensity, features, self.prior, self.sampling, **self._objective())
