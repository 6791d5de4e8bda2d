"""The chance that a row is positive, as a rising function of its score."""
