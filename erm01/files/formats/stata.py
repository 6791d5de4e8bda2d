"""Stata's .dta files. A value that has a label is read as that label."""

import io
import re
from typing import Any

import numpy as np

from ...columns.cells import TEXT
from ...columns.spelling import number_text
from ...disk.limits import check_shape
from ..table import Column, Table

START = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00")


def recognises(data: bytes) -> bool:
    return bool(START.match(data))


def read(data: bytes) -> Table:
    import pandas as pd

    with pd.read_stata(io.BytesIO(data), convert_categoricals=False, iterator=True) as reader:
        frame = reader.read()
        # pandas would refuse the whole file for one repeated label. Only _lbllist says whose they are.
        labels = [reader.value_labels().get(name, {}) for name in reader._lbllist]
    check_shape(*frame.shape)
    rows = np.arange(1, len(frame) + 1)
    return Table(
        [
            _column(str(name), cells, own, rows)
            for (name, cells), own in zip(frame.items(), labels, strict=True)
        ]
    )


def _column(name: str, cells: Any, labels: dict[int, str], rows: np.ndarray) -> Column:
    if cells.dtype.kind in "iuf" and not cells.isin(list(labels)).any():
        return Column(name, cells.to_numpy(np.float64), rows)
    values = [labels.get(value, value) for value in cells.astype(object).where(cells.notna(), "").tolist()]
    stored = np.array([isinstance(value, int | float) for value in values])
    text = [number_text(value) if isinstance(value, float) else str(value).strip() for value in values]
    return Column(name, np.array(text, dtype=TEXT), rows, stored)
