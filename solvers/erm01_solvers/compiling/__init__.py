"""numba, its cache, and vector instructions."""
