"""What runs a solve, whatever the method: the clock, threads, and compiling."""
