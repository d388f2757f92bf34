import copy

import networkx as nx
import numpy as np
import pytest
import torch
from qiskit import QuantumCircuit
from qiskit.primitives import BackendSamplerV2
from qiskit.providers import QubitProperties
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import CouplingMap
from qiskit_machine_learning.algorithms import NeuralNetworkClassifier, NeuralNetworkRegressor
from qiskit_machine_learning.connectors import TorchConnector
from qiskit_machine_learning.optimizers import ADAM, L_BFGS_B
from qiskit_machine_learning.primitives import QMLSampler
from sklearn.model_selection import cross_val_score

from qiskit_qgnn import InputError, JobError
from qiskit_qgnn.circuits import custom_ansatz
from qiskit_qgnn.qnn import Cloneable, GraphQNN, encode
from qiskit_qgnn.qnn.readouts import READOUTS
from tests.reference.clique_circuits import finite_differences, reference_marginals
from tests.reference.graphs import clique_number

GRAPHS = [nx.lollipop_graph(3, 1), nx.complete_graph(4), nx.empty_graph(4)]
INPUTS = np.array([encode(graph) for graph in GRAPHS])


def on_qubits_8_to_11():
    backend = GenericBackendV2(12, coupling_map=CouplingMap.from_line(12), seed=1)
    for pair, properties in backend.target["cx"].items():
        properties.error = 1e-7 if min(pair) >= 8 else 0.2
    for name in ("sx", "x", "measure"):
        for properties in backend.target[name].values():
            properties.error = 1e-7
    backend.target.qubit_properties = [QubitProperties(t1=10.0, t2=10.0)] * 12
    return backend


@pytest.mark.parametrize(
    ("make", "tolerance"),
    [(lambda: None, 1e-7), (QMLSampler, 1e-7), (lambda: "aer", 0.12), (on_qubits_8_to_11, 0.12)],
)
def test_forward_and_backward_match_statevector(make, tolerance, rng):
    sampler, weights = make(), rng.normal(size=10)
    network = GraphQNN(4, 1, sampler, seed=1, **({"shots": 8000} if tolerance > 0.01 else {}))
    assert INPUTS[0].tolist() == [1, 1, 0, 1, 0, 1]
    assert network.forward(INPUTS, weights) == pytest.approx(
        np.array([reference_marginals(g, weights) for g in GRAPHS]), abs=tolerance / 4
    )
    expected = [
        finite_differences(lambda at, g=graph: reference_marginals(g, at), weights).T for graph in GRAPHS
    ]
    assert network.backward(INPUTS, weights)[1] == pytest.approx(np.array(expected), abs=tolerance)


def test_a_sampler_that_is_tied_to_a_device(rng):
    backend, weights = on_qubits_8_to_11(), rng.normal(size=10)
    network = GraphQNN(4, 1, BackendSamplerV2(backend=backend), seed=1, shots=4000)
    assert network.forward(INPUTS[0], weights)[0] == pytest.approx(
        reference_marginals(GRAPHS[0], weights), abs=0.06
    )


def test_torch_trains_one_weight_vector_for_all_graphs(rng):
    module = TorchConnector(GraphQNN(4, 2), rng.uniform(0, 0.5, 17))
    inputs, wanted = torch.tensor(INPUTS[:2]), torch.tensor([[1.0, 1, 1, 0], [1, 1, 1, 1]])
    optimiser = torch.optim.Adam(module.parameters(), lr=0.05)
    for _ in range(200):
        optimiser.zero_grad()
        loss = torch.nn.functional.mse_loss(module(inputs), wanted)
        loss.backward()
        optimiser.step()
    assert loss.item() < 0.01


