"""Unknown propensities: estimate them, or see how much they matter."""
