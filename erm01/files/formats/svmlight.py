"""The svmlight, or LIBSVM, format: the label is the column `s`, and feature 7 is `x7`."""

import io
import re

import numpy as np

from ...disk.limits import check_shape
from ..paths import SVMLIGHT_SUFFIXES, suffix
from ..table import Column, Table

FIRST_ROW = re.compile(rb"[+-]?\d+(\.\d*)?([ \t]+qid:\d+)?[ \t]+\d+:[-+.\d]")
FEATURE = re.compile(r"x(\d{1,9})")


def recognises(name: str, data: bytes) -> bool:
    lines = (line.strip() for line in data[:100_000].splitlines())
    # A row whose features are all 0 is a bare label, and shows nothing.
    first = next((line for line in lines if not line.startswith(b"#") and len(line.split()) > 1), b"")
    return suffix(name) in SVMLIGHT_SUFFIXES or bool(FIRST_ROW.match(first))


def read(data: bytes, expected: set[str]) -> Table:
    from sklearn.datasets import load_svmlight_file

    check_shape(data.count(b"\n"), 1)
    X, labels = load_svmlight_file(io.BytesIO(data), zero_based=True)
    # A feature that is 0 throughout is not in the file, though a model may ask for it.
    asked = [int(match[1]) for name in expected if (match := FEATURE.fullmatch(name))]
    first = 0 if 0 in asked or (X.indices == 0).any() else 1
    X.resize(len(labels), max([X.shape[1] - 1, *asked]) + 1)
    check_shape(*X.shape)
    dense = X.toarray()
    numbered = enumerate(data.split(b"\n"), start=1)
    rows = np.array([number for number, line in numbered if line.partition(b"#")[0].strip()], dtype=np.int64)
    return Table(
        [*(Column(f"x{j}", dense[:, j], rows) for j in range(first, X.shape[1])), Column("s", labels, rows)]
    )
