"""Fidelities, overlaps and the training cost, as weighted sums over circuits."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from qiskit_qgnn.circuits.templates import Pub
from qiskit_qgnn.dissipative.circuits import MAX_CIRCUITS, Builder, Pattern, patterns
from qiskit_qgnn.dissipative.data import StateGraph
from qiskit_qgnn.dissipative.network import Network
from qiskit_qgnn.dissipative.states import is_pure
from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.errors import InputError, check_count


class Term(NamedTuple):
    """weight * the mean, over shots, of scores[outcome]."""

    weight: float
    builder: Builder
    read_qubits: list[int]
    scores: Floats

    def pub(self) -> Pub:
        return self.builder.pub(self.read_qubits)


def _branches(network: Network, state: Complexes) -> list[tuple[float, Pattern, Complexes]]:
    """The network on a density matrix, as a mixture: each part's chance, skip pattern and pure input."""
    found = len(state).bit_length() - 1
    wanted = network.architecture.widths[0]
    if found != wanted:
        raise InputError(f"the input has {found} qubits, and the network takes {wanted}")
    share = 0.5**network.architecture.num_residual
    weights, vectors = np.linalg.eigh(state)
    return [
        (share * float(weight), pattern, vector)
        for weight, vector in zip(weights, vectors.T, strict=True)
        if weight > 1e-12
        for pattern in patterns(network)
    ]


def fidelity_terms(network: Network, inputs: Complexes, targets: Complexes, reuse: bool) -> list[Term]:
    """The mean fidelity: undo each target's preparation on its output, and count the shots that read all zeros."""
    wanted = network.architecture.widths[-1]
    weight = 1 / len(inputs)
    terms = []
    for state, target in zip(inputs, targets, strict=True):
        if len(target) != 2**wanted or not is_pure(target):
            raise InputError(f"fidelity from shots needs a pure target of {wanted} qubits")
        for share, pattern, vector in _branches(network, state):
            builder = Builder(network, reuse=reuse)
            outputs = builder.add_network(pattern, vector)
            builder.add_isometry(np.linalg.eigh(target)[1][:, -1:], outputs, inverse=True)
            terms.append(Term(weight * share, builder, outputs, np.eye(1, len(target))[0]))
    return terms


def overlap_terms(
    network: Network, first: Complexes, second: Complexes, weight: float, reuse: bool
) -> Iterator[Term]:
    """The destructive swap test. The two copies skip independently, or the overlap would come out too high."""
    width = network.architecture.widths[-1]
    lefts = _branches(network, first)
    rights = _branches(network, second)
    check_count("the number of circuits for an overlap", len(lefts) * len(rights), 1, MAX_CIRCUITS)
    outcomes = np.arange(4**width)
    signs = 1 - 2.0 * (np.bitwise_count(outcomes & outcomes >> width) & 1)
    for (left_share, left_pattern, left), (right_share, right_pattern, right) in product(lefts, rights):
        builder = Builder(network, reuse=reuse, extra_qubits=width)
        ours = builder.add_network(left_pattern, left)
        theirs = builder.add_network(right_pattern, right)
        for pair in zip(ours, theirs, strict=True):
            builder.add("cx", pair)
            builder.add("h", pair[:1])
        yield Term(weight * left_share * right_share, builder, ours + theirs, signs)


def cost_terms(network: Network, data: StateGraph, gamma: float, reuse: bool) -> tuple[list[Term], int]:
    """The cost's terms, and how many of the first make up the labelled fidelity."""
    terms = fidelity_terms(network, data.inputs[data.labelled], data.targets[data.labelled], reuse)
    count = len(terms)
    if not gamma:
        return terms, count
    form = sparse.coo_array(sparse.diags_array(data.weights.sum(axis=1)) - 2 * sparse.triu(data.weights))
    for v, w, weight in zip(*form.coords, form.data, strict=True):
        terms += overlap_terms(network, data.inputs[v], data.inputs[w], weight=gamma * weight, reuse=reuse)
        check_count("the number of circuits in the cost", len(terms), 1, MAX_CIRCUITS)
    return terms, count
