"""A dissipative network with its weights, and its file."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from qiskit_qgnn.dissipative import can, channels
from qiskit_qgnn.dissipative.architecture import Architecture, LayerSpec, Perceptron
from qiskit_qgnn.dissipative.data import StateGraph
from qiskit_qgnn.dissipative.states import (
    as_density_matrices,
    dagger,
    fidelities,
    is_one_state,
    random_isometries,
)
from qiskit_qgnn.support.arrays import Complexes
from qiskit_qgnn.support.errors import InputError, check_type
from qiskit_qgnn.support.seeds import Seed
from qiskit_qgnn.support.stored import PathName, Record, read_json, write_atomically


class _NetworkFile(Record):
    format_version: int = 1
    architecture: Architecture
    weights: list[list[float]]  # each array flat, with real and imaginary parts in turn
    gamma: float
    history: dict[str, list[float]]


def _isometry_shapes(architecture: Architecture) -> list[tuple[int, int, int]]:
    return [(width, 2 << before, 1 << before) for before, width, _ in architecture.steps]


@dataclass(frozen=True, eq=False)
class Network:
    """A channel from the input layer's states to the output layer's. `fit` trains one.

    Attributes:
        architecture: Its shape.
        weights: For generic perceptrons, the `isometries`. For CAN ones, a list that holds one array of angles.
        gamma: The weight that the graph term had in training.
        history: At each epoch, "labelled_fidelity" and, where they were known, "graph_cost" and "test_fidelity".
    """

    architecture: Architecture
    weights: list[Any] = field(repr=False)
    gamma: float = 0.0
    history: dict[str, list[float]] = field(default_factory=dict, repr=False)

    @classmethod
    def random(cls, layers: LayerSpec, *, perceptron: Perceptron = "generic", seed: Seed = None) -> Network:
        """An untrained network: Haar-random unitaries, or uniform angles.

        Args:
            layers: As for `Architecture.parse`.
            perceptron: "generic" or "can".
            seed: For the weights.
        """
        architecture = Architecture.parse(layers, perceptron)
        rng = np.random.default_rng(seed)
        architecture.check_fits(1)
        if perceptron == "can":
            return cls(architecture, [rng.uniform(-np.pi, np.pi, can.count_angles(architecture))])
        return cls(architecture, [random_isometries(*shape, rng) for shape in _isometry_shapes(architecture)])

    def isometries(self) -> list[Complexes]:
        """For each layer after the input, an array [perceptron, 2d, d], where d = 2**(qubits of the layer before).

        These are the columns of each unitary that act on a fresh |0>, whose qubit is the highest.
        """
        if self.architecture.perceptron == "generic":
            return self.weights
        return [layer[0] for layer in can.isometries_of(self.architecture, self.weights[0][None])]

    def predict(self, states: Any) -> Any:
        """The output's density matrix for one state, or for each of several.

        Args:
            states: One input or several, in any form that `StateGraph` takes.

        Returns:
            For Qiskit's states, a `DensityMatrix` or a list of them. Otherwise [row, column] or [state, row, column].
        """
        if hasattr(states, "qubits"):
            raise InputError("got a circuit; pass its state, Statevector(circuit)")
        if isinstance(states, np.matrix):
            states = np.asarray(states)
        elif not hasattr(states, "dims") and not isinstance(states, np.ndarray):
            states = list(states)
        is_one = is_one_state(states)
        several = [states] if is_one else states
        outputs: Any = self._outputs(as_density_matrices(several, "input"))
        if hasattr(several[0], "num_qubits"):
            from qiskit.quantum_info import DensityMatrix

            outputs = [DensityMatrix(output) for output in outputs]
        return outputs[0] if is_one else outputs

    def _outputs(self, inputs: Complexes) -> Complexes:
        found = inputs.shape[1].bit_length() - 1
        wanted = self.architecture.widths[0]
        if found != wanted:
            raise InputError(f"the inputs have {found} qubits, and the network takes {wanted}")
        self.architecture.check_fits(len(inputs))
        isometries = [layer[None] for layer in self.isometries()]
        outputs, _ = channels.forward(self.architecture, isometries, inputs[None])
        return outputs[0]

    def score(self, data: StateGraph) -> float:
        """The mean fidelity of output r and target t, (tr sqrt(sqrt(t) r sqrt(t)))², as in Qiskit.

        Args:
            data: Only its `test` vertices count.
        """
        check_matches(self.architecture, data)
        if not len(data.test):
            raise InputError("every vertex with a target is labelled, so none is left to test; label fewer")
        return float(fidelities(self._outputs(data.inputs[data.test]), data.targets[data.test]).mean())

    def save(self, path: PathName) -> None:
        """Write the network with its history as JSON, for `load_network`.

        Args:
            path: A file that is there already is replaced.
        """
        flat = [np.ascontiguousarray(array).view(float).reshape(-1).tolist() for array in self.weights]
        content = _NetworkFile(
            architecture=self.architecture, weights=flat, gamma=self.gamma, history=self.history
        )
        write_atomically(path, content.model_dump_json() + "\n")


def load_network(path: PathName) -> Network:
    """The network in a file.

    Args:
        path: A file that `Network.save` wrote.
    """
    stored = read_json(_NetworkFile, Path(path), "dissipative network")
    shape = stored.architecture
    is_generic = shape.perceptron == "generic"
    layers = _isometry_shapes(shape)
    sizes = [2 * math.prod(layer) for layer in layers] if is_generic else [can.count_angles(shape)]
    if [len(flat) for flat in stored.weights] != sizes:
        raise InputError(f"{path}: the weights do not fit the layers {shape}")
    weights: list[Any] = [np.array(flat) for flat in stored.weights]
    if is_generic:
        weights = [flat.view(complex).reshape(layer) for flat, layer in zip(weights, layers, strict=True)]
        if not all(np.allclose(dagger(each) @ each, np.eye(each.shape[-1]), atol=1e-6) for each in weights):
            raise InputError(f"{path}: a perceptron is not unitary")
    return Network(shape, weights, stored.gamma, stored.history)


def as_start(given: Network | PathName, layers: LayerSpec, perceptron: Perceptron | None) -> Network:
    """A network, or its file, to train further. It must have these layers and any such perceptrons."""
    start = given if isinstance(given, Network) else load_network(given)
    own = start.architecture
    wanted = Architecture.parse(layers, perceptron or own.perceptron)
    if wanted != own:
        raise InputError(
            f"start has the layers {own} and {own.perceptron} perceptrons, and this call has {wanted} and "
            f"{wanted.perceptron} ones; give the same"
        )
    return start


def check_matches(architecture: Architecture, data: StateGraph) -> None:
    check_type("data", data, StateGraph, "a StateGraph; read_data loads one from a file")
    ends = architecture.widths[0], architecture.widths[-1]
    if data.num_qubits != ends:
        raise InputError(
            f"the data goes from {data.num_qubits[0]} qubits to {data.num_qubits[1]}, "
            f"and the network {architecture} from {ends[0]} to {ends[1]}; change its first or last layer"
        )
