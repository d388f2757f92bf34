"""SymKA, the ansatz that treats all vertices alike."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import model_validator

from qiskit_qgnn.circuits.layered import LayeredAnsatz
from qiskit_qgnn.circuits.layers import Layer, Layers, Term
from qiskit_qgnn.circuits.paper_ansatz import PaperAnsatz
from qiskit_qgnn.graphs.features import COLUMNS_WITH_BELIEFS, LOCAL_COLUMNS, Context
from qiskit_qgnn.simulator.symka.steps import LAYER_ANGLES
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.stored import optional

Couplings = Literal["all", "conflicts", "none"]


class SymKA(PaperAnsatz, LayeredAnsatz):
    """The ansatz that treats all vertices alike. A layer with the angles a to g runs, in this order:

    RZZ(a) on each edge and RZZ(c) on each non-edge; RZ(b * edges + d * non-edges + field) on each vertex, with
    its own counts; and RX(e) RZ(f) RX(g) on every qubit. Its other arguments are those of `symka`.

    Attributes:
        num_features: A vertex's field is the sum of field_angles[layer, f] * feature f over so many features.
        with_beliefs: Whether belief propagation chooses its windows, and gives the last seven features.
        local: Whether it leaves out a and b, so that its gates are on conflicts and single vertices alone. A
            marginal then depends only on the vertices within `layers` conflicts of its own, at any width.
    """

    name: Literal["symka"] = "symka"
    inner_layers: Literal[1] = 1
    couplings: Couplings = optional("all")
    num_features: int = optional(0, ge=0, le=1000)
    with_beliefs: bool = optional(False)
    local: bool = optional(False)

    @property
    def context(self) -> Context:
        if self.local:
            return "local"
        return "beliefs" if self.with_beliefs else "crowding"

    @model_validator(mode="after")
    def _conflicts_have_angles(self) -> "SymKA":
        if self.couplings == "conflicts" and not self.non_edges:
            raise ValueError("the conflicts are the non-edges, so those couplings need non_edges")
        return self

    @model_validator(mode="after")
    def _beliefs_have_fields(self) -> "SymKA":
        if self.with_beliefs and self.num_features != len(COLUMNS_WITH_BELIEFS):
            raise ValueError(f"with_beliefs needs num_features = {len(COLUMNS_WITH_BELIEFS)}")
        return self

    @model_validator(mode="after")
    def _local_sees_no_more(self) -> "SymKA":
        if self.local and (self.couplings == "all" or not self.non_edges):
            raise ValueError('local has gates on the non-edges alone; give couplings "conflicts" or "none"')
        if self.local and self.num_features > len(LOCAL_COLUMNS):
            raise ValueError(f"local reads no classical score, and so at most {len(LOCAL_COLUMNS)} features")
        return self

    @property
    def pair_angles(self) -> int:
        return 2

    @property
    def num_field_angles(self) -> int:
        return self.layers * self.num_features

    def description(self) -> Layers:
        return Layers(self._start(), tuple(map(self._layer, range(self.layers))))

    @property
    def _columns(self) -> Sequence[int]:
        if self.local:
            return LOCAL_COLUMNS[: self.num_features]
        return COLUMNS_WITH_BELIEFS if self.with_beliefs else range(self.num_features)

    def _layer(self, number: int) -> Layer:
        first = self._first_angle(number)
        couplings = [Term("edge", first)] if self.couplings == "all" else []
        fields = [] if self.local else [Term("edges", first + 1)]
        if self.non_edges:
            fields.append(Term("conflicts", first + 3))
            if self.couplings != "none":
                couplings.append(Term("conflict", first + 2))
        first_field = self.num_angles + number * self.num_features
        fields += [Term(column, first_field + feature) for feature, column in enumerate(self._columns)]
        return Layer(tuple(couplings), tuple(fields), self._rotations(number))

    def first_angles(self, rng: np.random.Generator) -> Floats:
        """The paper's start or, for any variant, a ramp as in annealing, which trains far sooner."""
        if self.couplings == "all" and not self.num_features:
            return super().first_angles(rng)
        along = np.linspace(0, 1, self.layers)
        start = np.array([0.0, 0.0, 1.0]) + rng.normal(0, 0.02, 3)
        layers = rng.normal(0, 0.02, (self.layers, LAYER_ANGLES))
        conflict_phase = 0.2 + 0.9 * along  # on pairs with both ends chosen
        # Without the couplings, their fields alone would only scramble the state.
        if self.couplings != "none":
            layers[:, 2] += conflict_phase / 2
            layers[:, 3] -= conflict_phase / 2
        layers[:, 5] += 0.6 * along
        layers[:, 6] += 0.6 - 0.45 * along
        layers[:, {"all": [], "conflicts": [0], "none": [0, 2]}[self.couplings]] = 0
        if self.local:
            layers[:, 1] = 0
        if not self.non_edges:
            layers = np.delete(layers, [2, 3], axis=1)
        return np.concatenate(
            [start[: self._first_angle(0)], layers.ravel(), np.zeros(self.num_field_angles)]
        )
