"""Whole numbers and short decimals of many digits, such as epoch times, whose last digits are data.

A bound ignores what lies within 1e-12 of a row's size. So these columns lose their offsets and common parts
before a search, and its rule is then put back in the caller's units. docs/method.md has the argument.
"""
