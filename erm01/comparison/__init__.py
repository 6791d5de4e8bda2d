"""The exact minimiser against its rivals, on one data set."""
