"""From text, categories and gaps to numbers, the same way when solving and when predicting."""
