"""The largest input that is read. Past these, reading stops at once."""

from ..errors import InputError

MAX_BYTES = 2**31
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
MAX_LINE_CHARACTERS = 2**22


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file holds more than {MAX_BYTES:,} bytes, the limit before and after decompression; "
            "keep fewer rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    counts = (rows, MAX_ROWS, "rows"), (columns, MAX_COLUMNS, "columns"), (rows * columns, MAX_CELLS, "cells")
    for count, limit, unit in counts:
        if count > limit:
            raise InputError(f"The table has more than {limit:,} {unit}, which is the limit; keep fewer.")
