"""The stumps, and the hyperplanes of clearance above 1e-12, that keep to some signs."""

import numpy as np

from .. import Floats, ProofError, Wholes, require
from ..fields import Fields, Watch
from ..numbers import called_positive
from ..rules import Losses, Rules, Target
from .exact import changed, is_too_fine, long_columns
from .subsets import bound_subsets
from .table import Table


class Hyperplanes(Rules):
    """On at most `max_features` columns. The stumps are among them, whatever their clearance."""

    def __init__(self, fields: Fields, X: Floats) -> None:
        columns = X.shape[1]
        self.X, self.max_features = X, fields.whole(1, columns)
        self.signs = fields.wholes(-1, 1, columns)
        self.direction = fields.floats(columns + 1, any_size=True)  # the coefficients, then the intercept
        coef = self.direction[:-1]
        require(np.count_nonzero(coef) <= self.max_features, "its classifier uses too many columns")
        require((self.signs * coef >= 0).all(), "its classifier breaks a sign")
        self.called, self.added_rows = called_positive(X, self.direction), np.count_nonzero(self.signs)

    def least_loss(self, fields: Fields, losses: Losses) -> int:
        tables = Tables(self, losses, self._differences(fields), fields.watch)
        bound = min(tables.stumps(), bound_subsets(fields, tables.searched, self.max_features, losses.need))
        require(bound >= losses.need, "it states a higher bound than it shows")
        self.too_fine = tables.too_fine
        return min(bound, tables.searched.floor) if self.too_fine else bound

    def rule_out(self, fields: Fields, target: Target) -> None:
        raise ProofError("these classifiers have no steps for a budget or a floor")

    def _differences(self, fields: Fields) -> Wholes | None:
        """With these, even if there are none, the steps are about the changed columns."""
        if not (fields.version == 2 or (fields.version > 2 and fields.whole(0, 1))):
            return None
        differences = fields.wholes(-(1 << 40), 1 << 40, 3 * fields.whole(0, 1024)).reshape(-1, 3)
        is_whole_table = self.max_features == self.X.shape[1]
        require(is_whole_table or not len(differences), "a difference takes several columns")
        return differences


class Stumps(Hyperplanes):
    def __init__(self, fields: Fields, X: Floats) -> None:
        super().__init__(fields, X)
        require(self.max_features == 1, "a stump has one column")

    def least_loss(self, fields: Fields, losses: Losses) -> int:
        return Tables(self, losses, None, fields.watch).stumps()


class Tables:
    """The rows on the given columns, for the stumps, and on those that the steps are about."""

    def __init__(self, rules: Hyperplanes, losses: Losses, differences: Wholes | None, watch: Watch) -> None:
        X, signs, self._watch = rules.X, rules.signs, watch
        self.searched = self._given = Table.of(X, losses.cost, signs, losses.cap, watch)
        long = long_columns(X) if rules.max_features > 1 or differences is not None else {}
        if differences is not None:
            X, signs, long = X.copy(), signs.copy(), changed(long, differences)
            for j, whole in long.items():
                X[:, j] = whole
            signs[differences[:, 1]] = 0  # a source's coefficient changes; a target's does not
            self.searched = Table.of(X, losses.cost, signs, losses.cap, watch)
        self.too_fine = rules.max_features > 1 and is_too_fine(list(long.values()))

    def stumps(self) -> int:
        """They need no clearance, and no step."""
        least = self._given.cap
        for column in range(len(self._given.values)):
            self._watch()
            least = min(least, self._given.sweep(column, None))
        return least
