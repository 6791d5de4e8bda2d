"""Exact integer programs, and the back ends that run them."""
