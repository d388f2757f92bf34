"""The network as a chain of channels, and one reverse pass through it. Every array starts with a `run` axis.

A perceptron meets a fresh |0>, so only its first columns matter: an isometry [2d, d] on the d input
states, with its own qubit as the highest bit. A layer's isometries chain into Kraus operators, and those
into a transfer matrix, so that all vertices pass through a layer in one product. A residual layer is the
mean of that channel and of its input padded with |0>.
"""

import math
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.dissipative.architecture import Architecture
from qiskit_qgnn.dissipative.states import dagger
from qiskit_qgnn.support.arrays import Complexes

_LONGEST_SERIES = 8.0  # a generator's norm, beyond which diagonalising it is quicker

Isometries = list[Complexes]
"""For each layer: [run, perceptron, 2d, d]."""


class _Layer(NamedTuple):
    inputs: Complexes  # [run, vertex, d * d]
    chain: list[Complexes]  # after j perceptrons: [run, d, 2**j * d]
    transfer: Complexes  # [run, d * d, D * D]


def _chain(perceptrons: Complexes) -> list[Complexes]:
    """Entry [i, (o, a)] is the amplitude for input state a to become i, with o on the new qubits so far."""
    runs, count, _, d = perceptrons.shape
    chain = [np.broadcast_to(np.eye(d, dtype=complex), (runs, d, d))]
    for j in range(count):
        product = perceptrons[:, j] @ chain[-1] if j else perceptrons[:, 0]
        chain.append(product.reshape(runs, 2, d, -1).swapaxes(1, 2).reshape(runs, d, -1))
    return chain


def forward(
    architecture: Architecture, isometries: Isometries, inputs: Complexes
) -> tuple[Complexes, list[_Layer]]:
    """The outputs [run, vertex, D, D], and what `backward` needs."""
    states = inputs
    layers = []
    runs, vertices = inputs.shape[:2]
    for (before, width, is_residual), perceptrons in zip(architecture.steps, isometries, strict=True):
        d = 2**before
        size = 2**width
        chain = _chain(perceptrons)
        gram = (chain[-1].swapaxes(1, 2) @ chain[-1].conj()).reshape(runs, size, d, size, d)
        transfer = gram.transpose(0, 2, 4, 1, 3).reshape(runs, d * d, size * size)
        layers.append(_Layer(states.reshape(runs, vertices, d * d), chain, transfer))
        outputs = (layers[-1].inputs @ transfer).reshape(runs, vertices, size, size)
        if is_residual:
            outputs[..., :d, :d] += states
            outputs *= 0.5
        states = outputs
    return states, layers


def backward(
    architecture: Architecture, isometries: Isometries, layers: list[_Layer], seeds: Complexes
) -> Isometries:
    """For a cost with dC = sum of tr(seed d output), the Y of each perceptron W with dC = 2 Re tr(Y† dW)."""
    runs, vertices = seeds.shape[:2]
    slopes = []
    for (before, width, is_residual), perceptrons, (inputs, chain, transfer) in zip(
        architecture.steps[::-1], isometries[::-1], layers[::-1], strict=True
    ):
        d = 2**before
        size = 2**width
        seeds = 0.5 * seeds if is_residual else seeds
        flat = seeds.conj().reshape(runs, vertices, size * size)
        # Summed over the vertices first, so that nothing after this grows with the graph.
        moment = (inputs.swapaxes(1, 2) @ flat).reshape(runs, d, d, size, size)
        slope = chain[-1] @ moment.transpose(0, 3, 1, 4, 2).reshape(runs, size * d, size * d)
        of_layer = np.empty_like(perceptrons)
        for j in range(width - 1, -1, -1):
            slope = slope.reshape(runs, d, 2, -1).swapaxes(1, 2).reshape(runs, 2 * d, -1)
            of_layer[:, j] = slope @ dagger(chain[j]) if j else slope
            slope = dagger(perceptrons[:, j]) @ slope if j else slope
        slopes.append(of_layer)
        earlier = (flat @ transfer.swapaxes(1, 2)).conj().reshape(runs, vertices, d, d)
        seeds = earlier + seeds[..., :d, :d] if is_residual else earlier
    return slopes[::-1]


def turned(isometries: Complexes, generators: Complexes) -> Complexes:
    """exp(generator) @ isometry, for anti-Hermitian generators. A Taylor series is far quicker here than `expm`."""
    largest = float(np.sqrt((generators.real**2 + generators.imag**2).sum(axis=(-1, -2)).max()))
    if largest > _LONGEST_SERIES:  # the paper's steps double with each residual layer
        turns, bases = np.linalg.eigh(-1j * generators)
        return bases @ (np.exp(1j * turns)[..., None] * (dagger(bases) @ isometries))
    pieces = max(1, int(np.ceil(largest / 2)))
    orders = 0  # the terms that can matter; each is at most norm**order / order!
    while (largest / pieces) ** (orders + 1) / math.factorial(orders + 1) > 1e-15:
        orders += 1
    for _ in range(pieces):
        term = isometries
        isometries = isometries.copy()
        for order in range(1, orders + 1):
            term = generators @ term
            term *= 1 / (pieces * order)
            isometries += term
    return isometries
