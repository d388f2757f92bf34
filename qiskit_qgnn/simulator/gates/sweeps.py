"""The forward and the adjoint sweep through a list of operations.

An operation is (number, first qubit, second qubit). It applies that 4x4 matrix, or, with a first qubit of
-1, that table of diagonal angles. `bounds[k]` is where state k's operations start.
"""

import numpy as np

from qiskit_qgnn.simulator.gates.pairs import (
    PLACEMENTS,
    apply_pair,
    collect,
    correlate_pair,
    lay_out,
    placement_of,
)
from qiskit_qgnn.simulator.gates.phases import apply_phases, fill_phases, undo_phases
from qiskit_qgnn.simulator.simd import splat, store
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import zeros


@kernel
def evolve(
    states: Floats,
    operations: Ints,
    bounds: Ints,
    matrices: Floats,
    angles: Floats,
    entries: Ints,
    table: Floats,
) -> None:
    terms, laid_out = zeros((16, 2, states.shape[3]), states.dtype), -1
    for index in range(len(states)):
        state = states[index]
        for at in range(2 * len(state)):
            store(state, at, splat(state, 0.0))
        state[0, 0, 0] = 1
        for at in range(bounds[index], bounds[index + 1]):
            number, first, second = operations[at, 0], operations[at, 1], operations[at, 2]
            if first < 0:
                fill_phases(table, angles[number], 1.0)
                apply_phases(state, table)
                continue
            placement = placement_of(state, first, second)
            if laid_out != PLACEMENTS * number + placement:
                laid_out = PLACEMENTS * number + placement
                lay_out(terms, matrices[number], entries, placement)
            apply_pair(state, terms, first, second, len(state))


@kernel
def adjoint(
    states: Floats,
    costates: Floats,
    operations: Ints,
    bounds: Ints,
    inverses: Floats,
    angles: Floats,
    entries: Ints,
    table: Floats,
) -> tuple[Floats, Floats]:
    """Run the operations backwards, consuming both states.

    Returns [state, matrix, entry, real or imaginary], the sum of conj(costate after)[row] times (state
    before)[column], and [state, table, i, j], the derivative in each diagonal angle.
    """
    products = zeros((len(states), len(inverses), 16, 2), np.float64)
    moments = zeros((len(states), len(angles), angles.shape[1], angles.shape[1]), np.float64)
    terms, sums = (
        zeros((16, 2, states.shape[3]), states.dtype),
        zeros((16, 2, states.shape[3]), states.dtype),
    )
    for index in range(len(states)):
        state, costate, laid_out = states[index], costates[index], -1
        for at in range(bounds[index + 1] - 1, bounds[index] - 1, -1):
            number, first, second = operations[at, 0], operations[at, 1], operations[at, 2]
            if first < 0:
                fill_phases(table, angles[number], -1.0)
                undo_phases(state, costate, table, moments[index, number])
                continue
            placement = placement_of(state, first, second)
            if laid_out != PLACEMENTS * number + placement:
                if laid_out >= 0:
                    collect(sums, products[index, laid_out // PLACEMENTS], entries, laid_out % PLACEMENTS)
                laid_out = PLACEMENTS * number + placement
                lay_out(terms, inverses[number], entries, placement)
            apply_pair(state, terms, first, second, len(state))
            correlate_pair((state, costate), sums, first, second, len(state))
            apply_pair(costate, terms, first, second, len(state))
        if laid_out >= 0:
            collect(sums, products[index, laid_out // PLACEMENTS], entries, laid_out % PLACEMENTS)
    return products, moments
