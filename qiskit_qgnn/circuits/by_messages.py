"""The messages' reading of a description of layers, and their gradients carried back to its angles."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from qiskit_qgnn.circuits.layers import Layers, Term, coupled_pairs, field_row, field_table
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.gates.gate import FIXED, ROTATIONS
from qiskit_qgnn.simulator.messages.passing import Messages, turns_of
from qiskit_qgnn.support.arrays import Complexes, Floats

_IDENTITY = np.eye(2, dtype=complex)


def _unitary(rotations: Sequence[Term], angles: Floats, derived: int | None = None) -> Complexes:
    """[2, 2]: these rotations in turn, or its derivative in the angle of the one with the number `derived`."""
    matrices = []
    for at, (name, angle, factor) in enumerate(rotations):
        generator = -1j * ROTATIONS[str(name)]
        half = factor * angles[angle] / 2
        matrix = np.cos(half) * _IDENTITY + np.sin(half) * generator
        matrices.append(factor / 2 * generator @ matrix if at == derived else matrix)
    return reduce(np.matmul, reversed(matrices), _IDENTITY)


def _sums_between(values: Floats, ends: Sequence[int]) -> Floats:
    return np.array([values[start:end].sum(axis=0) for start, end in pairwise(ends)])


class WindowMessages:
    """The marginals of windows of any sizes, which run as one circuit. Its couplings must all read the same thing."""

    def __init__(
        self, description: Layers, windows: Sequence[Window], angles: Floats, precision: str = "double"
    ) -> None:
        start, layers = description
        self._angles = angles
        self._rotations = [() if start == "plus" else start, *(layer.rotations for layer in layers)]
        self._unitaries = np.array([_unitary(rotations, angles) for rotations in self._rotations])
        if start == "plus":
            self._unitaries[0] = FIXED["h"] + _IDENTITY

        rows = 1 + max((field_row(term.of) for layer in layers for term in layer.fields), default=0)
        self._to_couplings = np.zeros((len(layers), len(angles)))
        self._to_fields = np.zeros((rows, len(layers), len(angles)))
        for number, layer in enumerate(layers):
            for _, angle, factor in layer.couplings:
                self._to_couplings[number, angle] += factor
            for of, angle, factor in layer.fields:
                self._to_fields[field_row(of), number, angle] += factor

        sizes = list(map(len, windows))
        coupled = [coupled_pairs(window, description.coupled_kind) for window in windows]
        self._vertex_ends = np.cumsum([0, *sizes]).tolist()
        self._pair_ends = np.cumsum([0, *(len(values) for _, values in coupled)]).tolist()
        self._values = np.concatenate([values for _, values in coupled])[:, None]
        self._table = np.hstack([field_table([window], rows)[0] for window in windows]).T
        self._messages = Messages(
            np.concatenate(
                [pairs + first for (pairs, _), first in zip(coupled, self._vertex_ends, strict=False)]
            ),
            self._values * (self._to_couplings @ angles),
            self._table @ (self._to_fields @ angles),
            np.tile(turns_of(self._unitaries, self._unitaries), (len(windows), 1, 1, 1)),
            np.repeat(np.arange(len(windows)), sizes),
            precision,
        )

    def marginals(self) -> list[Floats]:
        """For each window, [vertex]: the probability of reading 1."""
        return [self._messages.marginals[start:end] for start, end in pairwise(self._vertex_ends)]

    def marginal_gradients(self, weights: Sequence[Floats]) -> Floats:
        """[window, angle]: the gradient of the sum of its weights[vertex] times its marginals."""
        in_couplings, in_fields, in_turns = self._messages.gradients(np.concatenate(weights))
        gradients = _sums_between(self._values * in_couplings, self._pair_ends) @ self._to_couplings
        by_row = [
            self._table[start:end].T @ in_fields[start:end] for start, end in pairwise(self._vertex_ends)
        ]
        gradients += np.tensordot(by_row, self._to_fields, 2)
        for number, (rotations, unitary) in enumerate(zip(self._rotations, self._unitaries, strict=True)):
            for at, term in enumerate(rotations):
                derivative = _unitary(rotations, self._angles, at)
                change = turns_of(derivative, unitary) + turns_of(unitary, derivative)
                gradients[:, term.angle] += np.tensordot(in_turns[:, number], change, 2).real
        return gradients
