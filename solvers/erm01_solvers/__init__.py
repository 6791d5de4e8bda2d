"""Minimise the summed signed cost of the rows that a classifier calls positive.

This package knows nothing of PU learning. It is internal: use `erm01`.
"""
