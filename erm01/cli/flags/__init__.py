"""Flags in: those that commands share, and how they become options."""
