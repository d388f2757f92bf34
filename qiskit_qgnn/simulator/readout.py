"""What is read from a batch of states [graph, vector, real or imaginary, lane], and their costates."""

import numpy as np

from qiskit_qgnn.simulator.layout import fold_half, load_complex, split_qubits, store_complex, times
from qiskit_qgnn.simulator.simd import Vector, interleave, lane_qubits, load, popcount, splat, store, total
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros


@inlined
def _probability(state: Floats, at: int) -> Vector:
    real, imag = load_complex(state, at)
    return real * real + imag * imag


@inlined
def halve(sums: Floats, qubits: int, by_qubit: Floats, first_qubit: int) -> None:
    """Fold 2**qubits vectors of `sums` in half until one is left. Each upper half is the sum for one qubit."""
    for qubit in range(qubits - 1, -1, -1):
        store(by_qubit, first_qubit + qubit, fold_half(sums, 0, 1 << qubit))


@inlined
def sum_by_qubit(in_row_sums: Floats, row_sums: Floats, by_qubit: Floats) -> None:
    """by_qubit[q]: the sum over the vectors with bit q set. Its last entry is the sum over all."""
    row_qubits = popcount(len(in_row_sums) - 1)
    halve(in_row_sums, row_qubits, by_qubit, 0)
    halve(row_sums, popcount(len(row_sums) - 1), by_qubit, row_qubits)
    store(by_qubit, len(by_qubit) - 1, load(row_sums, 0))


@kernel
def read_marginals(states: Floats, n: int) -> Floats:
    """[graph, qubit]: the probability of reading 1. One more column holds the total probability."""
    lane_bits = lane_qubits(states)
    vector_qubits, row_qubits = split_qubits(states, n)
    in_row_sums = empty((1 << row_qubits, 1 << lane_bits), states.dtype)
    row_sums = empty((1 << (vector_qubits - row_qubits), 1 << lane_bits), states.dtype)
    by_qubit = empty((vector_qubits + 1, 1 << lane_bits), states.dtype)
    marginals = zeros((len(states), n + 1), np.float64)
    for index in range(len(states)):
        state = states[index]
        for offset in range(len(in_row_sums)):
            store(in_row_sums, offset, splat(state, 0.0))
        for row in range(len(row_sums)):
            row_sum = splat(state, 0.0)
            for offset in range(len(in_row_sums)):
                probability = _probability(state, (row << row_qubits) + offset)
                store(in_row_sums, offset, load(in_row_sums, offset) + probability)
                row_sum = row_sum + probability
            store(row_sums, row, row_sum)
        sum_by_qubit(in_row_sums, row_sums, by_qubit)
        for qubit in range(min(n, lane_bits)):
            for lane in range(1 << lane_bits):
                marginals[index, qubit] += by_qubit[vector_qubits, lane] * (lane >> qubit & 1)
        for qubit in range(vector_qubits + 1):
            marginals[index, min(lane_bits + qubit, n)] = total(load(by_qubit, qubit))
    return marginals


@kernel
def read_probabilities(states: Floats, out: Floats) -> None:
    """Write out[graph, basis state], padded to whole vectors."""
    for at in range(states.shape[0] * states.shape[1]):
        store(out, at, _probability(states, at))


@kernel
def read_amplitudes(state: Floats, phases: Floats, out: Floats) -> None:
    """Write a state as complex numbers, in place if need be. A vector with k set bits is multiplied by phases[k]."""
    for at in range(len(state)):
        real, imag = times(load_complex(state, at), load_complex(phases, popcount(at)))
        store(out, 2 * at, interleave(real, imag, 0))
        store(out, 2 * at + 1, interleave(real, imag, 1))


@kernel
def read_samples(state: Floats, sorted_uniforms: Floats) -> Ints:
    """The basis state at each quantile, in one walk along the distribution."""
    lanes = 1 << lane_qubits(state)
    samples = empty(len(sorted_uniforms), np.int64)
    cumulative, shot, last_possible = 0.0, 0, 0
    for at in range(len(state)):
        for lane in range(lanes):
            probability = state[at, 0, lane] ** 2 + state[at, 1, lane] ** 2
            cumulative += probability
            if probability > 0:
                last_possible = at * lanes + lane
            while shot < len(samples) and sorted_uniforms[shot] < cumulative:
                samples[shot] = last_possible
                shot += 1
    for leftover in range(shot, len(samples)):  # rounding can leave the sum just under one
        samples[leftover] = last_possible
    return samples


@kernel
def weigh_by_diagonal(states: Floats, diagonals: Floats, costates: Floats) -> Floats:
    """Write diagonal * state for each graph, and return the expectations."""
    expectations = zeros(len(states), np.float64)
    for index in range(len(states)):
        state, diagonal, costate = states[index], diagonals[index], costates[index]
        expectation = splat(state, 0.0)
        for at in range(len(state)):
            (real, imag), weight = load_complex(state, at), load(diagonal, at)
            store_complex(costate, at, (weight * real, weight * imag))
            expectation = expectation + weight * (real * real + imag * imag)
        expectations[index] = total(expectation)
    return expectations


@kernel
def linear_diagonals(weights: Floats, out: Floats) -> None:
    """Write out[graph, basis state]: the sum of the weights of the qubits that read 1."""
    for index in range(len(weights)):
        out[index, 0] = 0.0
        for qubit in range(weights.shape[1]):
            without, with_qubit = out[index, : 1 << qubit], out[index, 1 << qubit :]
            weight = weights[index, qubit]
            for at in range(1 << qubit):
                with_qubit[at] = without[at] + weight
