"""Prove a bound on one table, by the method that suits it."""

import numpy as np

from erm01_checker.linear.table import Table

from ...proof_fields import Write, whole
from ..blocks import find_blocks
from ..geometry.relations import Relations, propose_relations
from ..geometry.rows import MOST_AXES, Rows
from ..methods import LOST_ROWS_FOR_MILP, is_discrete
from .boxes import BoxProof, ProofContext
from .circuits import CircuitProof
from .steps import Regions


def prove_table(
    table: Table,
    target: float,
    exact: bool,
    context: ProofContext,
    write: Write,
    blocks: bool = False,
    circuits: bool = True,
) -> float:
    """Writes a table's steps, and returns the bound that they show. `exact` is as in `BoxProof`.

    Without `circuits`, it gives up on a table that needs them from the start.
    """
    if len(table.values) < 2:
        return table.sweep(0, None) if table.values else table.floor
    write(whole(searched := target > table.floor))
    if not searched:
        return table.floor
    (z, weight), need = table.signed_rows(), target - table.floor
    relations = Relations(*propose_relations(z, MOST_AXES))
    if _suits_circuits(table, len(relations.basis) - 1, need / np.median(weight)):
        if not circuits:
            return -np.inf
        write(whole(0))
        unknown = np.zeros(len(z), bool)
        return table.floor + CircuitProof(z, weight, context.control).run(
            0, unknown, unknown, need, Regions(0, 0), write
        )
    proof = BoxProof(z, weight, relations, need, exact, context, write)
    if blocks and len(proof.layout.names):
        parts = find_blocks(Rows(proof.layout.geometry.z, proof.layout.geometry.weight))
        for part in parts if len(parts) > 1 else ():
            proof.add_lemma(part.astype(np.int32), need)
    return table.floor + proof.run()


def _suits_circuits(table: Table, columns: int, lost_rows: float) -> bool:
    """Where the solver's `auto` would turn from the boxes."""
    return (
        is_discrete(columns, len(table.cost), lambda: [len(values) for values in table.values])
        or columns > max(LOST_ROWS_FOR_MILP)
        or lost_rows <= LOST_ROWS_FOR_MILP.get(columns, -np.inf)
    )
