"""How to read a file, and which of its columns play which part."""

from dataclasses import dataclass

from ..errors import InputError
from ..wording import option


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """What cannot always be told from the file itself."""

    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"{option('decimal')} is {self.decimal!r}; use '.' or ','.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"{option('encoding')} is {self.encoding!r}; use a name such as utf-8 or cp1250."
            ) from None


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    label: str = "s"
    positive: str | None = None
    truth: str | None = None
    features: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    one_hot: tuple[str, ...] = ()
    drop_missing: bool = False
    file: FileOptions = FileOptions()
