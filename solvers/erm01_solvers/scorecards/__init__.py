"""The best card of whole points on a few columns. `driver` is the way in."""
