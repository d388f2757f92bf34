"""The ansätze as plain Qiskit circuits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qiskit_qgnn.circuits.ansatz import Ansatz, Start
from qiskit_qgnn.circuits.templates import append_gate
from qiskit_qgnn.graphs import GraphLike, as_graph
from qiskit_qgnn.support.errors import InputError, TooLargeError
from qiskit_qgnn.support.stored import validate

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

MAX_GATES = 5_000_000


def symka(
    graph: GraphLike, layers: int = 5, *, non_edges: bool = True, start: Start = "trainable"
) -> QuantumCircuit:
    """The equivariant ansatz on a graph: qubit i is the i-th vertex, and nothing is measured.

    It has 3 + 7 * layers angles in one `ParameterVector`, and all of them bind on every graph.

    Args:
        graph: A networkx or rustworkx graph, or a dense or sparse adjacency matrix.
        layers: Each has RZZ and RZ for the edges, the same for the non-edges, and RX RZ RX on every qubit.
        non_edges: False leaves out the non-edge gates, and two angles a layer.
        start: "trainable" begins with RX RZ RX on every qubit. "zero" and "plus" begin from that
            state and leave out those three angles.
    """
    options = {"layers": layers, "non_edges": non_edges, "start": start}
    return build_circuit(validate(Ansatz, options, "symka"), graph)


def asymka(
    graph: GraphLike,
    layers: int = 5,
    inner_layers: int = 2,
    *,
    non_edges: bool = True,
    start: Start = "trainable",
) -> QuantumCircuit:
    """The control ansatz, which has no symmetry: 3 + layers * (3 + 10 * inner_layers) angles.

    Every edge, then every non-edge, takes `inner_layers` SIM4 blocks: RX and RZ on both qubits, then an
    RX on the lower qubit controlled by the higher, written with RZZ so that Aer binds it.
    The other arguments are those of `symka`.
    """
    options = {"layers": layers, "inner_layers": inner_layers, "non_edges": non_edges, "start": start}
    return build_circuit(validate(Ansatz, {"name": "asymka", **options}, "asymka"), graph)


def build_circuit(ansatz: Ansatz, graph: GraphLike) -> QuantumCircuit:
    """The parametrised circuit of any ansatz, such as a model's."""
    from qiskit.circuit import ParameterVector, QuantumCircuit

    converted = as_graph(graph)
    n = converted.num_vertices
    if n == 0:
        raise InputError("the graph has no vertices; a circuit needs at least one")
    gates_a_pair = 1 if ansatz.name == "symka" else ansatz.pair_angles
    if (count := ansatz.layers * gates_a_pair * n * (n - 1) // 2) > MAX_GATES:
        raise TooLargeError(
            f"a circuit on {n:,} vertices has up to {count:,} gates, past the limit of {MAX_GATES:,}; "
            "use solve, which works on windows of a large graph"
        )
    angles = ParameterVector("theta", ansatz.num_angles)
    circuit = QuantumCircuit(n, name=ansatz.name)
    for name, qubits, terms in ansatz.gates(converted.to_bits()):
        parts = [
            angles[index] if weight == 1 else weight * angles[index] for index, weight in terms if weight
        ]
        if parts:
            append_gate(circuit, name, [sum(parts[1:], parts[0])], qubits)
        elif not terms:
            append_gate(circuit, name, [], qubits)
    # A complete or edgeless graph has no gate for some angles. A rotation below rounding error keeps
    # them bindable. An exact zero would do too, but crashes Qiskit's level 3 optimiser.
    present = set(circuit.parameters)
    for angle in angles:
        if angle not in present:
            circuit.rz(1e-15 * angle, 0)
    return circuit
