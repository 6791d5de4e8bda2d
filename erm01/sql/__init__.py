"""A rule as one SQL expression on the raw columns."""
