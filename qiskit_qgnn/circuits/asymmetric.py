"""AsymKA, the control without symmetry."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np

from qiskit_qgnn.circuits.layers import rotation_gates, start_gates
from qiskit_qgnn.circuits.paper_ansatz import PaperAnsatz
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.batch import Batch
from qiskit_qgnn.simulator.gates.fusion import Blocks, Runs
from qiskit_qgnn.simulator.gates.gate import Gate
from qiskit_qgnn.simulator.gates.states import GateBatch, Operators, Program
from qiskit_qgnn.support.arrays import Complexes, Floats

# A layer's blocks. Layer 0 is the start, and has no couplings.
_EDGE, _NON_EDGE, _ROTATE_BOTH, _ROTATE_FIRST = range(4)


class AsymKA(PaperAnsatz):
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

    def gates(self, window: Window) -> list[Gate]:
        qubits = range(len(window))
        kinds = [window.edges, window.conflicts] if self.non_edges else [window.edges]
        gates = start_gates(self._start(), qubits)
        for layer in range(self.layers):
            for kind, pairs in enumerate(kinds):
                first = self._first_angle(layer) + kind * self.pair_angles
                gates += [gate for i, j in pairs.tolist() for gate in self._pair_gates(i, j, first)]
            gates += rotation_gates(self._rotations(layer), qubits)
        return gates

    def _blocks(self) -> list[list[Gate]]:
        both = start_gates(self._start(), range(2))
        blocks = [[], [], both, both[::2]]
        for layer in range(self.layers):
            first = self._first_angle(layer)
            non_edge = self._pair_gates(0, 1, first + self.pair_angles) if self.non_edges else []
            both = rotation_gates(self._rotations(layer), range(2))
            blocks += [self._pair_gates(0, 1, first), non_edge, both, both[::2]]
        return blocks

    def pair_matrices(self, angles: Floats) -> Complexes:
        """[layer, edge or non-edge]: the 4x4 matrix on a pair."""
        matrices = _operators(self, tuple(angles.tolist())).matrices.view(complex)
        return matrices.reshape(-1, 4, 4, 4)[1:, :_ROTATE_BOTH]

    def states(self, windows: Sequence[Window], angles: Floats, precision: str = "double") -> Batch:
        """The general simulator, told the few matrices that all pairs share, which spares listing every gate."""
        if not self._is_shipped:
            return super().states(windows, angles, precision)
        n = len(windows[0])
        count = len(windows)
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
