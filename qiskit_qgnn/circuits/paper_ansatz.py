"""What SymKA and AsymKA share: their options, and the order of their angles."""

from abc import abstractmethod
from typing import Any, Literal

import numpy as np
from pydantic import Field

from qiskit_qgnn.circuits.ansatz import Ansatz, Problems
from qiskit_qgnn.circuits.layers import Term
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.stored import Record

Start = Literal["trainable", "zero", "plus"]


def vertex_rotations(first: int) -> tuple[Term, ...]:
    return Term("rx", first), Term("rz", first + 1), Term("rx", first + 2)


class PaperAnsatz(Record, Ansatz):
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

    @property
    def _is_shipped(self) -> bool:
        """A subclass may have other gates, so the name belongs to the exact class alone."""
        return PaperAnsatz in type(self).__bases__ and type(self).__module__.startswith(f"{__package__}.")

    @property
    def reads_features(self) -> bool:
        return self.num_field_angles > 0 or not self._is_shipped

    @property
    def problems(self) -> Problems:
        return "sets"

    @property
    def reads_own_numbers(self) -> bool:
        return False

    @property
    def title(self) -> str:
        return self.name if self._is_shipped else super().title

    @property
    def num_angles(self) -> int:
        return self._first_angle(self.layers)

    def _first_angle(self, layer: int) -> int:
        for_start = 3 if self.start == "trainable" else 0
        kinds_of_pair = 2 if self.non_edges else 1
        return for_start + layer * (kinds_of_pair * self.pair_angles + 3)

    def _start(self) -> tuple[Term, ...] | Literal["plus"]:
        if self.start == "plus":
            return "plus"
        return vertex_rotations(0) if self.start == "trainable" else ()

    def _rotations(self, layer: int) -> tuple[Term, ...]:
        return vertex_rotations(self._first_angle(layer + 1) - 3)

    def first_angles(self, rng: np.random.Generator) -> Floats:
        """Near the identity, from [0, 0.01], except for the start's three angles, from [0, 1]."""
        is_start = np.arange(self.num_angles) < self._first_angle(0)
        return rng.random(self.num_angles) * np.where(is_start, 1.0, 0.01)

    def describe(self) -> dict[str, Any]:
        return self.model_dump() if self._is_shipped else super().describe()
