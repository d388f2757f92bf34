"""SymKA, the ansatz that treats all vertices alike."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal

import numpy as np
from pydantic import model_validator

from qiskit_qgnn.circuits.layered import LayeredAnsatz
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.batch import Batch, HasMarginals
from qiskit_qgnn.simulator.gates.gate import Gate
from qiskit_qgnn.simulator.symka.states import SymkaBatch
from qiskit_qgnn.simulator.symka.steps import LAYER_ANGLES
from qiskit_qgnn.simulator.symka.uncoupled import LoneQubits
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.stored import optional

Couplings = Literal["all", "conflicts", "none"]
_EDGE_ZZ, _NON_EDGE_ZZ = 0, 2  # their places among a layer's angles


class SymKA(LayeredAnsatz):
    """Couples a pair with RZZ, and RZ on both ends. The first arguments are those of `symka`.

    With `num_features`, each layer also turns each qubit by RZ(sum of field_angles[layer, f] * feature f),
    over the first so many features of its vertex. That rotation is the vertex's field.
    """

    name: Literal["symka"] = "symka"
    inner_layers: Literal[1] = 1
    couplings: Couplings = optional("all")
    num_features: int = optional(0, ge=0, le=1000)

    @model_validator(mode="after")
    def _conflicts_have_angles(self) -> "SymKA":
        if self.couplings == "conflicts" and not self.non_edges:
            raise ValueError("the conflicts are the non-edges, so those couplings need non_edges")
        return self

    @property
    def pair_angles(self) -> int:
        return 2

    @property
    def num_field_angles(self) -> int:
        return self.layers * self.num_features

    def with_features(self, count: int) -> "SymKA":
        return self.model_copy(update={"num_features": count})

    def count_gates(self, num_vertices: int, num_edges: int) -> int:
        on_edges, on_non_edges = self._coupled()
        non_edges = num_vertices * (num_vertices - 1) // 2 - num_edges
        return self.layers * (on_edges * num_edges + on_non_edges * non_edges)

    def first_angles(self, rng: np.random.Generator) -> Floats:
        """The paper's start or, for any variant, a ramp as in annealing, which trains far sooner."""
        if self.couplings == "all" and not self.num_features:
            return super().first_angles(rng)
        along = np.linspace(0, 1, self.layers)
        layers = np.zeros((self.layers, LAYER_ANGLES))
        conflict_phase = 0.2 + 0.9 * along
        layers[:, 2], layers[:, 3] = conflict_phase / 2, -conflict_phase / 2  # on pairs with both ends chosen
        layers[:, 5], layers[:, 6] = 0.6 * along, 0.6 - 0.45 * along
        full = np.append([0.0, 0.0, 1.0], layers) + rng.normal(0, 0.02, 3 + layers.size)
        return np.append((full * self._in_use())[self.trained_positions()], np.zeros(self.num_field_angles))

    def _coupled(self) -> tuple[bool, bool]:
        """Whether edges, and whether non-edges, get an RZZ."""
        return self.couplings == "all", self.couplings != "none" and self.non_edges

    def _in_use(self) -> Floats:
        """1 for each angle of the full vector, or 0 for that of a coupling which is left out."""
        layer = np.ones(LAYER_ANGLES)
        layer[[_EDGE_ZZ, _NON_EDGE_ZZ]] = self._coupled()
        return np.append(np.ones(3), np.tile(layer, self.layers))

    def _couplings(self, window: Window, first: int, layer: int) -> list[Gate]:
        # The gates commute, so pairs keep one order, and each qubit's RZ gates fuse into one. So with all
        # couplings, the windows of a size have the same gates, at other angles.
        on_edges, on_non_edges = self._coupled()
        gates = []
        for i, j in combinations(range(len(window)), 2):
            is_edge = window[i] >> j & 1
            if on_edges if is_edge else on_non_edges:
                gates.append(Gate("rzz", (i, j), ((first + (_EDGE_ZZ if is_edge else _NON_EDGE_ZZ), 1),)))
        first_field = self.num_angles + layer * self.num_features
        for vertex, features in enumerate(window.features[:, : self.num_features].tolist()):
            degree = window[vertex].bit_count()
            terms = ((first + 1, degree), (first + 3, len(window) - 1 - degree))[: 1 + self.non_edges]
            gates.append(Gate("rz", (vertex,), (*terms, *enumerate(features, first_field))))
        return gates

    def marginal_states(
        self, windows: Sequence[Window], angles: Floats, precision: str = "double"
    ) -> HasMarginals:
        if self._is_shipped and self.couplings == "none":
            return _UncoupledMarginals(self, windows, angles, precision)
        return super().marginal_states(windows, angles, precision)

    def _kernel_states(self, windows: Sequence[Window], angles: Floats, precision: str) -> Batch:
        return _KernelBatch(self, windows, angles, precision)


class _KernelBatch(SymkaBatch):
    """The kernel's states, with their gradients carried back to the ansatz's own angles."""

    def __init__(self, ansatz: SymKA, windows: Sequence[Window], angles: Floats, precision: str) -> None:
        self._binding = _Binding(ansatz, windows, angles)
        super().__init__(
            [each.rows for each in windows], self._binding.full_angles, precision, self._binding.fields
        )

    def _gradients(self, costates: Floats) -> Floats:
        return self._binding.carried_back(super()._gradients(costates))


class _UncoupledMarginals:
    def __init__(self, ansatz: SymKA, windows: Sequence[Window], angles: Floats, precision: str) -> None:
        self._binding = binding = _Binding(ansatz, windows, angles)
        self._qubits = LoneQubits(np.array(windows, np.int64), binding.full_angles, precision, binding.fields)

    def marginals(self) -> Floats:
        return self._qubits.marginals()

    def marginal_gradients(self, weights: Floats) -> Floats:
        return self._binding.carried_back(self._qubits.marginal_gradients(weights))


class _Binding:
    """An ansatz's angles and its windows' features, as the kernels take them."""

    def __init__(self, ansatz: SymKA, windows: Sequence[Window], angles: Floats) -> None:
        self._ansatz, self._in_use, self.fields = ansatz, ansatz._in_use(), None
        self.full_angles = ansatz.full_angles(angles) * self._in_use
        if ansatz.num_features:
            self._features = np.zeros((len(windows), ansatz.num_features, len(windows[0])))
            for padded, window in zip(self._features, windows, strict=True):
                own = window.features.T[: ansatz.num_features]
                padded[: len(own)] = own
            self.fields = angles[ansatz.num_angles :].reshape(ansatz.layers, -1) @ self._features

    def carried_back(self, gradients: Floats) -> Floats:
        in_full, in_fields = np.hsplit(gradients, [len(self._in_use)])
        in_angles = (in_full * self._in_use)[:, self._ansatz.trained_positions()]
        if self.fields is None:
            return in_angles
        in_field_angles = in_fields.reshape(self.fields.shape) @ self._features.swapaxes(1, 2)
        return np.hstack([in_angles, in_field_angles.reshape(len(gradients), -1)])
