"""The best hyperplane under a budget or above a recall floor, by splitting cones of directions."""
