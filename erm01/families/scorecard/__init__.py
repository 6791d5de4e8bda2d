"""Scorecards: whole points on a few items."""
