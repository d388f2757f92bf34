"""One sweep of messages for each layer, and a last one that reads the vectors.

Sweep k fills in only the slots of layer k, from the earlier slots of the messages that the sender received. So all
the sweeps together cost a third more than the last.
"""

from typing import NamedTuple

import numpy as np

from qiskit_qgnn.simulator.messages.histories import (
    couple,
    factor_of,
    first_slot,
    write_ends,
    write_own_weights,
    write_products,
    write_weighted,
)
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros


class Network(NamedTuple):
    """A circuit as the kernels read it. An *arc* is one end of a coupled pair.

    Attributes:
        offsets: [qubit + 1]: where each qubit's arcs start.
        replies: [arc]: the other end of its pair, and `pair_of` [arc] that pair.
        phases: [pair, layer]: exp(-i angle) of its RZZ.
        turns: As in `Layered`.
        messages: [arc, slot]: what the arc's qubit receives.
    """

    offsets: Ints
    replies: Ints
    pair_of: Ints
    phases: Complexes
    turns: Complexes
    sources: Ints
    messages: Complexes


@kernel
def arcs_of(pairs: Ints, num_qubits: int) -> tuple[Ints, Ints, Ints]:
    """A network's `offsets`, `replies` and `pair_of`."""
    offsets = zeros(num_qubits + 2, np.int64)
    for pair in range(len(pairs)):
        offsets[pairs[pair, 0] + 2] += 1
        offsets[pairs[pair, 1] + 2] += 1
    for qubit in range(num_qubits):
        offsets[qubit + 2] += offsets[qubit + 1]
    replies = empty(2 * len(pairs), np.int32)
    pair_of = empty(2 * len(pairs), np.int32)
    for pair in range(len(pairs)):
        first = offsets[pairs[pair, 0] + 1]
        second = offsets[pairs[pair, 1] + 1]
        replies[first] = second
        replies[second] = first
        pair_of[first] = pair_of[second] = pair
        offsets[pairs[pair, 0] + 1] += 1
        offsets[pairs[pair, 1] + 1] += 1
    return offsets[: num_qubits + 1], replies, pair_of


@inlined
def most_arcs(offsets: Ints, first: int, end: int) -> int:
    most = 0
    for qubit in range(first, end):
        most = max(most, offsets[qubit + 1] - offsets[qubit])
    return most


@inlined
def _write_vector(
    own: Complexes, product: Complexes, step: Complexes, sources: Ints, layers: int, vector: Floats
) -> None:
    one = coherence = 0j
    histories = max(len(own) >> 2, 1)  # with each last digit
    for digit in range(len(own) // histories):
        weight = 0j
        for history in range(digit * histories, (digit + 1) * histories):
            weight += own[history] * factor_of(product, sources[history])
        one += step[1, digit] * weight
        coherence += step[2, digit] * weight
    vector[0], vector[1], vector[2] = 2 * coherence.real, -2 * coherence.imag, 1 - 2 * one.real


@kernel
def sweep(network: Network, layer: int, first: int, end: int, vectors: Floats) -> None:
    """The qubits from `first` to `end` send this layer's slots or, past the last layer, write their vectors."""
    offsets, replies, pair_of, phases, turns, sources, messages = network
    size = 1 << 2 * layer
    known = first_slot(layer)
    steps = empty((layer + 1, 4, 4), np.complex128)
    own = empty((layer + 1, size), np.complex128)
    others = empty((most_arcs(offsets, first, end) + 1, known), np.complex128)
    table = empty(size, np.complex128)
    ends = empty(4, np.complex128)
    for qubit in range(first, end):
        start = offsets[qubit]
        degree = offsets[qubit + 1] - start
        write_own_weights(turns[qubit], layer, steps, own)
        write_products(messages[start : start + degree], known, others)
        if layer == phases.shape[1]:
            _write_vector(own[layer], others[degree], steps[layer], sources, layer, vectors[qubit])
            continue
        for arc in range(start, start + degree):
            pair = pair_of[arc]
            write_ends(steps[layer], phases[pair, layer], ends)
            write_weighted(own[layer], others[arc - start], ends, sources, layer, table)
            for earlier in range(layer):
                couple(table, size, earlier, phases[pair, earlier])
            for history in range(size):
                messages[replies[arc], known + history] = table[history]
