"""The fields of a model file, each checked as it is taken."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import InputError


@dataclass(frozen=True)
class Fields:
    document: Mapping[str, Any]

    def take(self, name: str, is_valid: Callable[[Any], bool]) -> Any:
        if name not in self.document or not is_valid(self.document[name]):
            raise InputError(
                f"The model's {name!r} is missing or does not fit the rest; save the model again."
            )
        return self.document[name]


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def are_numbers(values: Any, count: int) -> bool:
    return isinstance(values, list) and len(values) == count and all(map(is_number, values))
