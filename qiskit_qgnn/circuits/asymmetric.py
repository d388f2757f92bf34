"""AsymKA, the control without symmetry."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np

from qiskit_qgnn.circuits.layered import LayeredAnsatz, vertex_rotations
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.batch import Batch
from qiskit_qgnn.simulator.gates.fusion import Blocks, Runs
from qiskit_qgnn.simulator.gates.gate import Gate
from qiskit_qgnn.simulator.gates.states import GateBatch, Operators, Program
from qiskit_qgnn.support.arrays import Complexes, Floats

# A layer's blocks. Layer 0 is the start, and has no couplings.
_EDGE, _NON_EDGE, _ROTATE_BOTH, _ROTATE_FIRST = range(4)


class AsymKA(LayeredAnsatz):
    """Couples a pair with RX, RX, RZ, RZ and a controlled RX. The arguments are those of `asymka`."""

    name: Literal["asymka"] = "asymka"

    @property
    def pair_angles(self) -> int:
        return 5 * self.inner_layers

    def count_gates(self, num_vertices: int, num_edges: int) -> int:
        return self.layers * self.pair_angles * num_vertices * (num_vertices - 1) // 2

    def _pair_gates(self, i: int, j: int, first: int) -> list[Gate]:
        block = [("rx", (i,)), ("rx", (j,)), ("rz", (i,)), ("rz", (j,)), ("crx", (j, i))] * self.inner_layers
        return [Gate(name, qubits, ((index, 1),)) for index, (name, qubits) in enumerate(block, first)]

    def _couplings(self, window: Window, first: int, layer: int) -> list[Gate]:
        gates = [gate for i, j in window.edges.tolist() for gate in self._pair_gates(i, j, first)]
        if self.non_edges:
            for i, j in window.conflicts.tolist():
                gates += self._pair_gates(i, j, first + self.pair_angles)
        return gates

    def _blocks(self) -> list[list[Gate]]:
        first = 3 * (self.start == "trainable")
        start = (
            vertex_rotations((0, 1), 0)
            if first
            else [Gate("h", (0,)), Gate("h", (1,))] * (self.start == "plus")
        )
        layers: list[tuple[list[Gate], ...]] = [([], [], start)]
        for _ in range(self.layers):
            edge = self._pair_gates(0, 1, first)
            non_edge = self._pair_gates(0, 1, first + self.pair_angles) if self.non_edges else []
            first += len(edge) + len(non_edge)
            layers.append((edge, non_edge, vertex_rotations((0, 1), first)))
            first += 3
        return [block for *pairs, both in layers for block in (*pairs, both, both[::2])]

    def pair_matrices(self, angles: Floats) -> Complexes:
        """[layer, edge or non-edge]: the 4x4 matrix on a pair."""
        matrices = _operators(self, tuple(angles.tolist())).matrices.view(complex)
        return matrices.reshape(-1, 4, 4, 4)[1:, :_ROTATE_BOTH]

    def _kernel_states(self, windows: Sequence[Window], angles: Floats, precision: str) -> Batch:
        """The general simulator, told the few matrices that all pairs share, which spares listing every gate."""
        n, count = len(windows[0]), len(windows)
        i, j = np.triu_indices(n, 1)
        kinds = np.where(np.array([each.rows for each in windows], np.int64)[:, i] >> j & 1, _EDGE, _NON_EDGE)
        order = np.argsort(kinds, axis=1, kind="stable")
        couplings = np.stack([np.take_along_axis(kinds, order, axis=1), i[order], j[order]], axis=2)
        rotations = [(_ROTATE_FIRST, 0, 1)] * (n % 2) + [
            (_ROTATE_BOTH, at, at + 1) for at in range(n % 2, n, 2)
        ]
        layer = np.concatenate([couplings, np.broadcast_to(rotations, (count, len(rotations), 3))], axis=1)
        layers = layer[:, None] + np.arange(self.layers + 1)[:, None, None] * np.array([4, 0, 0])
        operations = layers.reshape(count, -1, 3)[:, len(i) :]
        bounds = np.arange(count + 1) * operations.shape[1]
        operators = _operators(self, tuple(angles.tolist()))
        return GateBatch(
            [Program(operators, np.ascontiguousarray(operations.reshape(-1, 3)), bounds)], n, precision
        )


@lru_cache(maxsize=4)
def _shared_blocks(ansatz: AsymKA) -> tuple[Blocks, Runs]:
    return Blocks(ansatz._blocks(), ansatz.num_angles), Runs([], 1, ansatz.num_angles)


@lru_cache(maxsize=2)
def _operators(ansatz: AsymKA, angles: tuple[float, ...]) -> Operators:
    return Operators(*_shared_blocks(ansatz), np.array(angles))
