"""The steps run backwards, on a state and its *costate*, which is a diagonal observable times that state.

A gate's slope is Im <costate| its generator |state>. That is summed for Y while the RY gates are undone, and for Z
and ZZ with the diagonal. X follows from Z on both sides of an RY, unless its sine is too small to divide by.
"""

import numpy as np

from qiskit_qgnn.simulator.diagonals import product, write_lane_moments, write_moments
from qiskit_qgnn.simulator.layered.forward import overlaps
from qiskit_qgnn.simulator.layered.mirror import fold, unrotate_top
from qiskit_qgnn.simulator.layered.steps import (
    Tables,
    allocate_steps,
    allocate_tables,
    write_row,
    write_steps,
    write_tables,
)
from qiskit_qgnn.simulator.layout import ROW_QUBITS, load_complex, split_qubits, store_complex, times
from qiskit_qgnn.simulator.readout import halve
from qiskit_qgnn.simulator.rotations import (
    ADJOINT_QUBITS,
    lane_signs,
    lane_tangents,
    unrotate,
    unrotate_lanes,
)
from qiskit_qgnn.simulator.simd import lane_qubits, load, store, total
from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros


@inlined
def _unrotate_row(
    state: Floats, costate: Floats, signs: Floats, tangents: Floats, row: int, num_qubits: int, sums: Floats
) -> None:
    """Undo the RY gates on each block that starts with this row. sums[qubit] gets its terms for Y, by lane."""
    lane_bits = lane_qubits(state)
    high, row_qubits = split_qubits(state, num_qubits)
    start = row << row_qubits
    while high > 0:
        qubits = min(ADJOINT_QUBITS, high)
        block = 1 << max(high, row_qubits)
        high -= qubits
        if start & (block - 1) == 0:
            at = lane_bits + high
            own = tangents[at], tangents[at + 1], tangents[at + 2]
            found = unrotate(state, costate, 2 * start, 2 * (start + block), 2 << high, qubits, own)
            for qubit in range(qubits):
                store(sums, at + qubit, load(sums, at + qubit) + found[qubit])
    inverse = lane_tangents(signs, (-tangents[0], -tangents[1], -tangents[2], -tangents[3]))
    of_lanes = unrotate_lanes(state, costate, 2 * start, 2 * (start + (1 << row_qubits)), signs, inverse)
    for qubit in range(lane_bits):
        store(sums, qubit, load(sums, qubit) + of_lanes[qubit])


@inlined
def _write_y(sums: Floats, cosines: Floats, weight: float, y: Floats) -> None:
    """Each RY that was undone without its cosine has left the sums of the later passes too large."""
    lane_bits = lane_qubits(sums)
    high = len(y)
    while high > 0:
        low = max(high - ADJOINT_QUBITS, lane_bits) if high > lane_bits else 0
        for qubit in range(low, high):
            y[qubit] = weight * total(load(sums, qubit))
        for qubit in range(low, high):
            weight *= cosines[qubit] * cosines[qubit]
        high = low


@kernel
def _step_back(
    state: Floats,
    costate: Floats,
    tables: Tables,
    tangents: Floats,
    cosines: Floats,
    weight: float,
    y: Floats,
    moments: Floats,
) -> None:
    """y[qubit] gets `weight` times its RY's slope, and `moments` those of Im(conj(costate) state) before it."""
    num_qubits = len(y)
    lane_bits = lane_qubits(state)
    lanes = 1 << lane_bits
    vector_qubits, row_qubits = split_qubits(state, num_qubits)
    signs = lane_signs(state, num_qubits)
    y_sums = zeros((lane_bits + vector_qubits, lanes), state.dtype)
    in_row_sums = zeros((1 << row_qubits, lanes), state.dtype)
    row_sums = empty((len(tables.by_row), lanes), state.dtype)
    terms = empty((1 << row_qubits, lanes), state.dtype)
    by_qubit = empty((ROW_QUBITS, lanes), state.dtype)
    across = empty((len(row_sums), ROW_QUBITS), np.float64)
    for row in range(len(row_sums)):
        _unrotate_row(state, costate, signs, tangents, row, num_qubits, y_sums)
        write_row(tables, row, row_qubits)
        for offset in range(1 << row_qubits):
            at = (row << row_qubits) + offset
            phase = times(load_complex(tables.in_row, offset), load_complex(tables.of_row, offset))
            ket, bra = times(load_complex(state, at), phase), times(load_complex(costate, at), phase)
            store_complex(state, at, ket)
            store_complex(costate, at, bra)
            term = bra[0] * ket[1] - bra[1] * ket[0]
            store(terms, offset, term)
            store(in_row_sums, offset, load(in_row_sums, offset) + term)
        halve(terms, row_qubits, by_qubit, 0)
        store(row_sums, row, load(terms, 0))
        for low in range(row_qubits):
            across[row, low] = total(load(by_qubit, low))
    _write_y(y_sums, cosines, weight, y)
    first_high = lane_bits + row_qubits
    write_moments(in_row_sums, lane_bits, row_qubits, terms[0], moments)
    write_moments(row_sums, first_high, vector_qubits - row_qubits, terms[0], moments)
    write_lane_moments(row_sums, terms[0], moments)
    for high in range(vector_qubits - row_qubits - 1, -1, -1):
        for low in range(row_qubits):
            moments[first_high + high, lane_bits + low] = 0
        for row in range(1 << high):
            for low in range(row_qubits):
                moments[first_high + high, lane_bits + low] += across[row + (1 << high), low]
                across[row, low] += across[row + (1 << high), low]


