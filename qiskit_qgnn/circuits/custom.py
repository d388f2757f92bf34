"""An ansatz from an ordinary function that builds a Qiskit circuit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.circuits.builders import angle_parameters
from qiskit_qgnn.circuits.conversion import bound_value, circuit_gates, known_gates
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.features import FEATURES, LIGHTNESS
from qiskit_qgnn.graphs.own_numbers import check_known
from qiskit_qgnn.simulator.gates.gate import Gate, gate_values
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_count, check_type

if TYPE_CHECKING:
    import networkx as nx
    from qiskit import QuantumCircuit

Build = Callable[["nx.Graph", list[Any]], "QuantumCircuit"]


def _as_networkx(window: Window) -> nx.Graph:
    import networkx as nx

    graph = nx.Graph()
    found = window.search_features
    named = np.pad(found, [(0, 0), (0, max(len(FEATURES) - found.shape[1], 0))])
    features = named if window.own_features is None else window.own_features
    for vertex, (by_name, own) in enumerate(zip(named.tolist(), features.tolist(), strict=True)):
        graph.add_node(vertex, **dict(zip(FEATURES, by_name, strict=False)))
        graph.nodes[vertex].update(weight=1 + by_name[LIGHTNESS], features=tuple(own))
    graph.add_edges_from(window.edges.tolist(), weight=1.0, features=())
    listed = graph
    if window.are_conflicts:
        listed = graph.graph["conflicts"] = nx.empty_graph(len(window))
    numbers = zip(
        window.pairs.tolist(), window.pair_values.tolist(), window.pair_features.tolist(), strict=True
    )
    for pair, weight, own in numbers:
        listed.add_edge(*pair, weight=weight, features=tuple(own))
    return graph


@dataclass(frozen=True, eq=False)
class _CustomAnsatz(Ansatz):
    build: Build
    count: int
    name: str
    start: tuple[float, ...] | None

    @property
    def num_angles(self) -> int:
        return self.count

    @property
    def title(self) -> str:
        return self.name

    def first_angles(self, rng: np.random.Generator) -> Floats:
        return super().first_angles(rng) if self.start is None else rng.normal(self.start, 0.02)

    def gates(self, window: Window) -> list[Gate]:
        return _gates(self, window)

    def input_gradients(self, window: Window, angles: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        shapes = window.features.shape, window.pair_features.shape
        inputs = np.append(window.features, window.pair_features)
        blank = Window.of_pairs(
            len(window),
            window.pairs,
            pair_values=window.pair_values,
            own_features=np.zeros(shapes[0]),
            pair_features=np.zeros(shapes[1]),
        )
        parameters, gate_angles, derivatives = _with_free_features(self, blank)
        values = np.append(angles, inputs)
        places = dict(zip(parameters, range(len(values)), strict=True))
        found = np.array([bound_value(each, places, values) for each in gate_angles])
        expected = gate_values(self.gates(window), angles)
        if found.shape != expected.shape or not np.allclose(found, expected):
            raise _no_feature_gradient(self)
        gradient = np.zeros(len(inputs))
        for gate, place, derivative in derivatives:
            gradient[place] += slopes[gate] * bound_value(derivative, places, values)
        in_features, in_pair_features = np.split(gradient, [window.features.size])
        return in_features.reshape(shapes[0]), in_pair_features.reshape(shapes[1])


def _no_feature_gradient(ansatz: _CustomAnsatz) -> InputError:
    return InputError(
        f"for the features' gradient, {ansatz.name!r} gets them as Qiskit parameters; use them only in sums, "
        "products, and NumPy's sin, cos, exp and log, and in no condition"
    )


@lru_cache(maxsize=1024)
def _with_free_features(
    ansatz: _CustomAnsatz, window: Window
) -> tuple[list[Any], list[Any], list[tuple[int, int, Any]]]:
    """The parameters of the angles and then of the features, each rotation's angle, and its derivatives in features."""
    from qiskit.circuit import ParameterVector

    angles = angle_parameters(ansatz.count)
    free = ParameterVector("feature", window.features.size + window.pair_features.size)
    graph = _as_networkx(window)
    unused = iter(free)
    for record in (*graph.nodes.values(), *(graph.edges[pair] for pair in window.pairs.tolist())):
        record["features"] = tuple(next(unused) for _ in record["features"])
    try:
        gates, _ = known_gates(ansatz.build(graph, list(angles)))
    except TypeError:
        raise _no_feature_gradient(ansatz) from None
    gate_angles = [angle for *_, angle in gates if angle is not None]
    places = {parameter: at for at, parameter in enumerate(free)}
    derivatives = [
        (gate, places[parameter], angle.gradient(parameter))
        for gate, angle in enumerate(gate_angles)
        for parameter in getattr(angle, "parameters", ())
        if parameter in places
    ]
    return [*angles, *free], gate_angles, derivatives


@lru_cache(maxsize=8192)  # training meets each window many times, and building one takes milliseconds
def _gates(ansatz: _CustomAnsatz, window: Window) -> list[Gate]:
    from qiskit import QuantumCircuit

    angles = angle_parameters(ansatz.count)
    try:
        circuit = ansatz.build(_as_networkx(window), list(angles))
    except TypeError:  # which is how Qiskit refuses to multiply a parameter by NaN
        check_known(window.pair_values)
        raise
    check_type(
        f"what {ansatz.name!r} built", circuit, QuantumCircuit, "a function that returns a QuantumCircuit"
    )
    if circuit.num_qubits != len(window):
        raise InputError(
            f"{ansatz.name!r} built {circuit.num_qubits} qubits for {len(window)} vertices; use one for each vertex"
        )
    try:
        gates, _ = circuit_gates(circuit, angles)
        if not np.isfinite(window.pair_values).all():
            check_known([gate.offset + sum(weight for _, weight in gate.terms) for gate in gates])
    except InputError as error:
        raise InputError(f"in the ansatz {ansatz.name!r}, {error}") from None
    return gates


def custom_ansatz(
    build: Build, num_angles: int, *, name: str = "custom", start: ArrayLike | None = None
) -> Ansatz:
    """Your own ansatz, which then trains, solves and runs wherever SymKA does.

    Args:
        build: Gets a networkx graph on 0 to n - 1 and a list of Qiskit parameters, and returns a circuit of
            standard gates on n qubits, with no measurement. An edge joins two vertices that can both be chosen.
            Vertices and edges have the attributes `weight` and `features`, as the manual describes.
            A gate's angle may be any sum of multiples of the parameters, plus a constant.
        num_angles: How many parameters it gets.
        name: What model files and messages call it.
        start: The angles near which training starts. By default small random ones.

    >>> from qiskit import QuantumCircuit
    >>> def build(graph, angles):
    ...     circuit = QuantumCircuit(len(graph))
    ...     for vertex, degree in graph.degree:
    ...         circuit.ry(angles[0] * degree, vertex)
    ...     return circuit
    >>> custom_ansatz(build, 1, name="by degree").num_angles
    1
    """
    check_type("build", build, Callable, "a function from a graph and parameters to a QuantumCircuit")
    check_count("num_angles", num_angles, 1, 100_000)
    check_type("name", name, str, "a text")
    if start is not None and np.shape(start) != (num_angles,):
        raise InputError(f"start has shape {np.shape(start)}; give {num_angles} angles")
    return _CustomAnsatz(
        build, int(num_angles), name, None if start is None else tuple(np.asarray(start, float))
    )
