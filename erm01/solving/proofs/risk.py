"""A problem's risk as the checker works it out for itself."""

from erm01_checker.risk import Risk, risk_of_costs, risk_of_labels

from ...problem.costs import CostTerms
from ...problem.risk import RiskTerms


def checkers_risk(terms: RiskTerms) -> Risk:
    if isinstance(terms, CostTerms):
        return risk_of_costs(terms.given, terms.marginal)
    options, case_control = terms.options, terms.options.sampling == "case-control"
    prior = None if options.prior is None else float(options.prior)
    return risk_of_labels(
        terms.labelled, terms.weight, options.propensity, prior, case_control, options.miss_cost
    )
