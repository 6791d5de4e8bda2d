"""Formats that people keep tables in, and that erm01 does not read."""

from ...errors import InputError

EXPORT = "save the table as CSV, Excel or Parquet"
UNPACK = "unpack it first, or compress it with gzip"
TABLES = {
    "an SPSS file": (b"$FL2@(#)", b"$FL3@(#)"),
    "a SAS file": (bytes(12) + b"\xc2\xea\x81\x60", b"HEADER RECORD*******LIB"),
    "an R data file (RDS or RData)": (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"X\n\0\0\0"),
    "a MATLAB file": (b"MATLAB 5.0 MAT-file", b"MATLAB 7.3 MAT-file"),
    "an HDF5 or NetCDF file": (b"\x89HDF\r\n", b"CDF\x01", b"CDF\x02", b"CDF\x05"),
    "a Feather or Arrow file": (b"ARROW1\0\0", b"FEA1\0", b"\xff\xff\xff\xff"),
    "an Avro file": (b"Obj\x01",),
    "an SQLite database": (b"SQLite format 3\0",),
    "an Access database": (b"\0\x01\0\0Standard ",),
    "a shapefile": (b"\0\0\x27\x0a\0\0\0\0",),
    "a Python pickle": (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
    "a single numpy array (NPY)": (b"\x93NUMPY",),
    "a PDF document": (b"%PDF-",),
    "an image, not a table": (b"\x89PNG\r\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*"),
}
ARCHIVES = {
    "a bzip2 archive": tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)),
    "an xz archive": (b"\xfd7zXZ\0",),
    "a Zstandard archive": (b"\x28\xb5\x2f\xfd",),
    "a 7-Zip archive": (b"7z\xbc\xaf\x27\x1c",),
    "a RAR archive": (b"Rar!\x1a\x07",),
}
TEXTS = {  # in lower case, and without spaces
    "a JSON file": (b'{"', b'[{"', b'[["', b"[[-", *(b"[[%d" % digit for digit in range(10))),
    "an HTML page": (b"<!doctypehtml", b"<html", b"<table"),
    "an XML file": (b"<?xml",),
}


def refuse_known(data: bytes) -> None:
    text = b"".join(data[:200].removeprefix(b"\xef\xbb\xbf").lower().split())
    for start, kinds, cure in ((data, TABLES, EXPORT), (data, ARCHIVES, UNPACK), (text, TEXTS, EXPORT)):
        for kind, signatures in kinds.items():
            if start.startswith(signatures):
                raise refusal(kind, cure)
    if data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in data[:257]:
        raise refusal("a tar archive", "unpack it first")


def refusal(kind: str, cure: str = EXPORT) -> InputError:
    return InputError(f"This is {kind}; erm01 does not read those, so {cure}.")
