"""Primal heuristics: good directions, quickly, with no proof."""
