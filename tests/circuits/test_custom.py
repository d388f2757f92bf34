import networkx as nx
import numpy as np
import pytest
import rustworkx as rx
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.quantum_info import SparsePauliOp, Statevector
from qiskit_aer.primitives import EstimatorV2
from scipy.linalg import expm
from scipy.sparse import csr_array

from qiskit_qgnn import InputError, Model, load_model, resume, solve
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits import KW, check_semi_symmetry, custom_ansatz, qaoa, symmetric_group
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.qnn import GraphQNN, encode
from qiskit_qgnn.training import Recipe, evaluate, train
from tests.reference.ansatz import MINE, build
from tests.reference.graphs import bits, is_clique

RECIPE = Recipe(
    stages=[{"data": [{"vertices": [5], "count": 20}], "steps": 25, "batch_size": 16, "learning_rate": 0.1}]
)


def test_the_gates_are_those_that_the_user_built(rng):
    graph, angles = nx.bull_graph(), rng.normal(size=4)
    nx.set_node_attributes(graph, 1, "weight")
    (found,) = make_executor().probabilities(Model(MINE, angles), [bits(graph)])
    assert found == pytest.approx(Statevector(build(graph, angles)).probabilities())


def test_it_trains_is_saved_is_loaded_and_solves(tmp_path):
    steps = []
    model = train(RECIPE, ansatz=MINE, progress=steps.append)
    history = steps[-1].fit.history
    assert history[-1].loss < 0.7 * history[0].loss
    short = RECIPE.changed(stages=[{**RECIPE.stages[0].model_dump(), "steps": 2, "batch_size": 3}])
    shifted = train(short, ansatz=MINE, backend=EstimatorV2())
    assert shifted.angles == pytest.approx(train(short, ansatz=MINE).angles, abs=1e-5)

    model.save(path := tmp_path / "mine.json")
    loaded, graph = (
        load_model(path, ansatz=custom_ansatz(build, 4, name="mine")),
        nx.gnp_random_graph(20, 0.5, seed=1),
    )
    assert is_clique(graph, solve(graph, model=loaded, width=6, rounds=0).vertices)
    assert evaluate(loaded, [nx.bull_graph()])[0].graphs == 1
    on_device = solve(nx.bull_graph(), model=loaded, backend="fake_boston", shots=100, run_dir=tmp_path)
    assert resume(tmp_path, ansatz=MINE) == [on_device]
    other = custom_ansatz(lambda graph, angles: build(graph, angles[::-1]), 4, name="mine")
    for ansatz, message in ((None, "your own ansatz 'mine'"), (other, "builds other circuits")):
        with pytest.raises(InputError, match=message):
            load_model(path, ansatz=ansatz)


def test_the_symmetry_check_takes_it(rng):
    circuit, state = Model(MINE, rng.normal(size=4)).circuit, Statevector.from_label("0000")
    found = check_semi_symmetry(
        state, circuit, KW.operator(4), inputs=[nx.path_graph(4)], group=symmetric_group(4)
    )
    assert found.circuit == "equivariant"


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda circuit, angles: (circuit.h(0), circuit.reset(0)), "'reset' is no gate"),
        (lambda circuit, angles: circuit.rx(angles[0] * angles[1], 0), "rx has the angle"),
        (lambda circuit, angles: circuit.ry(angles[0].sin(), 0), "ry has the angle sin"),
        (lambda circuit, angles: circuit.rz(Parameter("stranger"), 0), "parameter stranger"),
    ],
)
def test_what_cannot_run_is_named(add, message):
    def faulty(graph, angles):
        add(circuit := QuantumCircuit(len(graph)), angles)
        return circuit

    with pytest.raises(InputError, match=message):
        solve(nx.bull_graph(), model=Model(custom_ansatz(faulty, 2), [0.1, 0.2]))


