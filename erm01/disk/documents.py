"""Our JSON files, checked against the types that describe them."""

import sys
from typing import Annotated, Any, TypeVar

import msgspec

from ..errors import InputError

Shape = TypeVar("Shape")
Finite = Annotated[float, msgspec.Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Position = Annotated[int, msgspec.Meta(ge=0)]


class DamagedDocument(InputError):
    """The message says what is wrong, and where. Whoever opened the file adds its name and the cure."""


def validated(document: Any, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(document, shape)
    except (msgspec.ValidationError, RecursionError) as error:
        raise DamagedDocument(str(error)) from None


def require_fit(fits: bool, field: str) -> None:
    """For what no type can say, such as a length that another field sets."""
    if not fits:
        raise DamagedDocument(f"`{field}` does not fit the other fields")
