"""One page that shows a rule, and how it does on new rows, to someone who will not read a terminal."""
