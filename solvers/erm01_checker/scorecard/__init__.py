"""Scorecards. A proof has no steps: the checker searches again, for a card that would break the bound.

Both of the core's questions become one. A card *wins* if each of a few costs, summed over the rows that it
calls positive, is at most its *bar*. `sets.py` goes through the sets of items, and `boxes.py` through their
points. Start at `rules.py`.
"""
