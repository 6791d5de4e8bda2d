"""The checked problem: its rows, risks, costs and propensities, and the smooth fits that estimate them."""
