"""The states of a description whose couplings read the pairs' own values."""

from collections.abc import Sequence

import numpy as np

from qiskit_qgnn.circuits.layer_numbers import layer_numbers
from qiskit_qgnn.circuits.layers import Layers, coupled_pairs, field_table
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.batch import check_state_fits
from qiskit_qgnn.simulator.gates.gate import ROTATIONS
from qiskit_qgnn.simulator.ising.states import IsingBatch
from qiskit_qgnn.support.arrays import Floats

_PAULIS = np.array([ROTATIONS[name] for name in ("rx", "ry", "rz")])


class ValueBatch(IsingBatch):
    def __init__(
        self, description: Layers, windows: Sequence[Window], angles: Floats, precision: str
    ) -> None:
        size = len(windows[0])
        check_state_fits(size)
        self._numbers = numbers = layer_numbers(description, angles)
        has_counts = not description.field_kinds.isdisjoint(("edges", "conflicts"))
        self._table = field_table(windows, len(numbers.fields), has_counts=has_counts)
        values = np.zeros((len(windows), size, size))
        for matrix, window in zip(values, windows, strict=True):
            pairs, own = coupled_pairs(window, "value")
            matrix[pairs[:, 0], pairs[:, 1]] = own
        columns = numbers.unitaries[:, :, 0].copy()
        super().__init__(values, numbers.couplings, numbers.fields.T @ self._table, columns, precision)

    def _gradients(self, costates: Floats) -> Floats:
        numbers = self._numbers
        in_couplings, in_fields, in_turns = self.slopes(costates)
        gradients = in_couplings @ numbers.to_couplings
        gradients += np.tensordot(self._table @ in_fields.swapaxes(1, 2), numbers.to_fields, 2)
        for place, angle, derivative in numbers.derivatives():
            generator = 1j * derivative @ numbers.unitaries[place].conj().T
            gradients[:, angle] += in_turns[:, place] @ np.einsum("aij,ji->a", _PAULIS, generator).real
        return gradients
