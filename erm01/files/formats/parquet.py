"""Parquet files."""

from functools import partial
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
    categories = _unordered_in_pandas(file.schema_arrow)
    columns = [
        _column(name.strip(), cells, rows, name in categories)
        for name, cells in zip(table.column_names, table.columns, strict=True)
    ]
    # pandas puts its index last, and every other format first.
    return Table(sorted(columns, key=lambda column: not column.name.startswith("__index_level_")))


def _column(name: str, cells: Any, rows: np.ndarray, categorical: bool) -> Column:
    from pyarrow import types

    if types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if types.is_floating(cells.type) or (types.is_integer(cells.type) and not cells.null_count):
        return Column(name, cells.to_numpy(), rows, categorical=categorical)
    is_numeric = types.is_integer(cells.type) or types.is_decimal(cells.type)
    stored = cells.is_valid().to_numpy() if is_numeric else None
    return Column(name, partial(_text, cells), rows, stored, categorical=categorical)


def _text(cells: Any) -> np.ndarray:
    try:
        values = cells.to_pylist()
    except (OverflowError, ValueError):  # a date beyond Python's years
        values = cells.cast("string").to_pylist()
    return np.array([_cell(value).strip() for value in values], dtype=TEXT)


def _cell(value: Any) -> str:
    if isinstance(value, bytes):  # as Spark and Impala may store text
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


def _unordered_in_pandas(schema: Any) -> set[str]:
    """Parquet itself keeps no categories of numbers."""
    columns = (schema.pandas_metadata or {}).get("columns", ())
    return {c["name"] for c in columns if c["pandas_type"] == "categorical" and not c["metadata"]["ordered"]}
