"""Smooth fits on plain arrays, which the estimators and the propensity estimates share."""
