"""Stand-ins for classes of 0.1.0 whose fields have changed. Unpickling one turns it into today's."""

from abc import ABC
from dataclasses import replace
from typing import Any

from ...columns import encoding as encodings
from ...columns.encoding import Encoding
from ...problem.scorer import names_of
from ...solving import consensus


def _become(stand_in: Any, today: Any) -> None:
    vars(stand_in).update(vars(today))
    stand_in.__class__ = type(today)


class Consensus:
    def __setstate__(self, state: dict[str, Any]) -> None:
        _become(self, consensus.Consensus(**state))


class RawTable:
    def __setstate__(self, state: dict[str, Any]) -> None:
        _become(self, encodings.RawTable(**state))


class OneHotClassifier(ABC):  # noqa: B024 (an object can change its class only to one of the same base)
    def __setstate__(self, state: dict[str, Any]) -> None:
        classifier = state["classifier"]
        encoding = classifier.encoding or Encoding.of_one_hot(names_of(classifier), state["one_hot"])
        _become(self, replace(classifier, encoding=encoding))
