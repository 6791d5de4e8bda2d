"""Whole numbers and short decimals of many digits, such as epoch times, whose last digits are data.

A bound ignores what lies within 1e-12 of a row's size. So these columns lose their offsets and common parts
before a search, and its rule is then put back in the caller's units. See docs/internals/method.md.
"""

TOO_FINE = (
    "Some columns hold exact numbers that differ only beyond their 11th digit, as epoch times can, and "
    "float64 cannot carry every rule on those digits, or its proof. Subtract the offset, give a difference "
    "such as end - start as a column in place of one of the two, or round to a coarser unit."
)
TOO_LONG_A_TOTAL = (
    "A better card may rest on digits beyond the 12th of its totals, as where large amounts are added to "
    "small decimals, and float64 cannot carry those. Give the large columns in a larger unit, round the "
    "small ones, or cut the columns into bins."
)
