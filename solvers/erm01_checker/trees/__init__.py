"""Decision trees. Their proofs have no steps, since the checker searches them again. Start at `rules.py`."""
