"""Questions about one data set that take several fits: which method, and which propensity."""
