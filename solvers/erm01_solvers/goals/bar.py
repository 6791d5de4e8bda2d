"""The bar that a rule must clear to win: two corners in the plane of (gain, load).

A rule wins if it has at least the gain and at most the load of either corner. Corner 0 asks for a better
main figure. Corner 1 asks for a tie in that, and a better second figure. More gain or less load never
turns a winner into a loser, so a region is closed once even its best case clears neither corner.

A bar is an array of int64. These are plain functions, which a kernel takes as `subroutine(clears)`.
"""

from ..arrays import Indices

GAIN, LOAD = 0, 2  # each has corner 0, and then corner 1
CAPS_LOAD, GAIN_TIE, LOAD_TIE, BAR_SIZE = 4, 5, 6, 7


def clears(bar: Indices, gain: int, load: int) -> bool:
    return (gain >= bar[GAIN] and load <= bar[LOAD]) or (gain >= bar[GAIN + 1] and load <= bar[LOAD + 1])


def lift(bar: Indices, gain: int, load: int) -> None:
    """Raise the bar past a rule that cleared it. Corner 0 never falls, so ties cannot drift downwards."""
    if bar[CAPS_LOAD]:
        bar[GAIN] = max(bar[GAIN], gain + bar[GAIN_TIE] + 1)
        bar[GAIN + 1], bar[LOAD + 1] = bar[GAIN] - 2 * bar[GAIN_TIE] - 1, load - bar[LOAD_TIE] - 1
    else:
        bar[LOAD] = min(bar[LOAD], load - bar[LOAD_TIE] - 1)
        bar[LOAD + 1], bar[GAIN + 1] = bar[LOAD] + 2 * bar[LOAD_TIE] + 1, gain + bar[GAIN_TIE] + 1


def settled_bound(bar: Indices) -> int:
    """A `Reached.bound`, once no open region can clear corner 0."""
    return int(bar[GAIN] - 1 if bar[CAPS_LOAD] else bar[LOAD] + 1)


def admit_ties(bar: Indices) -> None:
    """Lower the bar to the rule that last lifted it, for a simpler rule that may only tie in both figures."""
    if bar[CAPS_LOAD]:
        bar[LOAD + 1] = min(bar[LOAD + 1] + 2 * bar[LOAD_TIE] + 1, bar[LOAD])
    else:
        bar[GAIN + 1] = max(bar[GAIN + 1] - 2 * bar[GAIN_TIE] - 1, bar[GAIN])
