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
from qiskit_qgnn.circuits.conversion import circuit_gates
from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.graphs.features import FEATURES, LIGHTNESS
from qiskit_qgnn.simulator.gates.gate import Gate
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_count, check_type

if TYPE_CHECKING:
    import networkx as nx
    from qiskit import QuantumCircuit

Build = Callable[["nx.Graph", list[Any]], "QuantumCircuit"]


def _as_networkx(window: Window) -> nx.Graph:
    graph = Graph.from_bits(window).to_networkx()
    features = np.pad(window.features, [(0, 0), (0, max(len(FEATURES) - window.features.shape[1], 0))])
    for attributes, own in zip(graph.nodes.values(), features.tolist(), strict=True):
        attributes.update(zip(FEATURES, own, strict=False), weight=1 + own[LIGHTNESS], features=tuple(own))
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


@lru_cache(maxsize=8192)  # training meets each window many times, and building one takes milliseconds
def _gates(ansatz: _CustomAnsatz, window: Window) -> list[Gate]:
    from qiskit import QuantumCircuit

    angles = angle_parameters(ansatz.count)
    circuit = ansatz.build(_as_networkx(window), list(angles))
    check_type(
        f"what {ansatz.name!r} built", circuit, QuantumCircuit, "a function that returns a QuantumCircuit"
    )
    if circuit.num_qubits != len(window):
        raise InputError(
            f"{ansatz.name!r} built {circuit.num_qubits} qubits for {len(window)} vertices; use one for each vertex"
        )
    try:
        return circuit_gates(circuit, angles)[0]
    except InputError as error:
        raise InputError(f"in the ansatz {ansatz.name!r}, {error}") from None


def custom_ansatz(
    build: Build, num_angles: int, *, name: str = "custom", start: ArrayLike | None = None
) -> Ansatz:
    """Your own ansatz, which then trains, solves and runs wherever SymKA does.

    Args:
        build: Gets a networkx graph on 0 to n - 1 and a list of Qiskit parameters, and returns a circuit of
            standard gates on n qubits, with no measurement. An edge joins two vertices that can both be chosen.
            Each vertex has the attributes `weight` (1 for the heaviest), `features`, and each feature by name.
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
