"""What SymKA and AsymKA share: a start, and layers of couplings that each end in RX RZ RX on every qubit."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.batch import Batch
from qiskit_qgnn.simulator.gates.gate import Gate
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.stored import Record

Start = Literal["trainable", "zero", "plus"]


def vertex_rotations(qubits: Sequence[int], first: int) -> list[Gate]:
    names = enumerate(("rx", "rz", "rx"), first)
    return [Gate(name, (qubit,), ((index, 1),)) for index, name in names for qubit in qubits]


class LayeredAnsatz(Record, Ansatz):
    """The angles are three for a trainable start, then each layer's: for edges, non-edges and vertices."""

    name: str
    layers: int = Field(default=5, ge=1, le=1000)
    inner_layers: int = Field(default=1, ge=1, le=100)
    non_edges: bool = True
    start: Start = "trainable"

    @property
    @abstractmethod
    def pair_angles(self) -> int:
        """How many angles couple a pair."""

    @abstractmethod
    def _couplings(self, window: Window, first: int, layer: int) -> list[Gate]: ...

    @abstractmethod
    def _kernel_states(self, windows: Sequence[Window], angles: Floats, precision: str) -> Batch: ...

    @property
    def _is_shipped(self) -> bool:
        """A subclass may have other gates, so the kernel and the name belong to the exact class alone."""
        return LayeredAnsatz in type(self).__bases__ and type(self).__module__.startswith(f"{__package__}.")

    @property
    def reads_features(self) -> bool:
        return self.num_field_angles > 0 or not self._is_shipped

    @property
    def title(self) -> str:
        return self.name if self._is_shipped else super().title

    @property
    def num_angles(self) -> int:
        return 3 * (self.start == "trainable") + self.layers * (self.pair_angles * (1 + self.non_edges) + 3)

    def trained_positions(self) -> Ints:
        """Where this ansatz's angles sit in the full vector, which has a start and non-edges."""
        layer = [True] * self.pair_angles + [self.non_edges] * self.pair_angles + [True] * 3
        return np.flatnonzero([self.start == "trainable"] * 3 + layer * self.layers)

    def full_angles(self, angles: Floats) -> Floats:
        """The full vector that prepares the same state, up to a global phase."""
        full, trained = np.zeros(3 + self.layers * (2 * self.pair_angles + 3)), self.trained_positions()
        full[:3] = np.pi / 2 if self.start == "plus" else 0.0
        full[trained] = angles[: len(trained)]
        return full

    def first_angles(self, rng: np.random.Generator) -> Floats:
        """Near the identity, from [0, 0.01], except for the start's three angles, from [0, 1]."""
        is_start = np.arange(self.num_angles) < 3 * (self.start == "trainable")
        return rng.random(self.num_angles) * np.where(is_start, 1.0, 0.01)

    def gates(self, window: Window) -> list[Gate]:
        qubits = range(len(window))
        gates = [Gate("h", (qubit,)) for qubit in qubits if self.start == "plus"]
        first = 0
        if self.start == "trainable":
            gates += vertex_rotations(qubits, 0)
            first = 3
        for layer in range(self.layers):
            gates += self._couplings(window, first, layer)
            first += self.pair_angles * (1 + self.non_edges)
            gates += vertex_rotations(qubits, first)
            first += 3
        return gates

    def describe(self) -> dict[str, Any]:
        return self.model_dump() if self._is_shipped else super().describe()

    def states(self, windows: Sequence[Window], angles: Floats, precision: str = "double") -> Batch:
        if self._is_shipped:
            return self._kernel_states(windows, angles, precision)
        return super().states(windows, angles, precision)
