"""The way in to the linear family: the driver, above the heuristics and the exact methods."""
