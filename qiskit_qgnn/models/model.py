"""A trained model and its JSON file."""

from __future__ import annotations

import json
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from qiskit_qgnn.circuits import Ansatz, build_circuit
from qiskit_qgnn.circuits.observables import ObservableName
from qiskit_qgnn.circuits.stored import StoredAnsatz, resolve_ansatz
from qiskit_qgnn.graphs import GraphLike
from qiskit_qgnn.graphs.problems import Problem
from qiskit_qgnn.graphs.weights import USUAL, Weight
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_type
from qiskit_qgnn.support.stored import (
    PathName,
    Record,
    locate,
    optional,
    read_json,
    validate,
    write_atomically,
)

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


class Calibration(Record):
    """A correction to a model's estimate of the clique number: scale * raw + drift * vertices + offset.

    Attributes:
        even: (scale, drift, offset) for an even number of vertices, and `odd` for an odd one.
    """

    even: tuple[float, float, float] = (1.0, 0.0, 0.0)
    odd: tuple[float, float, float] = (1.0, 0.0, 0.0)

    def apply(self, raw: float, num_vertices: int) -> float:
        """The corrected estimate, unrounded, from the `raw` one for a graph of `num_vertices`."""
        scale, drift, offset = self.odd if num_vertices % 2 else self.even
        return scale * raw + drift * num_vertices + offset


class _ModelFile(Record):
    format_version: int = 3  # version 1 had no field angles, and version 2 no ansatz with beliefs
    ansatz: StoredAnsatz
    checked_width: int | None = Field(default=None, ge=1)
    observable: ObservableName = "bits"
    calibration: Calibration = Calibration()
    angles: list[float]
    field_angles: list[list[float]] | None = optional(None)
    provenance: dict[str, Any] = Field(default_factory=dict)


def _frozen(name: str, given: Any, shape: tuple[int, ...]) -> Floats:
    values = np.array(given, dtype=float)
    if values.shape != shape:
        wanted = " by ".join(map(str, shape))
        raise InputError(f"got {name} of shape {values.shape}; this ansatz takes {wanted} finite numbers")
    if not np.isfinite(values).all():
        raise InputError(f"one of the {name} is NaN or infinite; give finite numbers")
    values.flags.writeable = False
    return values


