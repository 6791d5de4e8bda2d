"""Open parts and an incumbent, whatever the family: the clock, threads, checkpoints and clusters."""