@kernel
def sweep_back(
    states: Floats,
    costates: Floats,
    couplings: Floats,
    turns: Complexes,
    first: int,
    least_sine: float,
    is_mirrored: bool,
) -> tuple[Floats, Floats]:
    """The slopes in the couplings, and the torques from the turn `first` on. It consumes both arrays of states.

    Of a mirrored circuit's torques, only those about X mean anything.
    """
    count, num_qubits, _, layers = couplings.shape
    steps = allocate_steps(num_qubits, layers)
    swept_qubits = num_qubits - is_mirrored
    swept_vectors = states.shape[1] >> is_mirrored
    tables = allocate_tables(states, num_qubits, swept_qubits)
    signs = lane_signs(states, num_qubits)
    in_couplings = zeros(couplings.shape, np.float64)
    torques = zeros((count, num_qubits, 1 + layers, 3), np.float64)
    moments = zeros((num_qubits, num_qubits), np.float64)
    x, y, z = zeros(num_qubits, np.float64), empty(num_qubits, np.float64), empty(num_qubits, np.float64)
    for index in range(count):
        if is_mirrored:
            fold(costates[index])
        state, costate = states[index, :swept_vectors], costates[index, :swept_vectors]
        write_steps(steps, turns[index])
        for qubit in range(num_qubits):
            z[qubit] = 0
        for layer in range(layers, first - 1, -1):
            tangents, cosines, flips = steps.tangents[layer], steps.cosines[layer], steps.signs[layer]
            for qubit in range(num_qubits):
                if tangents[qubit] < least_sine and not is_mirrored:
                    x[qubit] = overlaps(state, costate, signs, qubit)[3]
            write_tables(tables, steps, couplings[index], layer, True)
            weight = 1.0
            if is_mirrored:
                before = steps.before[layer, :num_qubits]
                y[swept_qubits] = unrotate_top(state, costate, before, tangents[swept_qubits])
                weight = cosines[swept_qubits] * cosines[swept_qubits]
            _step_back(state, costate, tables, tangents, cosines, weight, y[:swept_qubits], moments)
            for qubit in range(num_qubits):
                square = cosines[qubit] * cosines[qubit]  # the steps hold half angles
                cos = 2 * square - 1
                sin = 2 * square * tangents[qubit]
                z_after = z[qubit]
                z[qubit] = -2 * moments[qubit, qubit]
                if tangents[qubit] < least_sine:
                    x_before = x[qubit] * cos - z_after * sin
                else:
                    x_before = (z[qubit] * cos - z_after) / sin
                level = product(complex(x_before, y[qubit]), steps.before[layer, qubit].conjugate())
                torque = torques[index, qubit, layer]
                torque[0], torque[1], torque[2] = (
                    level.real,
                    flips[qubit] * level.imag,
                    flips[qubit] * z[qubit],
                )
                for other in range(qubit if layer else 0):
                    slope = 4 * moments[qubit, other] + z[qubit] + z[other]
                    in_couplings[index, qubit, other, layer - 1] = flips[qubit] * flips[other] * slope
    return in_couplings, torques
