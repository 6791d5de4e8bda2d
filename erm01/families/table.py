"""The one list of the families."""

from functools import cache
from importlib import import_module

from ..checks import check_choice
from .family import Family

# Each name with the module that holds its FAMILY. A module loads on first use, so that help needs no numpy.
FAMILIES = {
    "linear": "erm01.families.linear",
    "stump": "erm01.families.stump",
    "tree": "erm01.families.tree",
    "scorecard": "erm01.families.scorecard",
}


def family_named(name: str) -> Family:
    check_choice("family", name, FAMILIES)
    return _loaded(FAMILIES[name])


def family_of(classifier: object) -> Family:
    return next(family for family in map(family_named, FAMILIES) if isinstance(classifier, family.classifier))


@cache
def _loaded(module: str) -> Family:
    return import_module(module).FAMILY
