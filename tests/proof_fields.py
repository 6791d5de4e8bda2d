"""A proof as a list of arrays, and back. It follows docs/internals/proof-format.md, and not the product."""

import gzip
import struct

import numpy as np

HEAD, FIRST_HEAD = b"erm01 proof 3\n", b"erm01 proof 1\n"
TYPES = ["<i1", "<i2", "<i4", "<i8", "<f8"]
RULES = 4  # the first field of the family's own statement


def fields_of(proof):
    data, at, fields = gzip.decompress(proof), len(HEAD), []
    assert data.startswith(HEAD)
    while at < len(data):
        kind, length = struct.unpack_from("<BI", data, at)
        field = np.frombuffer(data, TYPES[kind], length, at + 5)
        fields.append(field.astype(float if kind == 4 else np.int64))
        at += 5 + field.nbytes
    return fields


def uncompressed(fields, head=HEAD):
    """An empty list is of whole numbers."""
    arrays = [
        np.ravel(field) if np.size(field) or isinstance(field, np.ndarray) else np.empty(0, int)
        for field in fields
    ]
    kinds = [4 if array.dtype.kind == "f" else 3 for array in arrays]
    return head + b"".join(
        struct.pack("<BI", kind, len(array)) + array.astype(TYPES[kind]).tobytes()
        for kind, array in zip(kinds, arrays, strict=True)
    )


def proof_of(fields, head=HEAD):
    return gzip.compress(uncompressed(fields, head), 1)
