"""The states of layered circuits of one size."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qiskit_qgnn.simulator.batch import Batch
from qiskit_qgnn.simulator.layered.adjoint import sweep_back
from qiskit_qgnn.simulator.layered.circuit import Layered, Slopes
from qiskit_qgnn.simulator.layered.forward import advance, read_vectors
from qiskit_qgnn.simulator.layered.mirror import LEAST_MIRRORED
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints

_LEAST_SINE = {"double": 1e-4, "single": 2e-2}  # that may divide


class LayeredStates(Batch):
    """A gradient is the slopes in `couplings`, and the torques of `turns`.

    Args:
        couplings: [circuit, qubit, lower qubit, layer]: the angles of RZZ.
        turns: [circuit, qubit, 1 + layer, 2].
        precision: "double" or "single".
        trains_start: Whether the first turns need their torques.
        is_mirrored: Whether they are of the kind that `mirror` describes.
    """

    def __init__(
        self,
        couplings: Floats,
        turns: Complexes,
        precision: str,
        *,
        trains_start: bool = True,
        is_mirrored: bool = False,
    ) -> None:
        super().__init__(len(turns), turns.shape[1], precision)
        self._circuits = np.ascontiguousarray(couplings), np.ascontiguousarray(turns)
        self._first_trained = 0 if trains_start else 1
        self._is_mirrored = is_mirrored and self.num_qubits >= LEAST_MIRRORED
        self._done = turns.shape[2]
        advance(self._states, *self._circuits, 0, self._done, self._is_mirrored)

    def _finish(self) -> None:
        end = 1 + self._circuits[1].shape[2]
        advance(self._states, *self._circuits, self._done, end, self._is_mirrored)
        self._done = end

    def vectors(self, circuits: Ints, qubits: Ints) -> Floats:
        """[k, axis]: that of qubits[k] in circuits[k]."""
        self._finish()
        return read_vectors(self._states, self.num_qubits, circuits, qubits)

    def _gradients(self, costates: Floats) -> Any:
        least_sine = _LEAST_SINE[self._precision]
        return sweep_back(
            self._states, costates, *self._circuits, self._first_trained, least_sine, self._is_mirrored
        )


class SideBySide(LayeredStates):
    """A circuit that is `count` equal runs of qubits, with no pair between two of them.

    `carried_back` turns its slopes into [run, angle].
    """

    def __init__(
        self,
        circuit: Layered,
        count: int,
        carried_back: Callable[[Slopes], Floats],
        precision: str,
        **options: bool,
    ) -> None:
        size = len(circuit.turns) // count
        runs, higher = np.divmod(circuit.pairs[:, 1], size)
        self._places = runs, higher, circuit.pairs[:, 0] % size
        self._carried_back = carried_back
        couplings = np.zeros((count, size, size, circuit.num_layers))
        couplings[self._places] = circuit.couplings
        super().__init__(couplings, circuit.turns.reshape(count, size, -1, 2), precision, **options)

    def _gradients(self, costates: Floats) -> Floats:
        in_couplings, torques = super()._gradients(costates)
        return self._carried_back(Slopes(in_couplings[self._places], torques.reshape(-1, *torques.shape[2:])))
