"""The messages' reading of a description of layers, and their gradients carried back to its angles."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from qiskit_qgnn.circuits.layer_numbers import layer_numbers
from qiskit_qgnn.circuits.layers import Layers, coupled_pairs, field_table
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.messages.passing import Messages, turns_of
from qiskit_qgnn.support.arrays import Floats


def _sums_between(values: Floats, ends: Sequence[int]) -> Floats:
    return np.array([values[start:end].sum(axis=0) for start, end in pairwise(ends)])


class WindowMessages:
    """The marginals of windows of any sizes, which run as one circuit. Its couplings must all read the same thing."""

    def __init__(
        self, description: Layers, windows: Sequence[Window], angles: Floats, precision: str = "double"
    ) -> None:
        self._numbers = numbers = layer_numbers(description, angles)
        sizes = list(map(len, windows))
        coupled = [coupled_pairs(window, description.coupled_kind) for window in windows]
        self._vertex_ends = np.cumsum([0, *sizes]).tolist()
        self._pair_ends = np.cumsum([0, *(len(values) for _, values in coupled)]).tolist()
        self._values = np.concatenate([values for _, values in coupled])[:, None]
        self._table = np.hstack([field_table([window], len(numbers.fields))[0] for window in windows]).T
        self._messages = Messages(
            np.concatenate(
                [pairs + first for (pairs, _), first in zip(coupled, self._vertex_ends, strict=False)]
            ),
            self._values * numbers.couplings,
            self._table @ numbers.fields,
            np.tile(turns_of(numbers.unitaries, numbers.unitaries), (len(windows), 1, 1, 1)),
            np.repeat(np.arange(len(windows)), sizes),
            precision,
        )

    def marginals(self) -> list[Floats]:
        """For each window, [vertex]: the probability of reading 1."""
        return [self._messages.marginals[start:end] for start, end in pairwise(self._vertex_ends)]

    def marginal_gradients(self, weights: Sequence[Floats]) -> Floats:
        """[window, angle]: the gradient of the sum of its weights[vertex] times its marginals."""
        in_couplings, in_fields, in_turns = self._messages.gradients(np.concatenate(weights))
        gradients = _sums_between(self._values * in_couplings, self._pair_ends) @ self._numbers.to_couplings
        by_row = [
            self._table[start:end].T @ in_fields[start:end] for start, end in pairwise(self._vertex_ends)
        ]
        gradients += np.tensordot(by_row, self._numbers.to_fields, 2)
        for place, angle, derivative in self._numbers.derivatives():
            unitary = self._numbers.unitaries[place]
            change = turns_of(derivative, unitary) + turns_of(unitary, derivative)
            gradients[:, angle] += np.tensordot(in_turns[:, place], change, 2).real
        return gradients
