"""What the families share in preparing a table: its columns' orders and ranks, and its equal rows."""
