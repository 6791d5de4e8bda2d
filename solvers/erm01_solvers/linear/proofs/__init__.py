"""A second search, with the bound to reach known, that writes down a proof for `erm01_checker`.

It takes its rows, weights and frames from the checker, and leaves wider margins, so that the two agree.
"""
