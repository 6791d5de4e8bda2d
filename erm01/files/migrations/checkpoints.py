"""The checkpoints of 0.1.0, whose digest was of the rows and their costs alone."""

from dataclasses import replace

import numpy as np

from erm01_solvers.search.journal import digest

from ...families.family import Family
from ...families.signs import SignedFamily, implies_signs
from ...problem.checked import Problem
from ...solving.checkpoint import problem_parts
from ...solving.checkpoint_file import Best, Contents


def upgraded(kept: Contents, fresh: Contents, problem: Problem, family: Family) -> Contents:
    """For one of these rows whose search is now another. Any other comes back as it is."""
    if not problem.terms.options.is_plain or kept.problem_sha256 != digest(*problem_parts(problem)):
        return kept
    if isinstance(family, SignedFamily) and implies_signs(
        problem.features, problem.encoding, family.signs, problem.X
    ):
        return replace(fresh, options=kept.options)  # its rule may get round the sign of a category
    # It took the last digits of exact columns for rounding, so only its classifier is kept.
    least = float(np.minimum(problem.terms.cost, 0).sum())
    best = kept.result and Best(kept.result.classifier, least, kept.result.solver)
    return Contents(fresh.problem_sha256, kept.options, best)
