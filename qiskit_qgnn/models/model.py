"""A trained model and its JSON file."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from qiskit_qgnn.circuits import Ansatz, build_circuit
from qiskit_qgnn.graphs import GraphLike
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import PathName, Record, locate, read_json, write_atomically

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


class _ModelFile(Record):
    format_version: int = 1
    ansatz: Ansatz
    checked_width: int | None = Field(default=None, ge=1)
    angles: list[float]
    provenance: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Model:
    """An ansatz with fixed angles, which serve every graph.

    Attributes:
        ansatz: The shape of the circuit.
        angles: Its angles, read-only.
        checked_width: The most vertices that it was validated on. A search's default width stays within it.
        provenance: How it was made: the recipe, the seed, the versions and the validation scores.
    """

    ansatz: Ansatz
    angles: Floats = field(repr=False)
    checked_width: int | None = None
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        angles = np.array(self.angles, dtype=float)
        if angles.shape != (self.ansatz.num_angles,) or not np.isfinite(angles).all():
            raise InputError(
                f"got angles of shape {angles.shape}; this ansatz takes {self.ansatz.num_angles} finite numbers"
            )
        angles.flags.writeable = False
        object.__setattr__(self, "angles", angles)

    @property
    def layers(self) -> int:
        return self.ansatz.layers

    def circuit(self, graph: GraphLike) -> QuantumCircuit:
        """The graph's circuit with the angles bound, and no measurements."""
        return build_circuit(self.ansatz, graph).assign_parameters(self.angles)

    def to_json(self) -> str:
        return _ModelFile(**{**vars(self), "angles": self.angles.tolist()}).model_dump_json(indent=1) + "\n"

    def save(self, path: PathName) -> None:
        write_atomically(path, self.to_json())


def load_model(model: PathName | Model = "default") -> Model:
    """A shipped model by name, or a model file by path."""
    if isinstance(model, Model):
        return model
    path = locate(model, "qiskit_qgnn.models.shipped", ".json", "model")
    fields = dict(read_json(_ModelFile, path))
    del fields["format_version"]
    try:
        return Model(**fields)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
