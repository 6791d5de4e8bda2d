"""The exact tree of depth 1 to 4. `driver` is the way in."""
