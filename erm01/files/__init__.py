"""Instance files: bytes (`source`), a table (`formats`), then checked arrays (`reading`)."""
