import io

import networkx as nx
import numpy as np
import pytest
import rustworkx as rx
from hypothesis import given
from hypothesis import strategies as st
from qiskit import qasm3, qpy, transpile
from qiskit.quantum_info import SparsePauliOp, Statevector
from qiskit_aer.primitives import EstimatorV2
from scipy import sparse

from qiskit_qgnn import InputError, asymka, symka
from qiskit_qgnn.circuits import AsymKA, SymKA, build_circuit
from qiskit_qgnn.circuits.templates import Skeleton
from qiskit_qgnn.simulator.gates.gate import gate_values
from tests.reference.clique_circuits import reference_state
from tests.reference.graphs import bits, small_graphs

EXTREMES = [nx.complete_graph(4), nx.empty_graph(4), nx.empty_graph(1), nx.path_graph(2), nx.star_graph(3)]


def state(circuit, angles):
    return Statevector(circuit.assign_parameters(angles))


@pytest.mark.parametrize("graph", EXTREMES)
def test_parameter_counts_are_the_papers_on_every_graph(graph):
    circuits = [symka(graph, 5), symka(graph, 20), asymka(graph, 5, 2), asymka(graph, 20, 5)]
    assert [circuit.num_parameters for circuit in circuits] == [38, 143, 118, 1063]


@given(small_graphs(most=5), st.integers(0, 99))
def test_builders_match_the_gate_by_gate_reference(graph, seed):
    angles = np.random.default_rng(seed).normal(size=49)
    assert abs(state(symka(graph, 2), angles[:17]).data - reference_state(graph, angles[:17])).max() < 1e-10
    assert abs(state(asymka(graph, 2, 2), angles).data - reference_state(graph, angles, 2)).max() < 1e-10


@pytest.mark.parametrize("name", ["symka", "asymka"])
@pytest.mark.parametrize("start", ["trainable", "zero", "plus"])
@pytest.mark.parametrize("non_edges", [True, False])
def test_options_and_templates_equal_the_full_ansatz(name, start, non_edges, rng):
    graph, ansatz = (
        nx.bull_graph(),
        {"symka": SymKA, "asymka": AsymKA}[name](layers=2, start=start, non_edges=non_edges),
    )
    angles = rng.normal(size=ansatz.num_angles)
    # The reference has a start and non-edges. Three quarter turns make |+>.
    layer = [True] * ansatz.pair_angles + [non_edges] * ansatz.pair_angles + [True] * 3
    is_trained = np.array([start == "trainable"] * 3 + layer * 2)
    full = np.zeros(len(is_trained))
    full[:3] = np.pi / 2 if start == "plus" else 0
    full[is_trained] = angles
    expected = reference_state(graph, full, 1 if name == "asymka" else None)
    gates = ansatz.gates(bits(graph))
    assert state(build_circuit(ansatz, graph), angles).equiv(expected, atol=1e-10)
    assert state(Skeleton.of(5, gates).template(), gate_values(gates, angles)).equiv(expected, atol=1e-10)


def test_without_non_edges_only_edges_are_coupled():
    circuit = symka(nx.path_graph(5), 3, non_edges=False, start="plus")
    assert (circuit.count_ops()["rzz"], circuit.count_ops()["h"], circuit.num_parameters) == (12, 5, 15)


def relabelling_gap(builder, graph, order, angles):
    reordered = nx.empty_graph(order)
    reordered.add_edges_from(graph.edges)
    original = state(builder(graph), angles).probabilities(order)
    return abs(state(builder(reordered), angles).probabilities() - original).max()


@given(small_graphs(least=2, most=6), st.randoms())
def test_relabelling_permutes_symkas_output(graph, random):
    order, angles = random.sample(list(graph), len(graph)), [random.uniform(-3, 3) for _ in range(38)]
    assert relabelling_gap(symka, graph, order, angles) < 1e-10


def test_relabelling_does_not_permute_asymkas_output(rng):
    assert relabelling_gap(asymka, nx.bull_graph(), [3, 0, 4, 1, 2], rng.normal(size=118)) > 0.01


def test_every_kind_of_graph_gives_the_same_circuit(rng):
    graph, angles = nx.bull_graph(), rng.normal(size=38)
    matrix = nx.to_numpy_array(graph)
    labelled = nx.relabel_nodes(graph, dict(enumerate(["z", (1, 2), -4, 2.5, "a"])))
    for other in (labelled, rx.networkx_converter(graph), matrix, matrix.tolist(), sparse.csr_array(matrix)):
        assert state(symka(other), angles) == state(symka(graph), angles)


@pytest.mark.parametrize("graph", EXTREMES)
def test_circuits_are_plain_and_survive_export(graph, rng):
    circuit, file, angles = symka(graph, 2), io.BytesIO(), rng.normal(size=17)
    qpy.dump(circuit, file)
    (loaded,) = qpy.load(io.BytesIO(file.getvalue()))
    assert set(circuit.count_ops()) <= {"rx", "rz", "rzz"}
    assert state(loaded, angles).equiv(reference_state(graph, angles))
    assert qasm3.dumps(circuit).count("input float") == 17


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: symka(nx.Graph()), "no vertices"),
        (lambda: symka(nx.path_graph(3), 0), "layers is 0"),
        (lambda: symka(nx.path_graph(3), start="minus"), "start.*'minus'"),
        (lambda: asymka(nx.empty_graph(10_000)), "past the limit"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("level", range(4))
@pytest.mark.parametrize("graph", EXTREMES[:3])
def test_all_angles_still_bind_after_qiskits_own_transpiler(level, graph, rng):
    angles = rng.normal(size=17)
    transpiled = transpile(symka(graph, 2), basis_gates=["cz", "rz", "sx"], optimization_level=level)
    assert state(transpiled, angles).equiv(reference_state(graph, angles))


@pytest.mark.parametrize("builder", [symka, asymka])
def test_aers_primitives_bind_every_angle(builder, rng):
    circuit, observable = builder(nx.path_graph(3), 1), SparsePauliOp(["IXZ", "ZII"])
    angles = rng.normal(size=circuit.num_parameters)
    found = EstimatorV2().run([(circuit, observable, angles)]).result()[0].data.evs
    assert found == pytest.approx(state(circuit, angles).expectation_value(observable).real)
