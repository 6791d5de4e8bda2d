"""The objectives that take several searches: a budget, a recall floor and F1, and the hull behind them."""
