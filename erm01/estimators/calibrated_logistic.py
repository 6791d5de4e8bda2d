"""Pickles of an `ElkanNotoClassifier` from version 0.1.0 look for its inner model here."""

from ..fitting.calibrated_logistic import CalibratedLogistic

__all__ = ["CalibratedLogistic"]
