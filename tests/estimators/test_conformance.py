import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from erm01 import (
    ConsensusPUClassifier,
    CorrectedPUClassifier,
    ElkanNotoClassifier,
    ExactPUClassifier,
    ImpurityStumpClassifier,
    SurrogatePUClassifier,
)


@parametrize_with_checks(
    [
        ExactPUClassifier(propensity=0.3),
        ExactPUClassifier(propensity=0.7, family="stump"),
        ExactPUClassifier(propensity=0.7, family="stump", encode=True),
        SurrogatePUClassifier(propensity=0.95, cv=2),
        SurrogatePUClassifier(propensity=0.95, loss="double-hinge", risk="non-negative", C=1),
        ConsensusPUClassifier(propensity=0.9, work_limit=0.001),
        ImpurityStumpClassifier(propensity=0.7),
        CorrectedPUClassifier(LogisticRegression(solver="newton-cholesky", tol=1e-12), propensity=0.9, cv=2),
        ElkanNotoClassifier(cv=2),
        ElkanNotoClassifier(LogisticRegression(solver="newton-cholesky", tol=1e-12), cv=2),
    ]
)
@pytest.mark.filterwarnings("ignore::erm01.PUWarning", "error::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.usefixtures("few_penalties")
def test_scikit_learn_checks(estimator, check):
    """Every exact fit must end proved, so no check depends on the clock."""
    check(estimator)
