"""The one list of the families, and the door at which the public keywords become one of them."""

from functools import cache
from pkgutil import resolve_name
from typing import Any

from ..checks import check_choice
from ..errors import InputError
from ..wording import option
from .family import Family

# A family loads on first use, so that help needs no numpy.
FAMILIES = {
    "linear": "erm01.families.linear.family:Hyperplanes",
    "stump": "erm01.families.stump:Stumps",
    "tree": "erm01.families.tree.family:Trees",
    "scorecard": "erm01.families.scorecard.family:Scorecards",
}
DEFAULT_FAMILY = "linear"


def family_named(name: str, **options: Any) -> Family:
    """An option that is None was not given."""
    kind, given = family_class(name), {key: value for key, value in options.items() if value is not None}
    for key in given:
        if not kind.takes(key):
            raise InputError(f"The {name} family takes no {option(key)}; leave it out.")
    return kind(**given)


def family_class(name: str) -> type[Family]:
    check_choice("family", name, FAMILIES)
    return _loaded(FAMILIES[name])


def family_classes() -> list[type[Family]]:
    return list(map(family_class, FAMILIES))


_loaded = cache(resolve_name)
