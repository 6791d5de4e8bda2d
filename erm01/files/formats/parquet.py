"""Parquet files."""

from typing import Any

import numpy as np

from ...disk.limits import check_shape, check_size
from ..table import TEXT, Column, Table


def read(data: bytes) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    check_shape(about.num_rows, about.num_columns)
    check_size(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
    table = file.read()
    rows = np.arange(1, table.num_rows + 1)
    columns = [
        _column(name.strip(), cells, rows)
        for name, cells in zip(table.column_names, table.columns, strict=True)
    ]
    # pandas puts its index last, and every other format first.
    return Table(sorted(columns, key=lambda column: not column.name.startswith("__index_level_")))


def _column(name: str, cells: Any, rows: np.ndarray) -> Column:
    from pyarrow import types

    if types.is_floating(cells.type) or (types.is_integer(cells.type) and not cells.null_count):
        return Column(name, cells.to_numpy(), rows)
    values = cells.to_pylist()
    text = np.array(["" if value is None else str(value).strip() for value in values], dtype=TEXT)
    is_numeric = types.is_integer(cells.type) or types.is_decimal(cells.type)
    return Column(name, text, rows, text != "" if is_numeric else None)
