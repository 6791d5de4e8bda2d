"""The encoding of a text file."""

from ...errors import InputError, warn
from ...wording import option

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
LEGACY = ("cp1252", "latin-1")  # the latter for the five bytes that the former leaves unused


def encoding_of(data: bytes) -> str:
    import chardet  # here, so that the other formats do not load it

    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=UNICODE + LEGACY)["encoding"]
    if encoding is None:
        raise not_a_table()
    if encoding.lower() not in UNICODE:
        warn(
            f"The text is not Unicode, so it was read as {encoding}. If names look wrong, "
            f"name its encoding with {option('encoding', ...)}."
        )
    return encoding


def not_a_table() -> InputError:
    return InputError(
        "This is not a table in a known format; save it as CSV, Excel, Parquet or NPZ. "
        f"If it is text, name its encoding with {option('encoding', ...)}."
    )


def not_encoded_as(encoding: str) -> InputError:
    return InputError(f"The text is not valid {encoding}; name its encoding with {option('encoding', ...)}.")
