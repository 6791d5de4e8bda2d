"""Every tolerance that a bound rests on, each with its derivation.

A threshold that only chooses what to try lives beside its code. A direction's clearance on a row is
|z . v| / (|z| . |v|), with the absolute values taken entry by entry.
"""

# One float64 operation errs by at most this share of its result. A sum of k products, in any order, errs by
# at most (k + 1) * ROUNDOFF of the sum of their sizes.
ROUNDOFF = 2.0**-53

# That holds only where nothing underflows or overflows, so checks refuse numbers outside this range.
# A product of two such numbers is still a normal float.
SMALLEST, LARGEST = 1e-140, 1e140

# Bounds cover every direction of clearance above 1e-12. Moving each entry of a row by at most this share of
# itself, 2.3e-13, moves its value by less than that clearance, so the row keeps its side.
PERTURBATION = 2.0**-42

# What is left of the clearance after such a move, 0.77e-12, less 3% for the rounding of what it is used in.
CLEARANCE_LEFT = 0.75e-12

# A circuit's remainder is held to PERTURBATION as computed. With this many rows its rounding adds 4.6e-13,
# and the two together stay below 1e-12.
LONGEST_CIRCUIT = 4096

# Results have a clearance above 1e-14. A recount asks for twice that, which allows for the rounding of a
# sum of 90 terms at its worst. Longer sums add their own ROUNDOFF a term.
RETURNED_CLEARANCE = 2e-14

# Over a box in the cube, a unit row's value and radius are sums of at most 17 terms whose sizes, with a
# slack that matters, add up to at most 8. So they err by 18 * 8 * ROUNDOFF = 1.6e-14 together.
BOX_ROUNDING = 3e-14

# Centres of boxes this narrow are still exact floats, so a box's halves leave no crack.
FINEST_BOX = 2.0**-44

# A tile holds rows in float32, scaled to radius 1, with this added to the radius. In units of 2**-24, loading
# errs by 25, and each halving, which rounds a value of at most 2 and a radius of at most 1, by 3. A tile is
# loaded afresh after TILE_HALVINGS, plus at most 3, so all of it stays below 160, and the margin is 256.
TILE_MARGIN, TILE_HALVINGS = 2.0**-16, 40

# A float32 sum of k weights, each rounded once, is too high by at most (k + 1) * 2**-24 of itself.
# Twice that is taken off for each term.
SINGLE_ROUNDOFF = 2.0**-23

# Added to the offset of each row of a conflict, at radius 1. Scaling a row of 15 slopes, and summing its
# radius, errs by 22 * 2**-24. Four steps of mixing add 8 * 3 and the mix's own radius 16, each as a share of
# the rows' summed radii: 62 * 2**-24 in all, less than half the margin.
CONFLICT_MARGIN, LONGEST_CONFLICT = 2.0**-17, 5

# The lookahead holds a row of radius 1 in int16, with COARSE_UNIT for 1. Its highest value starts below 2 and
# falls by at most 2, so nothing overflows. The falls are whole numbers, so the value's fraction never decides
# its sign. The margin is for the few float32 steps that scale the value and the slopes: under 0.01 in all.
COARSE_UNIT, COARSE_MARGIN = 8192.0, 0.25

# The same for a leaf, in float64: 17 rows of at most 2 in size, over 17 coordinates, err by under 1e-14.
LEAF_MARGIN = 1e-13

# Losses this close, as a share of themselves, are tied, and a search stops at (1 - TIE) of the incumbent's.
# A nested search halves its tie, so that what it proves is enough for the search around it.
TIE = 1e-10

# Lost weights are summed in blocks of SUM_BLOCK, so even 1e8 of them err by (4096 + 24,415) * ROUNDOFF,
# 3e-12. A packing's shares err by ROUNDOFF each, and it stops at MOST_SHARES of them, 1.1e-11. Nesting adds
# such errors on ever fewer rows, and SUM_ROUNDING is taken off the final bound for all of them.
SUM_BLOCK, MOST_SHARES, SUM_ROUNDING = 4096, 100_000, 1e-10

# Equal rows' costs are merged by compensated sums, and the cost of getting every row right is summed
# pairwise. Together they err by less than 128 * ROUNDOFF of the costs' summed sizes.
COST_ROUNDING = 2.0**-46

# Costs count as whole multiples of a step where they are within STEP_ERROR of themselves from one. Every
# loss is then as close to a multiple, and ten times that is taken off a bound that is rounded to the step.
STEP_ERROR = 1e-13

# The cover model ends once its bound is this close to the incumbent's loss, as a share of it. A back end's
# tolerance leaves up to 1.2e-10, and with TIE and SUM_ROUNDING the gap stays below the 1e-9 of `optimal`.
CLOSED_GAP = 3e-10

# A scorecard's threshold keeps this share, 2.3e-13, of the summed sizes of a row's terms from its total. A
# total of LONGEST_CARD terms errs by under half of that. So a threshold of clearance above 1e-12 passes,
# and one that passes has a clearance above 1e-14.
CARD_MARGIN, LONGEST_CARD = 2.0**-42, 1000

# A value counts as a decimal where it is within this share of itself from one: far less than CARD_MARGIN,
# so no threshold parts two rows whose decimals have equal totals.
DECIMAL_ERROR = 2.0**-50

# A box of k columns widens a row's totals by k times this share of the sizes of their terms and of the
# centres' terms. That covers DECIMAL_ERROR, 8 * ROUNDOFF, and the (2 * k + 6) * ROUNDOFF of centring and
# adding. SMALLEST_TOTAL is added for products that underflow, and no total may exceed LARGEST_TOTAL.
CARD_ROUNDING, SMALLEST_TOTAL, LARGEST_TOTAL = 2.0**-47, 1e-290, 1e300

# A range of thresholds is cut into at most 2048 buckets only if it is wider than FINEST_BUCKETS of its
# ends. An edge then errs by under 1e-4 of a bucket, and is moved out by BUCKET_MARGIN of one.
FINEST_BUCKETS, BUCKET_MARGIN = 1e-8, 1e-3
