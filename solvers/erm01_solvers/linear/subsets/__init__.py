"""The best direction on at most k columns."""
