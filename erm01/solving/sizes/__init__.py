"""A size of "auto": the smallest that held-out rows cannot tell from the best."""
