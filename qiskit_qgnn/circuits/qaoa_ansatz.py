"""QAOA for the heaviest clique."""

from dataclasses import dataclass

import numpy as np

from qiskit_qgnn.circuits.ansatz import Ansatz, Problems
from qiskit_qgnn.circuits.layered import LayeredAnsatz
from qiskit_qgnn.circuits.layers import Layer, Layers, Term
from qiskit_qgnn.graphs.features import LIGHTNESS
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import check_count


@dataclass(frozen=True)
class _Qaoa(LayeredAnsatz):
    layers: int

    @property
    def num_angles(self) -> int:
        return 2 * self.layers

    @property
    def problems(self) -> Problems:
        return "sets"

    @property
    def reads_own_numbers(self) -> bool:
        return False

    @property
    def title(self) -> str:
        return f"qaoa-{self.layers}"

    def description(self) -> Layers:
        layers = []
        for cost in range(0, self.num_angles, 2):
            weight = Term("one", cost), Term(LIGHTNESS, cost)
            fields = *weight, Term("conflicts", cost, -1)
            layers.append(Layer((Term("conflict", cost),), fields, (Term("rx", cost + 1, -2),)))
        return Layers("plus", tuple(layers))

    def first_angles(self, rng: np.random.Generator) -> Floats:
        along = (np.arange(self.layers) + 0.5) / self.layers
        return rng.normal(np.ravel([0.6 * along, 0.6 * (1 - along)], "F"), 0.02)


def qaoa(layers: int = 5) -> Ansatz:
    """The QAOA ansatz for the cost C = 2 * (chosen conflicts) - (chosen weight), with the heaviest weight as 1.

    Args:
        layers: From |+>, each runs exp(-i gamma C) and exp(i beta sum of X). The angles alternate gamma and beta.
    """
    check_count("layers", layers, 1, 1000)
    return _Qaoa(int(layers))
