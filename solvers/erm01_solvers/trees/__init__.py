"""The exact tree of depth 1 to 3. `driver` is the way in."""