@dataclass(frozen=True, eq=False)
class Model:
    """An ansatz with fixed angles, which serve every graph.

    Attributes:
        ansatz: The shape of the circuit.
        angles: Its angles, read-only, of shape [ansatz.num_angles].
        checked_width: The most vertices that it was validated on. A search's default width stays within it.
        provenance: How it was made: the recipe, the seed, the versions and the validation scores.
        observable: "bits" for a model that finds cliques, and "kw" or "bw" for one that estimates their size.
        calibration: The shift that corrects such an estimate on other sizes.
        field_angles: [layer, feature], the angles that turn a vertex's features into its field. By default zeros.
    """

    ansatz: Ansatz
    angles: Floats = field(repr=False)
    checked_width: int | None = None
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)
    observable: ObservableName = "bits"
    calibration: Calibration = field(default=Calibration(), repr=False)
    field_angles: Floats | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_type("ansatz", self.ansatz, Ansatz, "an Ansatz, such as SymKA(layers=5)")
        object.__setattr__(self, "angles", _frozen("angles", self.angles, (self.ansatz.num_angles,)))
        if count := self.ansatz.num_field_angles:
            shape = self.layers, count // self.layers
            given = np.zeros(shape) if self.field_angles is None else self.field_angles
            object.__setattr__(self, "field_angles", _frozen("field_angles", given, shape))
        elif self.field_angles is not None:
            raise InputError("got field_angles, and this ansatz has no fields; give it num_features")

    @classmethod
    def of_all_angles(cls, ansatz: Ansatz, all_angles: Floats, **rest: Any) -> Model:
        """The model of `ansatz` whose `all_angles` are the given vector. `rest` sets its other attributes."""
        angles, for_fields = np.split(np.asarray(all_angles, float), [ansatz.num_angles])
        shaped = for_fields.reshape(cls(ansatz, angles).layers, -1) if len(for_fields) else None
        return cls(ansatz, angles, field_angles=shaped, **rest)

    @property
    def layers(self) -> int:
        return self.ansatz.layers  # type: ignore[attr-defined]  # an ansatz without layers has none to give

    @property
    def all_angles(self) -> Floats:
        """The angles and then the field angles, which is what gates refer to and training changes."""
        return self.angles if self.field_angles is None else np.append(self.angles, self.field_angles)

    @property
    def known_width(self) -> int | None:
        """The most qubits on which it is known to work: as measured for a shipped model, or else `checked_width`.

        A local model has none, since its angles mean the same at any width.
        """
        if self.ansatz.context == "local":
            return None
        return self.provenance.get("works_up_to", self.checked_width)

    def doubt_at(self, num_qubits: int) -> str | None:
        """Why a circuit on `num_qubits` cannot be trusted, or None if it is within `known_width`."""
        if self.known_width is None or num_qubits <= self.known_width:
            return None
        return (
            f"this model is known to work on up to {self.known_width} qubits, and on {num_qubits:,} "
            "it may rank the vertices wrongly"
        )

    def check_width(self, num_qubits: int) -> None:
        """Refuse `num_qubits` past a limit that was measured. Your own model may be tried on more."""
        if "works_up_to" in self.provenance and (doubt := self.doubt_at(num_qubits)):
            raise InputError(f"{doubt}; give a width of at most {self.known_width}, or train a wider model")

    def circuit(
        self, graph: GraphLike, *, problem: Problem = "clique", weight: Weight = USUAL
    ) -> QuantumCircuit:
        """The circuit that a search runs on this whole graph, with the angles bound and no measurements.

        It warns if the graph has more vertices than `known_width`.

        Args:
            graph: Qubit i is its i-th vertex.
            problem: As for `solve`. Bit 1 means "in the clique" or "in the independent set". For a cover it
                means "left out", since the search finds the independent set that a cover leaves.
            weight: As for `solve`.
        """
        seen_weight = weight if self.ansatz.reads_features else None
        circuit = build_circuit(self.ansatz, graph, problem=problem, weight=seen_weight)
        if doubt := self.doubt_at(circuit.num_qubits):
            warnings.warn(doubt, stacklevel=2)
        return circuit.assign_parameters(self.all_angles[: circuit.num_parameters])

    def to_dict(self) -> dict[str, Any]:
        """The content of its file."""
        content = {**vars(self), "ansatz": self.ansatz.describe(), "angles": self.angles.tolist()}
        content["field_angles"] = None if self.field_angles is None else self.field_angles.tolist()
        return _ModelFile(**content).model_dump(mode="json")

    @classmethod
    def from_dict(cls, content: dict[str, Any], ansatz: Ansatz | None = None) -> Model:
        """The model that `to_dict` gave this `content` for. `ansatz` is as for `load_model`."""
        fields = dict(validate(_ModelFile, content, "model"))
        del fields["format_version"]
        return cls(**{**fields, "ansatz": resolve_ansatz(fields["ansatz"], ansatz)})

    def save(self, path: PathName) -> None:
        """Write its JSON file at `path`, in place of any that is there."""
        write_atomically(path, json.dumps(self.to_dict(), indent=1) + "\n")


def load_model(model: PathName | Model = "default", *, ansatz: Ansatz | None = None) -> Model:
    """A trained `Model`.

    Args:
        model: A shipped name, the path of a model file, or a `Model`, which is returned as it is.
        ansatz: Your own ansatz, if the file was made with one. A file never holds code.
    """
    if isinstance(model, Model):
        return model
    path = locate(model, "qiskit_qgnn.models.shipped", ".json", "model")
    content = read_json(_ModelFile, path, "model").model_dump()
    try:
        return Model.from_dict(content, ansatz)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
