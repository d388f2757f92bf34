import networkx as nx
import numpy as np
import pytest
import torch
from qiskit.primitives import BackendSamplerV2
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import CouplingMap
from qiskit_machine_learning.algorithms import NeuralNetworkRegressor
from qiskit_machine_learning.connectors import TorchConnector
from qiskit_machine_learning.optimizers import ADAM, L_BFGS_B
from qiskit_machine_learning.primitives import QMLSampler

from qiskit_qgnn import InputError
from qiskit_qgnn.qnn import GraphQNN, encode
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
    with pytest.raises(InputError, match="0 or 1"):
        GraphQNN(3, 1).forward([0, 0.5, 1], np.zeros(10))
