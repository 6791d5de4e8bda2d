"""One module for each file format. The content tells which it is, so a wrong suffix or none does no harm."""

import io
from collections.abc import Sequence

from ...columns.cells import loose
from ...disk.limits import check_size
from ...disk.source import Source, decompressed
from ...errors import InputError
from ...wording import option
from ..options import FileOptions
from ..table import Table
from . import arff, delimited, foreign, npz, parquet, stata, svmlight
from .damage import refusing_damage

ZIP = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(source: Source, options: FileOptions, names: Sequence[str]) -> Table:
    """`names` are columns that the caller expects. They show which row, and which sheet, is the header."""
    data = decompressed(source.data)
    if not data or data.isspace():
        raise InputError("The file is empty; save or export it again.")
    expected = {loose(part) for name in names for part in (name, *name.split(","))} - {""}
    with refusing_damage():
        return _read(source.name, data, options, expected)


def _read(name: str, data: bytes, options: FileOptions, expected: set[str]) -> Table:
    if data.startswith(ZIP):
        return _read_archive(data, options, expected)
    if data.startswith(OLD_EXCEL):
        from . import workbook

        return workbook.read_other(data, options, expected)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\0" in data[:1000]):
        return _with_own_names(parquet.read(data), options)
    if stata.recognises(data):
        return _with_own_names(stata.read(data), options)
    if arff.recognises(data):
        return _with_own_names(arff.read(data, options.encoding), options)
    if svmlight.recognises(name, data):
        return _with_own_names(svmlight.read(data, expected), options)
    foreign.refuse_known(data)
    return delimited.read(data, options, expected)


def _with_own_names(table: Table, options: FileOptions) -> Table:
    if options.no_header:
        raise InputError(f"This format names its own columns; leave out {option('no_header')}.")
    return table


def _read_archive(data: bytes, options: FileOptions, expected: set[str]) -> Table:
    import zipfile  # these two take a small CSV's whole reading time to load

    from . import workbook

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        members = archive.namelist()
    if all(member.endswith(".npy") for member in members):
        return _with_own_names(npz.read(data), options)
    if "xl/workbook.bin" in members or "content.xml" in members:
        return workbook.read_other(data, options, expected)
    for folder, kind in (
        ("word/", "a Word document"),
        ("ppt/", "a PowerPoint file"),
        ("Index/", "an Apple Numbers file"),
    ):
        if any(member.startswith(folder) and member.endswith((".xml", ".iwa")) for member in members):
            raise foreign.refusal(kind)
    if "[Content_Types].xml" in members:
        return workbook.read_xlsx(data, options, expected)
    raise InputError("This is a zip archive, not a table; unpack it first.")
