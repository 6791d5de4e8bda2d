"""Hyperplanes."""
