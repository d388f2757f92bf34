"""A batch of such states, in the layout that the readouts share."""

import numpy as np

from qiskit_qgnn.simulator.batch import Batch, allocate, check_state_fits
from qiskit_qgnn.simulator.ising.layers import evolve, slopes
from qiskit_qgnn.support.arrays import Complexes, Floats


class IsingBatch(Batch):
    """Each layer is RZZ(couplings[layer] * values[graph, i, j]), RZ(fields[graph, layer, i]) and a rotation.

    columns[1 + layer] is the first column of that rotation, after that of the start. Each has the determinant 1.
    """

    def __init__(
        self, values: Floats, couplings: Floats, fields: Floats, columns: Complexes, precision: str
    ) -> None:
        check_state_fits(values.shape[1], len(values) + 3, precision)
        super().__init__(len(values), values.shape[1], precision)
        self._circuits = [
            (own, couplings, own_fields, columns) for own, own_fields in zip(values, fields, strict=True)
        ]
        work = allocate((3, 2, 2**self.num_qubits), self._dtype, "work")
        lanes = min(self._states.shape[-1], 2**self.num_qubits)
        self._states[..., lanes:] = 0
        for circuit, state in zip(self._circuits, self._states, strict=True):
            state[..., :lanes] = evolve(*circuit, work).reshape(2, -1, lanes).swapaxes(0, 1)

    def slopes(self, costates: Floats) -> list[Floats]:
        """[graph, ...] of each of the results of the kernel `slopes`."""
        check_state_fits(self.num_qubits, 7, self._precision)
        size = 2**self.num_qubits
        work = allocate((7, 2, size), self._dtype, "work")
        found = []
        for circuit, *vectors in zip(self._circuits, self._states, costates, strict=True):
            for part, vector in zip(work, vectors, strict=False):
                part[:] = vector.swapaxes(0, 1).reshape(2, -1)[:, :size]
            found.append(slopes(*circuit, work))
        return list(map(np.array, zip(*found, strict=True)))
