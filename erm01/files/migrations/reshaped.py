"""Stand-ins for classes of 0.1.0 whose fields have changed. Unpickling one turns it into today's."""

from dataclasses import replace
from typing import Any

from ...columns.encoding import Encoding
from ...problem.scorer import names_of
from ...solving import consensus


class _StandIn:
    def _become(self, today: Any) -> None:
        vars(self).update(vars(today))
        self.__class__ = type(today)


class Consensus(_StandIn):
    def __setstate__(self, state: dict[str, Any]) -> None:
        self._become(consensus.Consensus(**state))


class OneHotClassifier(_StandIn):
    def __setstate__(self, state: dict[str, Any]) -> None:
        classifier = state["classifier"]
        encoding = classifier.encoding or Encoding.of_one_hot(names_of(classifier), state["one_hot"])
        self._become(replace(classifier, encoding=encoding))
