"""The type of the label column."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PositiveLabel:
    """The value that was named as marking the labelled rows."""

    value: str
    column: str | None = None  # where it had a name
