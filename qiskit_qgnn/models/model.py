"""A trained model and its JSON file."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from qiskit_qgnn.circuits import Ansatz, build_circuit
from qiskit_qgnn.circuits.observables import ObservableName
from qiskit_qgnn.graphs import GraphLike
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import PathName, Record, locate, read_json, validate, write_atomically

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


class Calibration(Record):
    """clique number = scale * raw + drift * vertices + offset, as (scale, drift, offset) for each parity."""

    even: tuple[float, float, float] = (1.0, 0.0, 0.0)
    odd: tuple[float, float, float] = (1.0, 0.0, 0.0)

    def apply(self, raw: float, num_vertices: int) -> float:
        scale, drift, offset = self.odd if num_vertices % 2 else self.even
        return scale * raw + drift * num_vertices + offset


class _ModelFile(Record):
    format_version: int = 1
    ansatz: Ansatz
    checked_width: int | None = Field(default=None, ge=1)
    observable: ObservableName = "bits"
    calibration: Calibration = Calibration()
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
        observable: "bits" for a model that finds cliques, and "kw" or "bw" for one that estimates their size.
        calibration: The shift that corrects such an estimate on other sizes.
    """

    ansatz: Ansatz
    angles: Floats = field(repr=False)
    checked_width: int | None = None
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)
    observable: ObservableName = "bits"
    calibration: Calibration = field(default=Calibration(), repr=False)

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

    def to_dict(self) -> dict[str, Any]:
        """The content of its file."""
        return _ModelFile(**{**vars(self), "angles": self.angles.tolist()}).model_dump(mode="json")

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> Model:
        fields = dict(validate(_ModelFile, content, "model"))
        del fields["format_version"]
        return cls(**fields)

    def save(self, path: PathName) -> None:
        write_atomically(path, json.dumps(self.to_dict(), indent=1) + "\n")


def load_model(model: PathName | Model = "default") -> Model:
    """A shipped model by name, or a model file by path."""
    if isinstance(model, Model):
        return model
    path = locate(model, "qiskit_qgnn.models.shipped", ".json", "model")
    content = read_json(_ModelFile, path, "model").model_dump()
    try:
        return Model.from_dict(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
