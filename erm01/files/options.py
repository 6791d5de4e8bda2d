"""How to read a file, and which of its columns play which part."""

from dataclasses import dataclass

from ..errors import InputError

PROPENSITY_ESTIMATORS = ("elkan-noto", "sar-em")


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """What cannot always be told from the file itself."""

    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is {self.decimal!r}; use '.' or ','.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"--encoding is {self.encoding!r}; use a name such as utf-8 or cp1250."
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


@dataclass(frozen=True, kw_only=True)
class RiskOptions:
    """The four risk options of `solve`, with columns given by name."""

    propensity: str | float | None = None
    prior: float | None = None
    sampling: str = "single"
    sample_weight: str | None = None
