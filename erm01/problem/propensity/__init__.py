"""Estimates of unknown propensities."""
