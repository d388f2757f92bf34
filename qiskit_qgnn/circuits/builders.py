"""The ansätze as plain Qiskit circuits."""

from __future__ import annotations

import uuid
from functools import lru_cache
from typing import TYPE_CHECKING

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.circuits.asymmetric import AsymKA
from qiskit_qgnn.circuits.paper_ansatz import Start
from qiskit_qgnn.circuits.symmetric import Couplings, SymKA
from qiskit_qgnn.circuits.templates import append_gate
from qiskit_qgnn.graphs import GraphLike, as_graph
from qiskit_qgnn.graphs.features import FEATURES, LOCAL_COLUMNS, cut_window, whole_window
from qiskit_qgnn.graphs.own_numbers import own_numbers
from qiskit_qgnn.graphs.problems import PROBLEMS, Problem
from qiskit_qgnn.graphs.quadratic_inputs import as_cut_graph
from qiskit_qgnn.graphs.weights import Weight
from qiskit_qgnn.simulator.gates.gate import ROTATIONS
from qiskit_qgnn.support.errors import InputError, TooLargeError, check_choice
from qiskit_qgnn.support.stored import validate

if TYPE_CHECKING:
    from qiskit.circuit import Parameter, QuantumCircuit

MAX_GATES = 5_000_000
MAX_QUBITS = 5_000


def symka(
    graph: GraphLike,
    layers: int = 5,
    *,
    non_edges: bool = True,
    start: Start = "trainable",
    couplings: Couplings = "all",
    local: bool = False,
    weight: Weight = None,
) -> QuantumCircuit:
    """The equivariant ansatz on a graph: qubit i is the i-th vertex, and nothing is measured.

    It has 3 + 7 * layers angles, and all of them bind on every graph. They are named theta_00, theta_01
    and so on, which keeps their order through OpenQASM, and circuits with as many angles share them.

    Args:
        graph: A networkx or rustworkx graph, or a dense or sparse adjacency matrix.
        layers: Each has RZZ and RZ for the edges, the same for the non-edges, and RX RZ RX on every qubit.
        non_edges: False leaves out the non-edge gates, and two angles a layer.
        start: "trainable" begins with RX RZ RX on every qubit. "zero" and "plus" begin from that
            state and leave out those three angles.
        couplings: "conflicts" leaves out the RZZ gates of the edges, and "none" all of them. The angles
            keep their places.
        local: True, with such `couplings`, also leaves out the RZ gates of the edges. The same angles then suit
            a graph of any size.
        weight: The vertices' weights: an attribute's name, a mapping or a sequence. The circuit then has
            field angles too, and binds a shipped model's `all_angles`.
    """
    options = {"layers": layers, "non_edges": non_edges, "start": start, "couplings": couplings}
    options["local"] = local
    if weight is not None:
        options["num_features"] = len(LOCAL_COLUMNS if local else FEATURES)
    ansatz = validate(SymKA, options, "symka")
    return build_circuit(ansatz, graph, weight=weight)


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
    return build_circuit(validate(AsymKA, options, "asymka"), graph)


@lru_cache(maxsize=16)
def angle_parameters(count: int) -> tuple[Parameter, ...]:
    """The same parameters in every call and process, whose names sort in their order."""
    from qiskit.circuit import Parameter

    names = (f"theta_{index:0{max(len(str(count - 1)), 2)}}" for index in range(count))
    return tuple(
        Parameter(name, uuid=uuid.uuid5(uuid.NAMESPACE_OID, f"qiskit_qgnn.{name}")) for name in names
    )


def build_circuit(
    ansatz: Ansatz, graph: GraphLike, *, problem: Problem = "clique", weight: Weight = None
) -> QuantumCircuit:
    """The parametrised circuit of any ansatz on a whole graph, with qubit i for the i-th vertex.

    Args:
        ansatz: Such as a model's. Your own also gets the graph's edge weights and `features` attributes.
        graph: As for `symka`.
        problem: In all but "clique", the graph's edges are the conflicts, or in "max-cut" the couplings.
        weight: As for `symka`. With weights, the circuit has the field angles too.
    """
    from qiskit.circuit import QuantumCircuit

    check_choice("problem", problem, [*PROBLEMS, "max-cut"])
    ansatz.check_problem(problem)
    is_cut = problem == "max-cut"
    converted = as_cut_graph(graph, weight) if is_cut else as_graph(graph, weight=weight)
    n = converted.num_vertices
    if n == 0:
        raise InputError("the graph has no vertices; a circuit needs at least one")
    pairs = n * (n - 1) // 2
    conflicts = (
        converted.num_edges if is_cut else PROBLEMS[problem].count_conflicts(pairs, converted.num_edges)
    )
    if (count := ansatz.count_gates(n, pairs - conflicts)) > MAX_GATES or n > MAX_QUBITS:
        raise TooLargeError(
            f"a circuit on {n:,} vertices has up to {count:,} gates, past the limit of {MAX_GATES:,} gates or "
            f"{MAX_QUBITS:,} qubits; use solve, which works on windows of a large graph"
        )
    if is_cut:
        window = cut_window(converted)
    else:
        window = whole_window(
            converted, problem, **(own_numbers(graph, converted) if ansatz.reads_own_numbers else {})
        )
    field_angles = ansatz.num_field_angles if is_cut or converted.weights is not None else 0
    angles = angle_parameters(ansatz.num_angles + field_angles)
    circuit = QuantumCircuit(n, name=ansatz.title)
    for name, qubits, terms, offset in ansatz.gates(window):
        parts = [angles[index] if times == 1 else times * angles[index] for index, times in terms if times]
        parts += [offset] if offset else []
        if name not in ROTATIONS:
            append_gate(circuit, name, [], qubits)
        elif parts:
            append_gate(circuit, name, [sum(parts[1:], parts[0])], qubits)
    # A complete or edgeless graph has no gate for some angles. A rotation below rounding error keeps
    # them bindable. An exact zero would do too, but crashes Qiskit's level 3 optimiser.
    present = set(circuit.parameters)
    for angle in angles:
        if angle not in present:
            circuit.rz(1e-15 * angle, 0)
    return circuit