@pytest.mark.parametrize("optimiser", [L_BFGS_B(maxiter=60), ADAM(maxiter=150, lr=0.05)])
def test_the_regressor_learns_clique_numbers(optimiser, rng):
    graphs = [nx.gnp_random_graph(5, 0.2 + seed % 7 / 10, seed=seed) for seed in range(80)]
    inputs = np.array([encode(graph) for graph in graphs])
    sizes = np.array([clique_number(graph) for graph in graphs])
    regressor = NeuralNetworkRegressor(
        GraphQNN(5, 2, readout="count"), optimizer=optimiser, initial_point=rng.uniform(0, 0.5, 17)
    )
    assert regressor.fit(inputs[:50], sizes[:50]).score(inputs[50:], sizes[50:]) > 0.7


def test_an_input_that_is_no_graph_is_refused():
    with pytest.raises(InputError, match="make it with encode"):
        GraphQNN(3, 1).forward([0, -0.5, 1], np.zeros(10))


@pytest.mark.parametrize("readout", ["classes", "value", "vertex-classes", "vertex-values", "vertices"])
def test_padding_and_relabelling_change_nothing_and_both_gradients_are_right(readout, rng):
    graph, features, order = nx.lollipop_graph(3, 1), rng.normal(size=(4, 2)), [2, 0, 3, 1]
    tight, padded = (GraphQNN(size, 2, num_features=2, readout=readout) for size in (4, 6))
    weights, row = rng.normal(size=tight.num_weights) / 2, encode(graph, 6, features)
    (expected,), (found,) = (
        tight.forward(encode(graph, features=features), weights),
        padded.forward(row, weights),
    )
    assert found[: len(expected)] == pytest.approx(expected)
    assert not found[len(expected) :].any()
    moved = nx.empty_graph(order)
    moved.add_edges_from(graph.edges)
    (relabelled,) = tight.forward(encode(moved, features=features[order]), weights)
    assert relabelled == pytest.approx(expected[order] if readout.startswith("vert") else expected)

    by_weight = finite_differences(lambda at: padded.forward(row, at)[0], weights)
    by_feature = finite_differences(lambda at: padded.forward(np.append(row[:15], at), weights)[0], row[15:])
    for network in (padded, GraphQNN(6, 2, QMLSampler(), num_features=2, readout=readout))[
        : 1 + (readout == "classes")
    ]:
        network.input_gradients = True
        (in_input,), (in_weights,) = network.backward(row, weights)
        assert in_weights == pytest.approx(np.moveaxis(by_weight, 0, -1), abs=1e-6)
        assert in_input[..., 15:] == pytest.approx(np.moveaxis(by_feature, 0, -1), abs=1e-6)


@pytest.mark.filterwarnings("ignore:Input #.* is not a double precision")  # the connector works in single
@pytest.mark.parametrize("batch", [1, 2, 3])
@pytest.mark.parametrize(
    ("readout", "classes"), [*((name, None) for name in READOUTS), ("classes", 3), ("vertex-classes", 3)]
)
def test_torch_checks_both_gradients(readout, classes, batch, rng):
    network = GraphQNN(4, 1, num_features=2, readout=readout, num_classes=classes)
    network.input_gradients = True
    module = TorchConnector(network)
    graphs = [GRAPHS[0], nx.path_graph(3), GRAPHS[1]][:batch]
    edges = torch.tensor(np.array([encode(graph, 4) for graph in graphs]), dtype=torch.float32)
    features, weights = (
        torch.tensor(rng.normal(size=shape) / 2, dtype=torch.float32, requires_grad=True)
        for shape in ((batch, 8), network.num_weights)
    )

    def output(features, weights):
        return torch.func.functional_call(module, {"weight": weights}, torch.cat([edges, features], dim=1))

    assert output(features, weights).shape == (batch, *network.output_shape)
    assert not torch.allclose(output(features, weights), output(features, weights + 1))
    assert torch.autograd.gradcheck(output, (features, weights), eps=2e-3, atol=1e-3, rtol=1e-2)


