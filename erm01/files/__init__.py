"""Instance files: from bytes to a table (`formats`), then to checked arrays (`reading`)."""
