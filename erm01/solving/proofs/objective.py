"""A problem's objective as the checker works it out for itself."""

from erm01_checker.objectives import BUDGET, F1, FLOOR, RISK, Objective
from erm01_checker.risk import population_of, risk_of_costs, risk_of_labels

from ...problem.costs import CostTerms
from ...problem.risk import RiskTerms


def checkers_objective(terms: RiskTerms) -> Objective:
    if isinstance(terms, CostTerms):
        return Objective(RISK, risk_of_costs(terms.given, terms.marginal))
    options, labelling = terms.options, terms.plain.options
    prior = None if labelling.prior is None else float(labelling.prior)
    case_control = labelling.sampling == "case-control"
    population = population_of(terms.labelled, terms.weight, labelling.propensity, prior, case_control)
    if options.budget is not None:
        return Objective(BUDGET, population, options.budget)
    if options.min_recall is not None:
        return Objective(FLOOR, population, options.min_recall)
    if options.is_plain:
        return Objective(RISK, risk_of_labels(population, options.miss_cost))
    return Objective(F1, population)
