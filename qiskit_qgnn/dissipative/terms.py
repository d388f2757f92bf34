"""Fidelities, overlaps and the training cost, as weighted sums over circuits."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from qiskit_qgnn.circuits.templates import Pub
from qiskit_qgnn.dissipative.circuits import MAX_CIRCUITS, Builder, patterns, pure_parts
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

    def pub(self, values: Floats | None = None) -> Pub:
        return Pub(
            self.builder.skeleton(self.read_qubits), self.builder.values()[None] if values is None else values
        )


def _branches(network: Network, state: Complexes) -> list[tuple[float, Any, Complexes]]:
    if len(state) != 2 ** (wanted := network.architecture.widths[0]):
        raise InputError(
            f"the input has {len(state).bit_length() - 1} qubits, and the network takes {wanted}"
        )
    share = 0.5**network.architecture.num_residual
    return [
        (share * weight, pattern, vector)
        for weight, vector in pure_parts(state)
        for pattern in patterns(network)
    ]


def fidelity_terms(
    network: Network, state: Complexes, target: Complexes, weight: float, reuse: bool
) -> Iterator[Term]:
    """Undo the target's preparation on the output, and count the shots that read all zeros."""
    if len(target) != 2 ** (wanted := network.architecture.widths[-1]) or not is_pure(target):
        raise InputError(f"fidelity from shots needs a pure target of {wanted} qubits")
    for share, pattern, vector in _branches(network, state):
        builder = Builder(network, reuse=reuse)
        outputs = builder.add_network(pattern, vector)
        builder.add_isometry(np.linalg.eigh(target)[1][:, -1:], outputs, inverse=True)
        yield Term(weight * share, builder, outputs, np.eye(1, len(target))[0])


def overlap_terms(
    network: Network, first: Complexes, second: Complexes, weight: float, reuse: bool
) -> Iterator[Term]:
    """The destructive swap test. The two copies skip independently, or the overlap would come out too high."""
    width, sides = network.architecture.widths[-1], (_branches(network, first), _branches(network, second))
    check_count("the number of circuits for an overlap", len(sides[0]) * len(sides[1]), 1, MAX_CIRCUITS)
    outcomes = np.arange(4**width)
    signs = 1 - 2.0 * (np.bitwise_count(outcomes & outcomes >> width) & 1)
    for (left_share, *left), (right_share, *right) in product(*sides):
        builder = Builder(network, reuse=reuse, extra_qubits=width)
        ours, theirs = builder.add_network(*left), builder.add_network(*right)  # type: ignore[arg-type]
        for pair in zip(ours, theirs, strict=True):
            builder.add("cx", pair)
            builder.add("h", pair[:1])
        yield Term(weight * left_share * right_share, builder, ours + theirs, signs)


def cost_terms(network: Network, data: StateGraph, gamma: float, reuse: bool) -> tuple[list[Term], int]:
    """The cost's terms, and how many of the first make up the labelled fidelity."""
    inputs, share = data.inputs, 1 / len(data.labelled)
    terms = [
        term
        for at in data.labelled
        for term in fidelity_terms(network, inputs[at], data.targets[at], share, reuse)
    ]
    count = len(terms)
    if not gamma:
        return terms, count
    form = sparse.coo_array(sparse.diags_array(data.weights.sum(axis=1)) - 2 * sparse.triu(data.weights))
    for v, w, weight in zip(*form.coords, form.data, strict=True):
        terms += overlap_terms(network, inputs[v], inputs[w], gamma * weight, reuse)
        check_count("the number of circuits in the cost", len(terms), 1, MAX_CIRCUITS)
    return terms, count
