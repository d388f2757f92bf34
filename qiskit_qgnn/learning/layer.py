"""A circuit as a graph layer, on arrays: from the features to each vertex's X, Y and Z, and back."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.circuits.templates import window_pub
from qiskit_qgnn.execution.vectors import Circuits
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.graph import check_size
from qiskit_qgnn.learning.runner import Forecast, Runner
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


class Inputs(NamedTuple):
    """One graph, or several as one. The `pairs` and their `pair_values` are as in `Window.of_pairs`."""

    features: Floats
    pairs: Ints
    pair_features: Floats
    pair_values: Floats

    @classmethod
    def joined(cls, parts: Sequence["Inputs"]) -> "Inputs":
        features, pairs, *others = zip(*parts, strict=True)
        firsts = np.cumsum([0, *map(len, features)])
        moved = [own + first for own, first in zip(pairs, firsts, strict=False)]
        return cls(*map(np.concatenate, (features, moved, *others)))

    def window(self, vertices: Ints | slice, rows: Ints | slice, pairs: Ints) -> Window:
        features = self.features[vertices]
        return Window.of_pairs(
            len(features),
            pairs,
            pair_values=self.pair_values[rows],
            pair_features=self.pair_features[rows],
            own_features=features,
        )


def of_arcs(features: Floats, arcs: Ints, arc_features: Floats) -> tuple[Inputs, Any]:
    """From arcs[2, arc], as PyTorch Geometric lists them. Also the matrix [pair, arc] that averages their features."""
    size = len(features)
    first, second = np.sort(arcs.astype(np.int64), axis=0)
    if len(first) and not 0 <= first.min() <= second.max() < size:
        raise InputError(f"edge_index names vertices {first.min()} to {second.max()}; x has {size:,}")
    if not (np.isfinite(features).all() and np.isfinite(arc_features).all()):
        raise InputError("x or edge_attr holds NaN or infinity; give finite numbers")
    kept = np.flatnonzero(first != second)  # ZZ on one qubit does nothing
    keys, places, counts = np.unique(
        first[kept] * size + second[kept], return_inverse=True, return_counts=True
    )
    means = sparse.coo_array((1 / counts[places], (places, kept)), (len(keys), len(first))).tocsr()
    pairs = np.column_stack(np.divmod(keys, max(size, 1)))
    return Inputs(features, pairs, means @ arc_features, np.ones(len(pairs))), means


def first_angles(ansatz: Ansatz, heads: int, rng: np.random.Generator) -> Floats:
    """[head, angle]. Field angles that a search would start at 0 are drawn too."""
    angles = rng.normal(0, 0.3, (heads, ansatz.num_angles + ansatz.num_field_angles))
    for row in angles:
        own = ansatz.first_angles(rng)[: ansatz.num_angles]
        row[: len(own)] = own
    return angles


def _is_local(ansatz: Ansatz) -> bool:
    """Whether its gates on a graph are the same beside any other graph."""
    description = ansatz.layered()
    return bool(
        description
        and "conflict" not in description.coupled_kinds
        and "conflicts" not in description.field_kinds
    )


def _parts(inputs: Inputs) -> tuple[list[Window], Ints, Ints]:
    """A window for each connected part, and the order of the vertices and of the pairs in them."""
    size = len(inputs.features)
    edges = sparse.coo_array((np.ones(len(inputs.pairs)), tuple(inputs.pairs.T)), (size, size))
    count, owners = sparse.csgraph.connected_components(edges, directed=False)
    pair_owners = owners[inputs.pairs[:, 0]]
    vertices = np.argsort(owners, kind="stable")
    rows = np.argsort(pair_owners, kind="stable")
    pairs = np.argsort(vertices)[inputs.pairs[rows]]
    vertex_spans = pairwise(owners[vertices].searchsorted(np.arange(count + 1)))
    pair_spans = pairwise(pair_owners[rows].searchsorted(np.arange(count + 1)))
    windows = [
        inputs.window(vertices[first:end], rows[start:stop], pairs[start:stop] - first)
        for (first, end), (start, stop) in zip(vertex_spans, pair_spans, strict=True)
    ]
    return windows, vertices, rows


class Layer:
    """The `ansatz` on these `inputs`. Each connected part has a circuit of its own, so a batch changes no output."""

    def __init__(self, ansatz: Ansatz, inputs: Inputs, runner: Runner) -> None:
        check_size(len(inputs.features), len(inputs.pairs))
        self._ansatz = ansatz
        self._inputs = inputs
        self._runner = runner
        self._vertices: Ints | slice = slice(None)
        self._rows: Ints | slice = slice(None)
        if runner.engine.takes_any_width and _is_local(ansatz):
            self._windows = [inputs.window(self._vertices, self._rows, inputs.pairs)]
        else:
            self._windows, self._vertices, self._rows = _parts(inputs)

    def circuits(self, angles: Floats) -> Circuits:
        if not np.isfinite(angles).all():
            raise InputError("an angle is NaN or infinite; lower the learning rate")
        return Circuits(self._ansatz, angles, self._windows)

    def circuit(self, angles: Floats) -> "QuantumCircuit":
        """At one head's angles, with qubit i for vertex i."""
        from qiskit import QuantumCircuit

        circuit = QuantumCircuit(len(self._inputs.features))
        qubits = np.arange(circuit.num_qubits)[self._vertices].tolist()
        for window in self._windows:
            skeleton, values = window_pub(self._ansatz, angles, window)
            circuit.compose(
                skeleton.template().assign_parameters(values[0]), qubits[: len(window)], inplace=True
            )
            del qubits[: len(window)]
        return circuit

    def forward(self, angles: Floats, forecast: Forecast | None = None) -> Floats:
        """[vertex, head, axis], at the angles[head, angle]."""
        vectors = np.empty((len(self._inputs.features), len(angles), 3))
        if len(vectors):
            vectors[self._vertices] = self._runner.vectors(self.circuits(angles), forecast).swapaxes(0, 1)
        return vectors

    def backward(
        self, angles: Floats, weights: Floats, *, with_inputs: bool = False
    ) -> tuple[Floats, Floats, Floats]:
        """The gradients of the sum of `weights` times that: in the angles and, if asked for, in both features."""
        in_features = np.zeros(self._inputs.features.shape)
        in_pair_features = np.zeros(self._inputs.pair_features.shape)
        if not len(weights):
            return np.zeros(angles.shape), in_features, in_pair_features
        pullback = self._runner.pullback(self.circuits(angles), with_inputs=with_inputs)
        gradients = pullback(np.ascontiguousarray(weights[self._vertices].swapaxes(0, 1)))
        for gradient in gradients if with_inputs else ():
            in_features[self._vertices] += gradient.features
            in_pair_features[self._rows] += gradient.pair_features
        return (
            np.array([gradient.angles.sum(axis=0) for gradient in gradients]),
            in_features,
            in_pair_features,
        )
