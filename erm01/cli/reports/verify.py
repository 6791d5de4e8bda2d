"""The record of `erm01 verify`."""

from functools import partial

from ..render import View, rule_lines
from .common import sheet_of, what_it_does

CSV_FIELDS = ("instance", "optimal", "risk", "lower_bound", "rule", "claim")
VERIFICATION = View(
    sheet=partial(sheet_of, fields=CSV_FIELDS, optional=()),
    page=lambda record: (
        *rule_lines("The proof holds, for the rule:", record["rule"]),
        f"It {what_it_does(record, record)}.",
        *record["claim"].splitlines(),
    ),
)
