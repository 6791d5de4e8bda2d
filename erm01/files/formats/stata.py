"""Stata's .dta files. A value that has a label is read as that label."""

import io
import re
from typing import Any

import numpy as np

from ...columns.spelling import number_text
from ...disk.limits import check_shape
from ..table import TEXT, Column, Table

START = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00")


def recognises(data: bytes) -> bool:
    return bool(START.match(data))


def read(data: bytes) -> Table:
    import pandas as pd

    try:
        frame = pd.read_stata(io.BytesIO(data))
    except ValueError:  # pandas refuses two values with one label
        frame = pd.read_stata(io.BytesIO(data), convert_categoricals=False)
    check_shape(*frame.shape)
    rows = np.arange(1, len(frame) + 1)
    return Table([_column(str(name), cells, rows) for name, cells in frame.items()])


def _column(name: str, cells: Any, rows: np.ndarray) -> Column:
    if cells.dtype.kind in "iuf":
        return Column(name, cells.to_numpy(np.float64), rows)
    values = cells.astype(object).where(cells.notna(), "").tolist()
    stored = np.array([isinstance(value, int | float) for value in values])
    text = [number_text(value) if isinstance(value, float) else str(value).strip() for value in values]
    return Column(name, np.array(text, dtype=TEXT), rows, stored)
