"""The ansatz for max-cut and QUBO, whose couplings are the problem's own."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from qiskit_qgnn.circuits.ansatz import Problems
from qiskit_qgnn.circuits.layered import LayeredAnsatz
from qiskit_qgnn.circuits.layers import Layer, Layers, Term
from qiskit_qgnn.graphs.features import QUADRATIC_FEATURES, Context
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.stored import Record


class IsingAnsatz(Record, LayeredAnsatz):
    """From |+>, a layer with the angles a and b runs RZZ(a * value) on each coupled pair, a field, and RX(b).

    A vertex's field is the sum of field_angles[layer, f] * feature f. All its features change sign when its two
    sides are exchanged, so the circuit favours neither.

    Attributes:
        layers: Their number.
        couplings: "none" leaves out the two-qubit gates.
        local: Whether it reads no belief, and takes windows of any width.
    """

    name: Literal["ising"] = "ising"
    layers: int = Field(default=5, ge=1, le=1000)
    couplings: Literal["all", "none"] = "all"
    local: bool = False

    @property
    def num_angles(self) -> int:
        return 2 * self.layers

    @property
    def num_field_angles(self) -> int:
        return self.layers * (QUADRATIC_FEATURES.index("belief") if self.local else len(QUADRATIC_FEATURES))

    @property
    def context(self) -> Context:
        return "local" if self.local else "beliefs"

    @property
    def problems(self) -> Problems:
        return "quadratic"

    @property
    def title(self) -> str:
        return self.name if type(self) is IsingAnsatz else super().title

    def describe(self) -> dict[str, Any]:
        return self.model_dump() if type(self) is IsingAnsatz else super().describe()

    def description(self) -> Layers:
        count = self.num_field_angles // self.layers
        layers = []
        for number in range(self.layers):
            couplings = (Term("value", 2 * number),) if self.couplings == "all" else ()
            fields = tuple(Term(column, self.num_angles + count * number + column) for column in range(count))
            layers.append(Layer(couplings, fields, (Term("rx", 2 * number + 1),)))
        return Layers("plus", tuple(layers))

    def first_angles(self, rng: np.random.Generator) -> Floats:
        """A ramp, as in annealing. Bit 1 has Z = -1, so a field's angle is the opposite of a coupling's."""
        along = (np.arange(self.layers) + 0.5) / self.layers
        strengths = 0.3 + 1.1 * along
        angles = np.ravel([strengths, 0.15 + 0.9 * (1 - along)], "F")
        for_fields = np.zeros((self.layers, self.num_field_angles // self.layers))
        for_fields[:, 0] = -strengths if self.couplings == "all" else -strengths / self.layers
        return rng.normal(np.append(angles, for_fields), 0.02)
