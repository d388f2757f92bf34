"""Any run of diagonal one- and two-qubit gates, in one pass.

Together they give a basis state x the phase sum of angles[i, j] x_i x_j over i >= j. The table of phases
comes from doubling, one qubit at a time, and the sums that the gradient needs come from halving.
"""

import cmath

from qiskit_qgnn.simulator.layout import double_by, load_complex, multiply_halves, store_complex, times
from qiskit_qgnn.simulator.simd import lane_qubits, load, splat, store
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty


@inlined
def _set_lanes(table: Floats, at: int, angles: Floats, qubit: int, sign: float) -> None:
    """Write the phase that each lane gains when `qubit` is set, or with -1 the lanes' own phases."""
    lane_bits = min(lane_qubits(table), len(angles))
    for lane in range(table.shape[2]):
        angle = angles[qubit, qubit] if qubit >= 0 else 0.0
        for i in range(lane_bits):
            if lane >> i & 1 and qubit >= 0:
                angle += angles[qubit, i]
            elif lane >> i & 1:
                for j in range(i + 1):
                    angle += angles[i, j] * (lane >> j & 1)
        phase = cmath.rect(1.0, sign * angle)
        table[at, 0, lane] = phase.real
        table[at, 1, lane] = phase.imag


@inlined
def fill_phases(table: Floats, angles: Floats, sign: float) -> None:
    lane_bits = lane_qubits(table)
    _set_lanes(table, 0, angles, -1, sign)
    for qubit in range(len(angles) - lane_bits):
        # The upper half first holds what setting this qubit multiplies each entry of the lower half by.
        upper = 1 << qubit
        _set_lanes(table, upper, angles, lane_bits + qubit, sign)
        for other in range(qubit):
            phase = cmath.rect(1.0, sign * angles[lane_bits + qubit, lane_bits + other])
            change = splat(table, phase.real), splat(table, phase.imag)
            double_by(table, upper, 1 << other, change)
        multiply_halves(table, upper)


@inlined
def apply_phases(state: Floats, table: Floats) -> None:
    for at in range(len(state)):
        store_complex(state, at, times(load_complex(state, at), load_complex(table, at)))


@inlined
def _fold(sums: Floats, start: int, half: int, out: Floats) -> None:
    """Add the upper half of a stretch to its lower half, and write the upper half's total in `out`."""
    upper = splat(sums, 0.0)
    for at in range(start, start + half):
        entry = load(sums, at + half)
        upper = upper + entry
        store(sums, at, load(sums, at) + entry)
    store(out, 0, upper)


@inlined
def _lane_sum(vector: Floats, mask: int) -> float:
    total = 0.0
    for lane in range(len(vector)):
        if lane & mask == mask:
            total += vector[lane]
    return total


@kernel
def undo_phases(state: Floats, costate: Floats, table: Floats, moments: Floats) -> None:
    """Apply the inverse table to both, which consumes it. moments[i, j] gets the derivative in angles[i, j]."""
    for at in range(len(state)):
        phase = load_complex(table, at)
        ket, bra = times(load_complex(state, at), phase), times(load_complex(costate, at), phase)
        store_complex(state, at, ket)
        store_complex(costate, at, bra)
        store(table, at, bra[1] * ket[0] - bra[0] * ket[1])  # behind the phases that are still to be read
    n, lane_bits, vector = len(moments), lane_qubits(state), empty(state.shape[2], state.dtype)
    for qubit in range(n - lane_bits - 1, -1, -1):
        i, upper = lane_bits + qubit, 1 << qubit
        _fold(table, 0, upper, vector)
        moments[i, i] = 2 * _lane_sum(vector, 0)
        for j in range(lane_bits):
            moments[i, j] = 2 * _lane_sum(vector, 1 << j)
        for other in range(qubit - 1, -1, -1):
            _fold(table, upper, 1 << other, vector)
            moments[i, lane_bits + other] = 2 * _lane_sum(vector, 0)
    store(vector, 0, load(table, 0))
    for i in range(min(n, lane_bits)):
        for j in range(i + 1):
            moments[i, j] = 2 * _lane_sum(vector, 1 << i | 1 << j)
