"""A box search of some rows on some columns, set up and run within the screen."""

import numpy as np

from ...arrays import Floats, Indices
from ...compiling.jit import allocator
from ..boxes.explore import bounding_call, bounding_geometry, every_row, explore, faces, outcome, set_up_work
from ..boxes.lemmas import no_lemmas
from ..boxes.records import Call, Members
from ..geometry.dense import copy
from ..geometry.relations import propose_relations
from ..geometry.rows import merge_rows
from .columns import Columns


@allocator
def search_bound(
    table: Columns, columns: Indices, rows: Members, target: float, give_up: float, thorough: bool, call: Call
) -> float:
    """What a box search proves of these rows on these columns, up to the target."""
    z, cost = np.empty((len(rows), len(columns) + 1)), np.empty(len(rows))
    for k in range(len(columns)):
        values = table.values[columns[k]]
        for t in range(len(rows)):
            z[t, k] = values[np.uint64(rows[t])]
    for t in range(len(rows)):
        cost[t] = table.cost[np.uint64(rows[t])]
    weight, floor = merge_rows(z, cost)
    call.work += 1000 + 4 * z.size
    members, count = every_row(len(weight)), 0
    for t in range(len(weight)):
        members[count] = t
        count += weight[t] > 0
    if floor >= target or count < 2:
        return floor
    z, weight = _with_sign_rows(table, columns, z, weight, members[:count], 2 * target)
    count = len(weight)
    geometry, nested = (
        bounding_geometry(z, weight, propose_relations(z, z.shape[1]), thorough),
        bounding_call(call, target - floor, call.budget),
    )
    nested[0].give_up = min(give_up - floor, nested[0].cutoff)
    explore(
        geometry,
        every_row(count),
        faces(geometry[0].shape[1], count),
        no_lemmas(),
        nested,
        np.empty(0, np.float32),
    )
    bound, best, work = outcome(nested)
    call.work, call.best = call.work + work + (1 + 8 * thorough) * set_up_work(z), floor + best
    return target if bound == target - floor else floor + bound


@allocator
def _with_sign_rows(
    table: Columns, columns: Indices, z: Floats, weight: Floats, rows: Members, heavy: float
) -> tuple[Floats, Floats]:
    """These rows, and a sign row for each signed column that varies among them."""
    count = len(rows)
    taken, own = np.empty((count + len(columns), z.shape[1])), np.empty(count + len(columns))
    for t in range(count):
        copy(z[rows[t]], taken[t])
        own[t] = weight[rows[t]]
    for k in range(len(columns)):
        sign, length, varies = table.signs[columns[k]], 0.0, False
        for t in range(len(rows) if sign else 0):
            length = max(length, abs(taken[t, k]))
            varies |= taken[t, k] * taken[t, -1] != taken[0, k] * taken[0, -1]
        if varies:
            for j in range(z.shape[1]):
                taken[count, j] = sign * length * (j == k)
            own[count], count = heavy, count + 1
    return taken[:count], own[:count]
