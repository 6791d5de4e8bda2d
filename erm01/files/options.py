"""How to read a file, and which of its columns play which part."""

from dataclasses import dataclass

from ..checks import check_choice, check_switch
from ..disk.source import Source
from ..errors import InputError
from ..problem.options import RiskOptions, beside_cost
from ..wording import option


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """What cannot always be told from the file itself."""

    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    no_header: bool = False
    missing: tuple[str, ...] = ()  # the codes that stand for a gap, each perhaps as COLUMN=CODE
    date_order: str | None = None

    def __post_init__(self) -> None:
        check_switch("no_header", self.no_header)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"{option('decimal')} is {self.decimal!r}; use '.' or ','.")
        if self.date_order is not None:
            check_choice("date_order", self.date_order, ("dmy", "mdy", "ymd"))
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
    cost: str | None = None  # a column of signed costs, in place of the label
    features: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    one_hot: tuple[str, ...] = ()
    drop_missing: bool = False
    encode: bool = False
    unlabelled: Source | None = None
    file: FileOptions = FileOptions()

    def __post_init__(self) -> None:
        check_switch("encode", self.encode)
        if self.cost is not None and (self.unlabelled or self.label != ReadOptions.label):
            raise beside_cost("unlabelled" if self.unlabelled else "label")

    def check_beside(self, risk: RiskOptions) -> None:
        if self.cost is not None:
            risk.check_beside_cost()

    @property
    def other_files(self) -> list[str]:
        """Those that are read beside each instance."""
        return [self.unlabelled.name] if self.unlabelled else []
