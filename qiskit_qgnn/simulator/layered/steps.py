"""A circuit rewritten as the steps that the sweeps run: one diagonal, and then a real RY on each qubit.

A turn is a phase on |1>, an RY and another phase, and both phases join the diagonals beside them. An RY of over a
quarter turn would have a large tangent, so it hands an X back to the layer before, which reverses the qubit's
couplings on its way.

A diagonal is never held whole. Its entry is that of a table for the lowest ten qubits or so, which make a row, times
a factor for the row, which is a product of one factor for each of those qubits.
"""

import math
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.simulator.diagonals import fill_table, product, spread, start_table
from qiskit_qgnn.simulator.layout import ROW_QUBITS, double_by, load_complex, split_qubits, store_complex
from qiskit_qgnn.simulator.simd import MOST_LANE_QUBITS, lane_qubits, popcount
from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros


class Steps(NamedTuple):
    """All but the last two are [1 + layer, qubit], with some spare qubits that stay at rest."""

    tangents: Floats
    cosines: Floats
    signs: Floats  # -1 where the turn has handed back an X
    before: Complexes
    after: Complexes
    phases: Complexes  # [1 + layer]: the global ones
    start: Complexes  # [qubit, bit]


class Tables(NamedTuple):
    factors: Complexes  # as `diagonals` reads them
    in_row: Floats  # [vector in its row, real or imaginary, lane]
    by_row: Floats  # [row, real or imaginary, lane]: of the higher qubits, alone and with the lanes' qubits
    across: Complexes  # [row, qubit of a vector in its row]: of the higher qubits with that one
    of_row: Floats  # as `in_row`: the last two together, for the row in hand


@kernel
def allocate_steps(num_qubits: int, layers: int) -> Steps:
    shape = 1 + layers, num_qubits + MOST_LANE_QUBITS
    return Steps(
        zeros(shape, np.float64),
        empty(shape, np.float64),
        empty(shape, np.float64),
        empty(shape, np.complex128),
        empty(shape, np.complex128),
        empty(1 + layers, np.complex128),
        empty((shape[1], 2), np.complex128),
    )


@kernel
def allocate_tables(state: Floats, num_qubits: int, swept_qubits: int) -> Tables:
    vector_qubits, row_qubits = split_qubits(state, swept_qubits)
    size = max(num_qubits, lane_qubits(state))
    lanes = 1 << lane_qubits(state)
    rows = 1 << (vector_qubits - row_qubits)
    return Tables(
        empty((size, size), np.complex128),
        empty((1 << row_qubits, 2, lanes), state.dtype),
        empty((rows, 2, lanes), state.dtype),
        empty((rows, ROW_QUBITS), np.complex128),
        empty((1 << row_qubits, 2, lanes), state.dtype),
    )


@inlined
def _square(number: complex) -> float:
    return number.real * number.real + number.imag * number.imag


@inlined
def _unit(number: complex, size: float) -> complex:
    return (
        complex(number.real / size, number.imag / size) if size else -1j
    )  # any will do, and this is that of an RX


@kernel
def write_steps(steps: Steps, turns: Complexes) -> None:
    tangents, cosines, signs, before, after, phases, start = steps
    for layer in range(len(phases)):
        phases[layer] = 1
    for qubit in range(len(start)):
        is_flipped = False
        whole = 1 + 0j, 0j
        for layer in range(len(phases) - 1, -1, -1):
            whole = (turns[qubit, layer, 0], turns[qubit, layer, 1]) if qubit < len(turns) else (1 + 0j, 0j)
            if is_flipped:
                whole = product(-1j, whole[1]), product(-1j, whole[0])
            top, bottom = whole
            is_flipped = _square(bottom) > _square(top)
            if is_flipped:
                top, bottom = product(-1j, bottom.conjugate()), product(1j, top.conjugate())
            cos = math.sqrt(_square(top))
            sin = math.sqrt(_square(bottom))
            top = _unit(top, cos)
            bottom = _unit(bottom, sin)
            tangents[layer, qubit] = sin / cos
            cosines[layer, qubit] = cos
            signs[layer, qubit] = -1.0 if is_flipped else 1.0
            before[layer, qubit] = product(top, bottom).conjugate()
            after[layer, qubit] = product(bottom, top.conjugate())
            phases[layer] = product(phases[layer], top)
        start[qubit, 0] = whole[0]
        start[qubit, 1] = product(whole[1], after[0, qubit].conjugate())


@kernel
def write_tables(tables: Tables, steps: Steps, couplings: Floats, layer: int, is_inverse: bool) -> None:
    """The diagonal before this layer's RY gates, times their cosines. Past the last layer, the phases that are left.

    `couplings` is [qubit, lower qubit, layer].
    """
    factors = tables.factors
    has_turns = layer < len(steps.phases)
    scale = steps.phases[layer] if has_turns else 1 + 0j
    for qubit in range(len(factors)):
        factors[qubit, qubit] = steps.after[layer - 1, qubit] if layer else 1 + 0j
        if has_turns:
            factors[qubit, qubit] = product(factors[qubit, qubit], steps.before[layer, qubit])
            scale = product(scale, complex(steps.cosines[layer, qubit]))
        for other in range(qubit):
            factors[qubit, other] = 1
            if layer and has_turns and qubit < len(couplings) and couplings[qubit, other, layer - 1]:
                sign = steps.signs[layer, qubit] * steps.signs[layer, other]
                half = sign * couplings[qubit, other, layer - 1] / 2
                root = complex(math.cos(half), math.sin(half))
                phase = product(root, root)
                scale = product(scale, root.conjugate())
                factors[qubit, qubit] = product(factors[qubit, qubit], phase)
                factors[other, other] = product(factors[other, other], phase)
                factors[qubit, other] = product(phase, phase).conjugate()
    for qubit in range(len(factors) if is_inverse else 0):
        for other in range(qubit + 1):
            factors[qubit, other] = factors[qubit, other].conjugate()
    _fill(tables, scale)


@inlined
def _fill(tables: Tables, scale: complex) -> None:
    factors, in_row, by_row, across, _ = tables
    lane_bits = lane_qubits(in_row)
    row_qubits = popcount(len(in_row) - 1)
    high_qubits = popcount(len(by_row) - 1)
    first_high = lane_bits + row_qubits
    start_table(in_row, factors, scale)
    fill_table(in_row, factors, lane_bits, row_qubits)
    store_complex(by_row, 0, spread(by_row, 1 + 0j))
    fill_table(by_row, factors, first_high, high_qubits)
    for low in range(row_qubits):
        across[0, low] = 1
    for high in range(high_qubits):
        for row in range(1 << high):
            for low in range(row_qubits):
                across[row + (1 << high), low] = product(
                    across[row, low], factors[first_high + high, lane_bits + low]
                )


@inlined
def write_row(tables: Tables, row: int, row_qubits: int) -> None:
    store_complex(tables.of_row, 0, load_complex(tables.by_row, row))
    for low in range(row_qubits):
        double_by(tables.of_row, 0, 1 << low, spread(tables.of_row, tables.across[row, low]))
