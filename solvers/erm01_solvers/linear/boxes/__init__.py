"""Branch and bound over the directions of a hyperplane."""
