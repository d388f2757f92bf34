"""The expectations of Pauli strings. Those that flip the same qubits share one pass over the state.

Each is a signed sum of the products of an amplitude and its flipped partner. A Walsh transform of one row of those
products gives that row's sum for every choice of signs at once.
"""

import numpy as np

from qiskit_qgnn.simulator.layout import flip_lanes, load_complex, split_qubits
from qiskit_qgnn.simulator.simd import lane_qubits, load, popcount, splat, store
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros


@inlined
def _transform_row(state: Floats, row: int, flips: int, is_imaginary: int, sums: Floats) -> None:
    lane_bits = lane_qubits(state)
    of_lanes = flips & ((1 << lane_bits) - 1)
    for offset in range(len(sums)):
        at = row * len(sums) + offset
        real, imag = load_complex(state, at)
        partner = load_complex(state, at ^ flips >> lane_bits)
        other_real, other_imag = flip_lanes(partner[0], of_lanes), flip_lanes(partner[1], of_lanes)
        if is_imaginary:
            store(sums, offset, other_real * imag - other_imag * real)
        else:
            store(sums, offset, other_real * real + other_imag * imag)
    for qubit in range(popcount(len(sums) - 1)):
        stride = 1 << qubit
        for pair in range(len(sums) >> 1):
            at = (pair & -stride) << 1 | pair & (stride - 1)
            low, high = load(sums, at), load(sums, at + stride)
            store(sums, at, low + high)
            store(sums, at + stride, low - high)


@kernel
def read_paulis(states: Floats, num_qubits: int, flips: Ints, signs: Ints) -> Floats:
    lane_bits = lane_qubits(states)
    vector_qubits, row_qubits = split_qubits(states, num_qubits)
    sums = empty((1 << row_qubits, 1 << lane_bits), states.dtype)
    totals = empty((len(flips), 1 << lane_bits), states.dtype)
    expectations = zeros((len(states), len(flips)), np.float64)
    for index in range(len(states)):
        first = 0
        while first < len(flips):
            is_imaginary = popcount(flips[first] & signs[first]) & 1
            end = first
            while (
                end < len(flips)
                and flips[end] == flips[first]
                and popcount(flips[end] & signs[end]) & 1 == is_imaginary
            ):
                store(totals, end, splat(totals, 0.0))
                end += 1
            for row in range(1 << (vector_qubits - row_qubits)):
                _transform_row(states[index], row, flips[first], is_imaginary, sums)
                for term in range(first, end):
                    of_vectors = signs[term] >> lane_bits
                    sign = splat(sums, 1.0 - 2 * (popcount(row & of_vectors >> row_qubits) & 1))
                    store(totals, term, load(totals, term) + sign * load(sums, of_vectors & (len(sums) - 1)))
            first = end
        for term in range(len(flips)):
            of_y = (popcount(flips[term] & signs[term]) + 1) >> 1  # each Y has a factor i
            for lane in range(1 << lane_bits):
                parity = (of_y + popcount(lane & signs[term])) & 1
                expectations[index, term] += (1 - 2 * parity) * totals[term, lane]
    return expectations
