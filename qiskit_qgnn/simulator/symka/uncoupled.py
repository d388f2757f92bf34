"""Marginals and their gradients where no gate couples two qubits, at the cost of one qubit for each vertex."""

import numpy as np

from qiskit_qgnn.simulator.symka.states import SymkaBatch
from qiskit_qgnn.simulator.symka.steps import LAYER_ANGLES
from qiskit_qgnn.support.arrays import Floats, Ints

_EDGE_Z, _NON_EDGE_Z = 4, 6  # in the first layer


class LoneQubits:
    """Each vertex as a graph of its own, with the RZ gates of its edges and non-edges moved into its fields."""

    def __init__(self, graphs: Ints, angles: Floats, precision: str, fields: Floats | None) -> None:
        self._shape, degrees = graphs.shape, np.bitwise_count(graphs).astype(float)
        self._counts = {_EDGE_Z: degrees, _NON_EDGE_Z: graphs.shape[1] - 1 - degrees}
        own = sum(counts[:, :, None] * angles[at::LAYER_ANGLES] for at, counts in self._counts.items())
        own = own + (0.0 if fields is None else fields.swapaxes(1, 2))
        self._batch = SymkaBatch(
            [(0,)] * graphs.size, angles, precision, np.reshape(own, (graphs.size, -1, 1))
        )
        self._num_angles = len(angles)

    def marginals(self) -> Floats:
        return self._batch.marginals().reshape(self._shape)

    def marginal_gradients(self, weights: Floats) -> Floats:
        """As `SymkaBatch` gives them with fields."""
        by_vertex = self._batch.marginal_gradients(weights.reshape(-1, 1)).reshape(*self._shape, -1)
        in_angles, in_fields = (
            by_vertex[:, :, : self._num_angles].sum(axis=1),
            by_vertex[:, :, self._num_angles :],
        )
        for at, counts in self._counts.items():
            in_angles[:, at::LAYER_ANGLES] = np.einsum("gv,gvl->gl", counts, in_fields)
        return np.hstack([in_angles, in_fields.swapaxes(1, 2).reshape(len(in_angles), -1)])
