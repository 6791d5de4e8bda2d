"""What the methods for linear classifiers share: rows, frames, certificates and heuristics."""
