"""The best hyperplane. `driver` is the way in, above the heuristics and the exact methods."""
