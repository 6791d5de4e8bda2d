"""The kernels under a goal. They stand apart, so that only those who set a goal wait for them to compile."""

from ..arrays import Floats, Indices
from ..compiling.jit import kernel
from .aim import AIM, Aim, offer_thresholds
from .annealing import anneal_cards
from .boxes import BOXES, Boxes
from .cells import CELLS, Cells
from .flag_cells import FLAG_CELLS, FlagCells
from .flag_table import FLAG_TABLE, FlagTable
from .flag_walk import walk_flags
from .merged_table import TABLE, Table
from .walk import walk_subsets


@kernel(f"({AIM}, {TABLE}, {CELLS}, {BOXES}, i8[::1], i8[::1], i8, i8[::1], i8)")
def walk_for(
    aim: tuple,
    table: tuple,
    cells: tuple,
    boxes: tuple,
    places: Indices,
    bounds: Indices,
    fixed: int,
    best: Indices,
    budget: int,
) -> tuple[int, int, int]:
    return walk_subsets(
        Table(*table), Cells(*cells), Boxes(*boxes), places, bounds, fixed, best, budget, Aim(*aim)
    )


@kernel(f"({AIM}, {TABLE}, {FLAG_TABLE}, {FLAG_CELLS}, {BOXES}, i8[::1], i8[::1], i8, i8[::1], i8)")
def flag_walk_for(
    aim: tuple,
    table: tuple,
    flags: tuple,
    cells: tuple,
    boxes: tuple,
    places: Indices,
    bounds: Indices,
    fixed: int,
    best: Indices,
    budget: int,
) -> tuple[int, int, int]:
    own = Table(*table), FlagTable(*flags), FlagCells(*cells), Boxes(*boxes)
    return walk_flags(own[0], own[1], own[2], own[3], places, bounds, fixed, best, budget, Aim(*aim))


@kernel(f"({AIM}, {TABLE}, i8, f8[:, ::1], f8, i8[::1])")
def anneal_for(
    aim: tuple, table: tuple, max_features: int, chances: Floats, heat: float, best: Indices
) -> int:
    return anneal_cards(Table(*table), max_features, chances, heat, best, Aim(*aim))


@kernel(f"({AIM}, f8[:, ::1], f8[::1], i8[:, ::1], i8[::1], i8[::1], i8[::1])")
def offer_card(
    aim: tuple,
    values: Floats,
    powers: Floats,
    sums: Indices,
    columns: Indices,
    points: Indices,
    best: Indices,
) -> tuple[float, float]:
    return offer_thresholds(values, powers, sums, sums.shape[1], columns, columns, points, best, Aim(*aim))
