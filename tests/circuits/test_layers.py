"""One description gives the gates and the kernel's numbers, and both agree with Qiskit."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector

from qiskit_qgnn import InputError, Model
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits import Layer, LayeredAnsatz, Layers, SymKA, Term, qaoa
from qiskit_qgnn.circuits.templates import window_pub
from qiskit_qgnn.graphs import Window
from tests.reference.clique_circuits import finite_differences


@dataclass
class Described(LayeredAnsatz):
    given: Layers
    num_angles = 4

    def description(self):
        return self.given


FIELDS = (Term("edges", 1, 0.5), Term("one", 0), Term(1, 2, -2), Term("conflicts", 1))
RX_RZ = (Term("rx", 3, -2), Term("rz", 0))
KINDS = {
    "kernel": Layers(
        (Term("rx", 2),), (Layer((Term("edge", 0), Term("conflict", 0, 3)), FIELDS, RX_RZ),) * 2
    ),
    "lone qubits": Layers("plus", (Layer((), FIELDS, RX_RZ),) * 2),
    "no fields": Layers("plus", (Layer((), (), RX_RZ),) * 2),
    "no terms": Layers("plus", (Layer((), (), ()),)),
    "values": Layers("plus", (Layer((Term("value", 1),), FIELDS, RX_RZ),)),
    "other axes": Layers("plus", (Layer((Term("edge", 1),), FIELDS, (Term("ry", 2),)),)),
}


def marginals_of(circuit):
    state = Statevector(circuit)
    return np.array([state.probabilities([at])[1] for at in range(circuit.num_qubits)])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("are_conflicts", [False, True])
def test_the_simulator_runs_the_gates_of_the_description(kind, are_conflicts, rng):
    pairs = [(0, 1), (0, 3), (1, 2), (1, 4)]
    numbers = {"pair_values": rng.normal(size=4), "features": rng.normal(size=(5, 2))}
    window = Window.of_pairs(5, pairs, are_conflicts=are_conflicts, **numbers)
    model = Model(Described(KINDS[kind]), rng.normal(size=4))

    def expected(angles):
        skeleton, (values,) = window_pub(model.ansatz, angles, window)
        return marginals_of(skeleton.template().assign_parameters(values))

    skeleton, (values,) = window_pub(model.ansatz, model.angles, window)
    (amplitudes,) = model.ansatz.states([window], model.angles).amplitudes()
    assert Statevector(amplitudes).equiv(Statevector(skeleton.template().assign_parameters(values)))
    mix = rng.normal(size=(1, 5))
    assert make_executor().marginals(model, [window])[0] == pytest.approx(expected(model.angles))
    slopes = finite_differences(lambda angles: mix[0] @ expected(angles), model.angles)
    assert make_executor().jacobians(model, [window], [mix])[0][0] == pytest.approx(slopes, abs=1e-6)


def test_gates_on_sparse_conflicts_grow_with_their_number_alone():
    size = 20_000
    path = Window.of_pairs(size, [(at, at + 1) for at in range(size - 1)], are_conflicts=True)
    gates = SymKA(layers=1, couplings="conflicts").gates(path)
    assert [gate.qubits for gate in gates if gate.name == "rzz"] == [(at, at + 1) for at in range(size - 1)]


def test_qaoa_is_the_ansatz_that_stored_models_name():
    assert [qaoa(layers).describe()["digest"][:8] for layers in (1, 2, 5)] == [
        "0e1e8534",
        "7eb105fb",
        "63d81852",
    ]


def test_a_coupling_can_read_each_edges_weight():
    graph = nx.Graph([(0, 1, {"weight": 0.5}), (1, 2, {"weight": -2})])
    layer = Layer((Term("value", 0),), (), (Term("rx", 1),))
    found = Model(Described(Layers("plus", (layer,))), [0.3, 0.7, 0, 0]).circuit(graph)
    expected = QuantumCircuit(3)
    expected.h(range(3))
    expected.rzz(0.15, 0, 1)
    expected.rzz(-0.6, 1, 2)
    expected.rx(0.7, range(3))
    assert Statevector(found).equiv(Statevector(expected))


def test_an_unknown_term_is_refused():
    ansatz = Described(Layers("plus", (Layer((), (Term("feature", 0),), ()),)))
    with pytest.raises(InputError, match="'feature'; choose one of edges, conflicts, one"):
        Model(ansatz, np.zeros(4)).circuit(nx.path_graph(2))
