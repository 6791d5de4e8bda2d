"""What earlier releases stored, brought into today's form as it is loaded. No other code knows of them."""
