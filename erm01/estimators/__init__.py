"""scikit-learn estimators: the exact minimiser and its rivals."""
