"""Any run of diagonal gates, in one pass. A basis state x gets the phase sum of angles[i, j] x_i x_j over i >= j."""

import cmath

import numpy as np

from qiskit_qgnn.simulator.diagonals import fill_table, start_table, write_lane_moments, write_moments
from qiskit_qgnn.simulator.layout import load_complex, store_complex, times
from qiskit_qgnn.simulator.simd import lane_qubits, store
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty


@kernel
def fill_phases(table: Floats, angles: Floats, sign: float) -> None:
    lane_bits = lane_qubits(table)
    size = max(len(angles), lane_bits)
    factors = empty((size, size), np.complex128)
    for i in range(size):
        for j in range(i + 1):
            factors[i, j] = cmath.rect(1.0, sign * angles[i, j] if i < len(angles) else 0.0)
    start_table(table, factors, 1 + 0j)
    fill_table(table, factors, lane_bits, size - lane_bits)


@inlined
def apply_phases(state: Floats, table: Floats) -> None:
    for at in range(len(state)):
        store_complex(state, at, times(load_complex(state, at), load_complex(table, at)))


@kernel
def undo_phases(state: Floats, costate: Floats, table: Floats, moments: Floats) -> None:
    """Apply the inverse table to both, which consumes it. moments[i, j] gets the derivative in angles[i, j]."""
    for at in range(len(state)):
        phase = load_complex(table, at)
        ket, bra = times(load_complex(state, at), phase), times(load_complex(costate, at), phase)
        store_complex(state, at, ket)
        store_complex(costate, at, bra)
        half = bra[1] * ket[0] - bra[0] * ket[1]
        store(table, at, half + half)  # behind the phases that are still to be read
    lane_bits = lane_qubits(state)
    vector = empty(state.shape[2], state.dtype)
    write_moments(table, lane_bits, len(moments) - lane_bits, vector, moments)
    write_lane_moments(table, vector, moments)
