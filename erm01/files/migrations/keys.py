"""The options that a stored result is filed under, spelled as its first release spelled them."""

from itertools import combinations
from typing import Any

Options = dict[str, Any]

# These stand in a key even at their defaults. Add none: a new option then leaves every earlier key as it is.
_READING: Options = {"label": "s", "positive": None, "truth": None, "drop_missing": False}
_READING |= {"features": [], "exclude": [], "one_hot": []}
_FILE: Options = {"sheet": None, "decimal": None, "encoding": None}
_SAMPLE: Options = {"sampling": "single", "sample_weight": None}
_RISK: Options = {"propensity": None, "propensity_features": None, "prior": None, **_SAMPLE}
_LIMITS: Options = {"solver": "auto", "time_limit": 60.0}
_SEARCH: Options = {"family": "linear", "max_features": None, **_LIMITS}
_COMPARISON: Options = {"methods": None, "family": None, "seed": 0, "folds": 5, "test_sha256": None}
ALWAYS_FILED = {
    "solve": _READING | _RISK | _SEARCH,
    "compare": _READING | _RISK | _LIMITS | _COMPARISON,
    "sensitivity": _READING | _SAMPLE | _SEARCH | {"propensities": None, "priors": None},
}


def filed_as(options: Options) -> list[Options]:
    """From the options that are not at their defaults. A new result is filed under the first.

    The others have a family's defaults spelled out, which 0.1.0 filed apart.
    """
    if (command := options.get("command")) not in ALWAYS_FILED:
        return [options]
    filed = ALWAYS_FILED[command] | options | {"file": _FILE | options.get("file", {})}
    defaults = {"max_depth": 2, "max_points": 5}
    if filed["family"] == "scorecard" and command != "compare":
        defaults["max_features"] = 5
    unsaid = [pair for pair in defaults.items() if pair[0] not in options]
    return [filed | dict(some) for count in range(len(unsaid) + 1) for some in combinations(unsaid, count)]