def test_a_custom_ansatz_has_gradients_in_its_features(rng):
    def build(graph, angles):
        circuit = QuantumCircuit(len(graph))
        for vertex, (feature,) in graph.nodes(data="features"):
            circuit.ry(angles[0] * feature**2, vertex)
        for edge in graph.edges:
            circuit.cx(*edge)
        return circuit

    network = GraphQNN(4, num_features=1, ansatz=custom_ansatz(build, 1))
    network.input_gradients = True
    row = encode(nx.complete_graph(3), 4, rng.normal(size=(3, 1)))
    expected = finite_differences(lambda at: network.forward(np.append(row[:6], at), [0.7])[0], row[6:])
    assert network.backward(row, [0.7])[0][0, :, 6:] == pytest.approx(expected.T, abs=1e-6)


def marked_neighbours(rng):
    """Whether two marked vertices are joined, which neither the features nor the edges tell alone."""
    graph = nx.gnm_random_graph(size := int(rng.integers(5, 9)), size, seed=int(rng.integers(2**31)))
    label = int(rng.integers(2))
    pairs = list(graph.edges if label else nx.non_edges(graph))
    return encode(graph, 10, np.isin(range(size), pairs[rng.integers(len(pairs))])[:, None]), label


def triangles_in_regular_graphs(rng):
    """Every vertex of a 3-regular graph looks the same to message passing."""
    size, label = int(rng.choice([6, 8, 10])), int(rng.integers(2))
    while (
        any(nx.triangles(graph := nx.random_regular_graph(3, size, seed=int(rng.integers(2**31)))).values())
        != label
    ):
        pass
    return encode(graph, 10, np.zeros((size, 1))), label


@pytest.mark.parametrize("task", [marked_neighbours, triangles_in_regular_graphs])
def test_the_classifier_learns_held_out_graphs_of_mixed_sizes(task, rng):
    inputs, labels = map(np.array, zip(*(task(rng) for _ in range(200)), strict=True))
    network = GraphQNN(10, 3, num_features=1, readout="classes")
    options = {"loss": "cross_entropy", "one_hot": True, "initial_point": network.initial_weights(1)}
    classifier = NeuralNetworkClassifier(network, optimizer=L_BFGS_B(maxiter=60), **options)
    assert classifier.fit(inputs[:100], labels[:100]).score(inputs[100:], labels[100:]) >= 0.95


@pytest.mark.parametrize("options", [{}, {"sampler": "aer", "shots": 200, "seed": 1}])
def test_scikit_learn_cross_validates_it(options):
    graphs = [nx.complete_graph(3), nx.empty_graph(3), nx.complete_graph(2), nx.empty_graph(2)] * 2
    network = GraphQNN(3, 1, readout="classes", **options)
    classifier = NeuralNetworkClassifier(
        network, optimizer=ADAM(maxiter=25, lr=0.2), initial_point=network.initial_weights(1)
    )
    assert (
        cross_val_score(
            Cloneable(classifier), np.array([encode(each, 3) for each in graphs]), np.array([1, 0] * 4), cv=2
        ).min()
        == 1
    )


def test_a_torch_layer_before_it_is_trained():
    torch.manual_seed(1)
    network = GraphQNN(3, 1, num_features=1, readout="value")
    network.input_gradients = True
    layer, module = torch.nn.Linear(2, 1), TorchConnector(network, network.initial_weights(1))
    edges, raw = torch.tensor(encode(nx.path_graph(3)), dtype=torch.float32), torch.randn(3, 2)

    def output():
        return module(torch.cat([edges, layer(raw).flatten()])).sum()

    before = output()
    before.backward()
    with torch.no_grad():
        layer.bias += 0.01
    assert (output() - before).item() == pytest.approx(0.01 * layer.bias.grad.item(), rel=0.1)


def test_a_network_on_a_device_keeps_one_budget_and_can_be_copied(rng):
    network = GraphQNN(4, 1, "fake_boston", shots=100, seed=1, max_qpu_seconds=4)
    first = network.forward(INPUTS, weights := rng.normal(size=10))
    assert np.array_equal(copy.deepcopy(network).forward(INPUTS, weights), first)
    with pytest.raises(JobError, match="of 4 are spent"):
        network.forward(INPUTS, weights + 1)
