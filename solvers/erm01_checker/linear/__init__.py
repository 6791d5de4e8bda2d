"""Hyperplanes and stumps. Start at `rules.py`."""
