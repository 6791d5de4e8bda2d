"""numpy's archives of arrays. Nothing is ever unpickled."""

import io
import math
from typing import Any

import numpy as np

from ...columns.cells import TEXT
from ...disk.limits import check_shape
from ...errors import InputError
from ..table import Column, Table

NAMES = "feature_names"


def read(data: bytes) -> Table:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        arrays = {name: _array(archive, name) for name in archive.files}
    names = arrays.pop(NAMES, None)
    lengths = {name: len(array) for name, array in arrays.items() if array.ndim}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise InputError(f"The arrays differ in their number of rows ({counts}); give each one entry a row.")
    count = max(lengths.values(), default=0)
    check_shape(count, sum(math.prod(array.shape[1:]) for array in arrays.values()))
    rows = np.arange(1, count + 1)
    columns = [
        Column(name, _cells(name, np.broadcast_to(cells, rows.shape)), rows)
        for key, array in arrays.items()
        for name, cells in _named_columns(key, array, names)
    ]
    return Table(columns)


def _array(archive: Any, name: str) -> np.ndarray:
    try:
        return archive[name]
    except MemoryError:  # numpy asks for all that the header promises, before it reads any
        raise InputError(f"The array {name!r} is damaged, or too large for memory; save it again.") from None
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise InputError(
            f"The array {name!r} holds pickled objects, which are never loaded; "
            "save it with astype(float) or astype(str)."
        ) from None


def _named_columns(key: str, array: np.ndarray, names: np.ndarray | None) -> list[tuple[str, np.ndarray]]:
    if array.dtype.names:
        return [(field, array[field]) for field in array.dtype.names]
    if array.ndim > 2:
        raise InputError(f"The array {key!r} has shape {array.shape}; reshape it to rows by columns.")
    if array.ndim < 2:
        return [(key, array)]
    if key.casefold() != "x":
        return [(key if array.shape[1] == 1 else f"{key}{j}", cells) for j, cells in enumerate(array.T)]
    if names is None:
        return [(f"x{j}", cells) for j, cells in enumerate(array.T)]
    if names.shape != array.shape[1:]:
        raise InputError(
            f"{NAMES} has {names.size} entries but {key} has {array.shape[1]} columns; give one each."
        )
    return list(zip(names.astype(str).tolist(), array.T, strict=True))


def _cells(name: str, cells: np.ndarray) -> np.ndarray:
    if cells.dtype.kind == "f":
        return cells.astype(np.float64)
    if cells.dtype.kind in "iu":
        return cells
    if cells.dtype.kind == "V":
        raise InputError(f"The array {name!r} holds raw records; save it as numbers or text.")
    if cells.dtype.kind == "S":
        cells = np.strings.decode(cells, "utf-8", "backslashreplace")
    return np.strings.strip(cells.astype(str).astype(TEXT))
