"""Which gates an ansatz puts on a graph, and which angles they share."""

from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, model_validator

from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.stored import Record

Start = Literal["trainable", "zero", "plus"]


class Gate(NamedTuple):
    """A standard gate whose angle is the sum of weight * angles[index] over its terms."""

    name: str
    qubits: tuple[int, ...]
    terms: tuple[tuple[int, int], ...]


class Ansatz(Record):
    """The shape of a circuit, apart from its graph and its angles.

    The angles are three for a trainable start, then for each layer: the edge angles, the non-edge
    angles, and three for RX RZ RX on every qubit. SymKA couples a pair with two angles (RZZ, and RZ on
    both ends). AsymKA uses five for each inner layer (RX, RX, RZ, RZ and a controlled RX).
    """

    name: Literal["symka", "asymka"] = "symka"
    layers: int = Field(default=5, ge=1, le=1000)
    inner_layers: int = Field(default=1, ge=1, le=100)
    non_edges: bool = True
    start: Start = "trainable"

    @model_validator(mode="after")
    def _only_asymka_has_inner_layers(self) -> "Ansatz":
        if self.name == "symka" and self.inner_layers != 1:
            raise ValueError("only asymka has inner_layers")
        return self

    @property
    def pair_angles(self) -> int:
        return 2 if self.name == "symka" else 5 * self.inner_layers

    @property
    def num_angles(self) -> int:
        return 3 * (self.start == "trainable") + self.layers * (self.pair_angles * (1 + self.non_edges) + 3)

    def trained_positions(self) -> Ints:
        """Where this ansatz's angles sit in the full vector, which has a start and non-edges."""
        layer = [True] * self.pair_angles + [self.non_edges] * self.pair_angles + [True] * 3
        return np.flatnonzero([self.start == "trainable"] * 3 + layer * self.layers)

    def full_angles(self, angles: Floats) -> Floats:
        """The full vector that prepares the same state, up to a global phase."""
        full = np.zeros(3 + self.layers * (2 * self.pair_angles + 3))
        full[:3] = np.pi / 2 if self.start == "plus" else 0.0
        full[self.trained_positions()] = angles
        return full

    def gates(self, graph: BitGraph) -> list[Gate]:
        """The circuit in time order. SymKA's names and qubits depend on the vertex count alone."""
        qubits = range(len(graph))
        gates = [Gate("h", (qubit,), ()) for qubit in qubits if self.start == "plus"]
        if self.start == "trainable":
            gates += _vertex_rotations(qubits, 0)
        couplings = self._symmetric_couplings if self.name == "symka" else self._sim4_couplings
        pair_angles = self.pair_angles * (1 + self.non_edges)
        for first in range(3 * (self.start == "trainable"), self.num_angles, pair_angles + 3):
            gates += couplings(graph, first) + _vertex_rotations(qubits, first + pair_angles)
        return gates

    def _symmetric_couplings(self, graph: BitGraph, first: int) -> list[Gate]:
        # The gates commute, so pairs keep one order, and each qubit's RZ gates fuse into one.
        gates = [
            Gate("rzz", (i, j), ((first if graph[i] >> j & 1 else first + 2, 1),))
            for i, j in combinations(range(len(graph)), 2)
            if self.non_edges or graph[i] >> j & 1
        ]
        for vertex, neighbours in enumerate(graph):
            degree = neighbours.bit_count()
            terms = ((first + 1, degree), (first + 3, len(graph) - 1 - degree))
            gates.append(Gate("rz", (vertex,), terms[: 1 + self.non_edges]))
        return gates

    def _sim4_couplings(self, graph: BitGraph, first: int) -> list[Gate]:
        gates = []
        for is_edge in (1, 0)[: 1 + self.non_edges]:
            for i, j in combinations(range(len(graph)), 2):
                if graph[i] >> j & 1 == is_edge:
                    block = [("rx", (i,)), ("rx", (j,)), ("rz", (i,)), ("rz", (j,)), ("crx", (j, i))]
                    for index, (name, qubits) in enumerate(block * self.inner_layers, first):
                        gates.append(Gate(name, qubits, ((index, 1),)))
            first += self.pair_angles
        return gates


def _vertex_rotations(qubits: range, first: int) -> list[Gate]:
    names = enumerate(("rx", "rz", "rx"), first)
    return [Gate(name, (qubit,), ((index, 1),)) for index, name in names for qubit in qubits]
