"""Parquet files. A column is unpacked only when it is used."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ...columns.cells import TEXT
from ...disk import limits
from ...errors import InputError
from ...wording import option
from ..table import Column, Table
from .damage import refusing_damage

BATCH_BYTES = 2**27
BATCH_ROWS = (16, 2**16)


def read(data: bytes) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = pq.ParquetFile(pa.BufferReader(data))
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
    unpacker, rows = _Unpacker(file), np.arange(1, file.metadata.num_rows + 1)
    categories = _unordered_in_pandas(file.schema_arrow)
    columns = [_column(field, unpacker, rows, field.name in categories) for field in file.schema_arrow]
    # pandas puts its index last, and every other format first.
    return Table(sorted(columns, key=lambda column: not column.name.startswith("__index_level_")))


class _Unpacker:
    """Keeps the columns that it unpacks within the limit. The file states only their size as coded."""

    def __init__(self, file: Any) -> None:
        from pyarrow import types

        self._file, self._unpacked = file, 0
        self._fixed_width = {field.name for field in file.schema_arrow if types.is_primitive(field.type)}
        self._coded: dict[str, int] = defaultdict(int)
        names = set(file.schema_arrow.names)
        for group in map(file.metadata.row_group, range(file.metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                path = chunk.path_in_schema
                owner = path if path in names else path.partition(".")[0]
                self._coded[owner] += max(chunk.total_uncompressed_size, chunk.num_values)

    def cells(self, name: str) -> Any:
        import pyarrow as pa

        with refusing_damage():
            self._check(name, self._coded[name])
            size = 0
            for batch in self._batches(name):  # counted first, so that what is too large never fills memory
                size += batch.nbytes
                self._check(name, size)
            self._unpacked += size
            return pa.chunked_array(self._batches(name))

    def levels(self, name: str) -> tuple[str, ...]:
        """Of an ordered dictionary, which comes whole with any of its rows."""
        with refusing_damage():
            self._check(name, self._coded[name])
            first = next(self._file.iter_batches(1, columns=[name], use_threads=False), None)
            return tuple(_text(first.column(name).dictionary).tolist()) if first else ()

    def _batches(self, name: str) -> Iterator[Any]:
        from pyarrow import types

        rows = np.clip(BATCH_BYTES // max(1, self._coded[name]), *BATCH_ROWS)  # one cell may be all of it
        if name in self._fixed_width:
            rows = max(BATCH_ROWS)
        for batch in self._file.iter_batches(int(rows), columns=[name], use_threads=False):
            cells = batch.column(name)
            yield cells.dictionary_decode() if types.is_dictionary(cells.type) else cells

    def _check(self, name: str, size: int) -> None:
        if self._unpacked + size > limits.MAX_BYTES:
            raise InputError(
                f"With column {name!r}, the file unpacks to more than {limits.MAX_BYTES:,} bytes, "
                f"which is the limit; keep fewer rows, or leave it out with {option('exclude', [name])}."
            )


def _column(field: Any, unpacker: _Unpacker, rows: np.ndarray, categorical: bool) -> Column:
    from pyarrow import types

    kind = field.type.value_type if types.is_dictionary(field.type) else field.type
    return Column(
        field.name.strip(),
        partial(_content, unpacker, field.name),
        rows,
        stored=np.broadcast_to(True, rows.shape) if types.is_decimal(kind) else None,
        categorical=categorical,
        levels=unpacker.levels(field.name) if types.is_dictionary(field.type) and field.type.ordered else (),
        may_be_numbers=types.is_floating(kind) or types.is_integer(kind),
    )


def _content(unpacker: _Unpacker, name: str) -> np.ndarray:
    from pyarrow import types

    cells = unpacker.cells(name)
    if types.is_floating(cells.type) or (types.is_integer(cells.type) and not cells.null_count):
        return cells.to_numpy()
    with refusing_damage():
        text = np.concatenate([_text(chunk) for chunk in cells.chunks])
    if types.is_decimal(cells.type):  # each cell of it is marked as a stored number
        text[text == ""] = "nan"
    return text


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
