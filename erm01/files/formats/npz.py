"""numpy's archives of arrays. Nothing is ever unpickled."""

import io
import math
import zipfile

import numpy as np

from ...errors import InputError
from ..limits import check_shape, check_size
from ..table import TEXT, Column, Table

NAMES = "feature_names"


def read(data: bytes) -> Table:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        arrays = {member.removesuffix(".npy"): _array(archive, member) for member in archive.namelist()}
    names = arrays.pop(NAMES, None)
    lengths = {name: len(array) for name, array in arrays.items() if array.ndim}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise InputError(f"The arrays differ in their number of rows ({counts}); give each one entry a row.")
    rows = np.arange(1, max(lengths.values(), default=0) + 1)
    check_shape(len(rows), sum(math.prod(array.shape[1:]) for array in arrays.values()))
    columns = [
        Column(name, _cells(name, np.broadcast_to(cells, rows.shape)), rows)
        for key, array in arrays.items()
        for name, cells in _named_columns(key, array, names)
    ]
    return Table(columns)


def _array(archive: zipfile.ZipFile, member: str) -> np.ndarray:
    formats = np.lib.format
    with archive.open(member) as stream:
        first_version = formats.read_magic(stream) == (1, 0)
        shape, _, dtype = (formats.read_array_header_1_0 if first_version else formats.read_array_header_2_0)(
            stream
        )
    if dtype.hasobject:
        raise InputError(
            f"The array {member.removesuffix('.npy')!r} holds pickled objects, which are never loaded; "
            "save it with astype(float) or astype(str)."
        )
    check_size(math.prod(shape) * dtype.itemsize)
    with archive.open(member) as stream:
        return formats.read_array(stream, allow_pickle=False)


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
    return np.strings.strip(cells.astype(str).astype(TEXT))
