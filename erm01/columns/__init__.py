"""What each raw column means: learnt once, and applied the same way when solving and when predicting."""
