"""Decision trees of a few levels."""