def test_qaoa_equals_its_definition(rng):
    graph, weights, angles = nx.path_graph(4), np.array([1.0, 0.5, 0.25, 0.75]), rng.normal(size=4)
    chosen = np.arange(16)[:, None] >> np.arange(4) & 1
    cost = 2 * sum(chosen[:, a] * chosen[:, b] for a, b in nx.non_edges(graph)) - chosen @ weights
    mixer, state = SparsePauliOp(["IIIX", "IIXI", "IXII", "XIII"]).to_matrix(), np.full(16, 0.25)
    for gamma, beta in angles.reshape(2, 2):
        state = expm(1j * beta * mixer) @ (np.exp(-1j * gamma * cost) * state)
    assert Statevector(Model(qaoa(2), angles).circuit(graph, weight=weights)).equiv(Statevector(state))
    assert solve(graph, guide="qaoa").model == "qaoa"


@pytest.fixture
def spy():
    """An ansatz whose angle on an edge is its weight, and the graphs that it was given."""
    seen = []

    def by_weight(graph, angles):
        seen.append(graph)
        circuit = QuantumCircuit(len(graph))
        circuit.ry(1, graph.nodes)
        for first, second, weight in graph.edges(data="weight"):
            circuit.rzz(angles[0] * weight, first, second)
        circuit.rx(1, graph.nodes)
        return circuit

    return custom_ansatz(by_weight, 1), seen


WEIGHTED = nx.Graph(
    [("c", "a", {"Weight": -1, "features": [1, 2]}), ("a", "b", {"weight": 0.25, "features": [3, 4]})]
)


@pytest.mark.parametrize(
    "graph",
    [
        WEIGHTED,
        WEIGHTED.to_directed(),
        np.array([[0, -1, 0], [-1, 0, 0.25], [0, 0.25, 0]]),
        csr_array([[0, -1, 0], [0, 0, 0.25], [0, 0, 0]]),
        rx.PyGraph.from_adjacency_matrix(np.array([[0, -1, 0], [-1, 0, 0.25], [0, 0.25, 0]])),
    ],
)
def test_it_gets_the_edge_weights(graph, spy):
    ansatz, _ = spy
    circuit = Model(ansatz, [2]).circuit(graph)
    assert [each.params for each in circuit.get_instructions("rzz")] == [[-2], [0.5]]
    state = Statevector(circuit)
    (found,) = GraphQNN(4, ansatz=ansatz).forward(encode(graph, 4), [2])
    assert found[:3] == pytest.approx([state.probabilities([at])[1] for at in range(3)])


def test_it_gets_the_features_and_the_conflicts_as_they_were_given(spy):
    ansatz, seen = spy
    graph = WEIGHTED.copy()
    nx.set_node_attributes(graph, {"a": 5, "b": 6, "c": 7}, "features")
    Model(ansatz, [2]).circuit(graph, problem="independent-set", weight=[1, 2, 4])
    assert [(own["weight"], own["features"]) for own in seen[0].nodes.values()] == [
        (0.25, (7,)),
        (0.5, (5,)),
        (1, (6,)),
    ]
    assert list(seen[0].edges) == [(0, 2)]
    assert dict(seen[0].graph["conflicts"].edges) == {
        (0, 1): {"weight": -1, "features": (1, 2)},
        (1, 2): {"weight": 0.25, "features": (3, 4)},
    }


@pytest.mark.parametrize("features", [[[3, 0], [-5, 1]], [[0] * 20] * 2])
def test_under_the_network_features_are_no_weights(features, spy):
    ansatz, seen = spy
    row = encode(nx.path_graph(2), features=features)
    GraphQNN(2, ansatz=ansatz, num_features=len(features[0])).forward(row, [1])
    found = [(own["weight"], own["lightness"], list(own["features"])) for own in seen[0].nodes.values()]
    assert found == [(1, 0, own) for own in features]


@pytest.mark.parametrize(
    "graph",
    [as_graph(WEIGHTED), nx.Graph([(0, 1, {"weight": "high"})]), nx.DiGraph([(0, 1, {"weight": 2}), (1, 0)])],
)
def test_a_weight_that_is_not_known_is_refused_only_if_it_is_read(graph, spy):
    with pytest.raises(InputError, match="edge weight that is not known"):
        Model(spy[0], [1]).circuit(graph)
    with pytest.raises(InputError, match="edge weight that is not known"):
        GraphQNN(3, ansatz=spy[0]).forward(encode(graph, 3), [1])
    assert Model(MINE, np.ones(4)).circuit(graph).num_parameters == 0
