"""The stumps, and the hyperplanes of clearance above 1e-12, that keep to some signs."""

import numpy as np

from .. import Floats, Wholes, require
from ..fields import Fields, Watch
from ..numbers import called_positive
from ..rules import Losses, Rules, Target
from .scope import Scope
from .subsets import bound_subsets
from .table import Table
from .targets import rule_out_planes, rule_out_stumps


class Hyperplanes(Rules):
    """On at most `max_features` columns, counting the `included` ones.

    The stumps that keep to that are among them, whatever their clearance.
    """

    def __init__(self, fields: Fields, X: Floats) -> None:
        columns = X.shape[1]
        self.max_features, self.signs = fields.whole(1, columns), fields.wholes(-1, 1, columns)
        self.direction = fields.floats(columns + 1, any_size=True)  # the coefficients, then the intercept
        may_include = fields.version > 2 and not isinstance(self, Stumps)
        self.included = fields.subset(columns) if may_include else np.empty(0, np.int64)
        used = np.union1d(np.flatnonzero(self.direction[:-1]), self.included)
        require(len(used) <= self.max_features, "its classifier uses too many columns")
        require((self.signs * self.direction[:-1] >= 0).all(), "its classifier breaks a sign")
        self.called, self.added_rows = called_positive(X, self.direction), int(np.count_nonzero(self.signs))
        self.scope = Scope.of(X, self.signs, self.max_features, self.included)

    def least_loss(self, fields: Fields, losses: Losses) -> int:
        tables = Tables(self.scope, losses, self._differences(fields), fields.watch)
        bound = min(tables.stumps(), bound_subsets(fields, tables.searched, self.scope, losses.need))
        require(bound >= losses.need, "it states a higher bound than it shows")
        self.too_fine = tables.too_fine
        return min(bound, tables.searched.floor) if self.too_fine else bound

    def rule_out(self, fields: Fields, target: Target) -> None:
        rule_out_stumps(self.scope, target, fields.watch)
        if self.max_features > 1:
            scope, too_fine = self.scope.changed(self._differences(fields), fields.watch)
            require(not too_fine, "the rows hold exact data that is finer than its steps reach")
            rule_out_planes(fields, scope, target)

    def _differences(self, fields: Fields) -> Wholes | None:
        """With these, even if there are none, the steps are about the changed columns."""
        if not (fields.version == 2 or (fields.version > 2 and fields.whole(0, 1))):
            return None
        differences = fields.wholes(-(1 << 40), 1 << 40, 3 * fields.whole(0, 1024)).reshape(-1, 3)
        is_whole_table = self.max_features == len(self.scope.signs)
        require(is_whole_table or not len(differences), "a difference takes several columns")
        return differences


class Stumps(Hyperplanes):
    def __init__(self, fields: Fields, X: Floats) -> None:
        super().__init__(fields, X)
        require(self.max_features == 1, "a stump has one column")

    def least_loss(self, fields: Fields, losses: Losses) -> int:
        return Tables(self.scope, losses, None, fields.watch).stumps()


class Tables:
    """The rows on the given columns, for the stumps, and on those that the steps are about."""

    def __init__(self, scope: Scope, losses: Losses, differences: Wholes | None, watch: Watch) -> None:
        self._watch = watch
        self.searched = self._given = Table.of(scope.X, losses.cost, scope.signs, losses.cap, watch)
        scope, self.too_fine = scope.changed(differences, watch)
        if differences is not None:
            self.searched = Table.of(scope.X, losses.cost, scope.signs, losses.cap, watch)

    def stumps(self) -> int:
        """They need no clearance, and no step."""
        least = self._given.cap
        for column in range(len(self._given.values)):
            self._watch()
            least = min(least, self._given.sweep(column, None))
        return least
