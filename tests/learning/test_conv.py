"""`QuantumConv`, against circuits that are built here gate by gate."""

import copy
import math
import pickle

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.primitives import StatevectorEstimator
from qiskit.quantum_info import Statevector

from qiskit_qgnn import InputError, JobError
from qiskit_qgnn.circuits import SymKA, custom_ansatz
from qiskit_qgnn.support.errors import TooLargeError
from qiskit_qgnn.torch import QuantumConv
from tests.ibm.stand_in import DEVICE
from tests.simulator.test_layered import vectors_of

LOLLIPOP = nx.lollipop_graph(4, 3)


def tensors(graph, seed=0):
    rng = np.random.default_rng(seed)
    edges = torch.tensor(list(graph.edges), dtype=torch.long).reshape(-1, 2).T
    of_edges = torch.from_numpy(rng.normal(size=(edges.shape[1], 2)))
    x = torch.from_numpy(rng.normal(size=(len(graph), 2)))
    return x, torch.hstack([edges, edges.flip(0)]), of_edges.repeat(2, 1)


def layer(out_channels=3, **options):
    torch.manual_seed(1)
    return QuantumConv(2, out_channels, edge_dim=2, **options).double()


def by_hand(angles, layers, x, edge_index, edge_attr):
    circuit = QuantumCircuit(len(x))
    circuit.h(range(len(x)))
    unused = iter(angles.tolist())
    for number in range(1 + layers):
        if number:
            own = [next(unused) for _ in range(3)]
            for (first, second), features in zip(edge_index.T.tolist(), edge_attr.tolist(), strict=True):
                circuit.rzz(np.dot(own, [1, *features]) / 2, first, second)  # each is listed both ways
        own = [next(unused) for _ in range(3)]
        for vertex, features in enumerate(x.tolist()):
            circuit.rz(np.dot(own, [1, *features]), vertex)
        circuit.rx(next(unused), range(len(x)))
    return vectors_of(Statevector(circuit))


def build(graph, angles):
    circuit = QuantumCircuit(len(graph))
    for vertex, (first, second) in graph.nodes(data="features"):
        circuit.ry(angles[0] * np.sin(first) + first * second + len(graph) / 10, vertex)
    for _ in range(2):
        for *ends, (first, second) in graph.edges(data="features"):
            circuit.cp(angles[1] * first + second, *ends)
        circuit.rx(angles[2], graph.nodes)
    return circuit


MINE = custom_ansatz(build, 3, start=[1, 0.5, 0.8])


@settings(max_examples=25)
@given(st.integers(1, 8), st.floats(0, 1), st.integers(1, 3), st.integers(0, 10**6))
def test_the_outputs_are_those_of_the_state(size, density, layers, seed):
    conv = layer(5, layers=layers)
    inputs = tensors(nx.gnp_random_graph(size, density, seed=seed), seed)
    expected = np.hstack([by_hand(angles, layers, *inputs) for angles in conv.angles])
    assert conv(*inputs).detach().numpy() == pytest.approx(expected[:, :5], abs=1e-10)
    assert vectors_of(Statevector(conv.circuits(*inputs)[1])) == pytest.approx(expected[:, 3:], abs=1e-10)


def test_a_custom_ansatz_gives_the_outputs_of_its_own_circuit():
    conv = layer(ansatz=MINE)
    x, edge_index, edge_attr = tensors(LOLLIPOP)
    graph = LOLLIPOP.copy()
    nx.set_node_attributes(graph, dict(enumerate(x.tolist())), "features")
    nx.set_edge_attributes(graph, dict(zip(graph.edges, edge_attr.tolist(), strict=False)), "features")
    expected = vectors_of(Statevector(build(graph, conv.angles[0].tolist())))
    assert conv(x, edge_index, edge_attr).detach().numpy() == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("backend", ["light-cones", "messages", "exact"])
@pytest.mark.parametrize("options", [{}, {"layers": 3}, {"ansatz": MINE}], ids=["2", "3", "custom"])
def test_gradcheck(options, backend):
    conv = layer(4, backend=backend, **options)
    x, edge_index, edge_attr = tensors(nx.disjoint_union(nx.lollipop_graph(3, 2), nx.path_graph(2)))

    def output(angles, x, edge_attr):
        return torch.func.functional_call(conv, {"angles": angles}, (x, edge_index, edge_attr))

    inputs = conv.angles, x.requires_grad_(), edge_attr.requires_grad_()
    assert torch.autograd.gradcheck(output, inputs, fast_mode=True)


@pytest.mark.parametrize("options", [{}, {"backend": "messages"}, {"backend": "exact"}, {"ansatz": MINE}])
@pytest.mark.parametrize("seed", range(3))
def test_outputs_follow_any_relabelling_and_no_batch_changes_them(options, seed):
    conv, graphs = layer(**options), [nx.gnp_random_graph(size, 0.4, seed=seed) for size in (7, 1, 9)]
    parts = [tensors(graph, seed) for graph in graphs]
    alone = torch.vstack([conv(*part) for part in parts])
    x, edge_attr = (torch.vstack([part[at] for part in parts]) for at in (0, 2))
    edge_index = torch.hstack([part[1] + first for part, first in zip(parts, (0, 7, 8), strict=True)])
    assert torch.allclose(conv(x, edge_index, edge_attr), alone)
    order, arcs = torch.randperm(len(x)), torch.randperm(len(edge_attr))
    assert torch.allclose(conv(x[order], order.argsort()[edge_index[:, arcs]], edge_attr[arcs]), alone[order])


def test_one_direction_loops_single_precision_and_no_vertices():
    conv = layer()
    x, edge_index, edge_attr = tensors(LOLLIPOP)
    half = len(edge_attr) // 2
    looped = torch.hstack([edge_index[:, :half], torch.zeros(2, 1, dtype=torch.long)]), edge_attr[: half + 1]
    assert torch.allclose(conv(x, *looped), conv(x, edge_index, edge_attr))
    assert conv.float()(x.float(), edge_index, edge_attr.float()).dtype == torch.float32
    assert conv(x[:0], edge_index[:, :0], edge_attr[:0]).shape == (0, 3)


def gradients(conv, inputs):
    x, edge_index, edge_attr = inputs
    given = conv.angles, x.requires_grad_(), edge_attr.requires_grad_()
    outputs = conv(x, edge_index, edge_attr)
    found = torch.autograd.grad(outputs.flatten() @ torch.arange(outputs.numel()).double().cos(), given)
    return outputs.detach().numpy(), torch.cat([each.flatten() for each in found]).numpy()


@pytest.mark.parametrize("options", [{}, {"ansatz": MINE}], ids=["conv", "custom"])
def test_parameter_shift_on_a_primitive_equals_the_adjoint_gradient(options):
    inputs = tensors(nx.disjoint_union(nx.path_graph(2), nx.path_graph(1)))
    conv = layer(4, **options)
    expected = gradients(conv, inputs)
    for found, wanted in zip(gradients(conv.run_on(StatevectorEstimator()), inputs), expected, strict=True):
        assert found == pytest.approx(wanted, abs=1e-9)


def test_spsa_points_along_the_gradient_on_average():
    conv, inputs = layer(layers=1), tensors(nx.path_graph(2))
    _, expected = gradients(conv, inputs)
    conv.run_on("aer", gradient="spsa", shots=1000, seed=1)
    found = np.mean([gradients(conv, inputs)[1] for _ in range(60)], axis=0)
    assert found @ expected / np.linalg.norm(found) / np.linalg.norm(expected) > 0.8
    assert found @ expected / (expected @ expected) == pytest.approx(1, abs=0.4)


def test_a_fake_device_runs_a_molecule_too_wide_for_a_state_within_a_budget():
    conv, inputs = layer(), tensors(nx.cycle_graph(30))
    expected = conv(*inputs).detach().numpy()
    conv.run_on("fake_boston", shots=500, seed=1, max_qpu_seconds=4)
    assert np.corrcoef(conv(*inputs).detach().numpy().ravel(), expected.ravel())[0, 1] > 0.97
    with pytest.raises(JobError, match="of 4 are spent"):
        conv(inputs[0] + 1, *inputs[1:])


def test_paid_layers_share_one_budget_and_can_be_saved(ibm):
    layers = [layer(backend=DEVICE, shots=100, max_qpu_seconds=10) for _ in range(2)]
    x, *others = tensors(nx.path_graph(2))
    first = layers[0](x, *others)
    for twin in (copy.deepcopy(layers[0]), pickle.loads(pickle.dumps(layers[0]))):
        assert torch.equal(twin(x, *others), first)
    assert len(ibm.jobs) == 1
    with pytest.raises(JobError, match="of 10 are spent"):
        [layers[step % 2](x + step, *others) for step in range(8)]
    assert ibm.billed() <= 10


def test_the_karate_club_is_exact_with_one_layer_and_refused_with_the_remedy_for_two():
    inputs = tensors(nx.karate_club_graph())
    assert torch.allclose(layer(layers=1)(*inputs), layer(layers=1, backend="messages")(*inputs))
    with pytest.raises(TooLargeError, match=r"use the backend messages.*fewer layers"):
        layer()(*inputs)
    assert layer(backend="messages")(*inputs).shape == (34, 3)


@pytest.mark.parametrize("turn", [math.sin, lambda number: 1.0 if number == 0 else 2.0])
def test_features_that_a_custom_ansatz_reads_as_plain_numbers_have_no_gradient(turn):
    def plain(graph, angles):
        circuit = QuantumCircuit(1)
        circuit.ry(angles[0] * turn(graph.nodes[0]["features"][0]), 0)
        return circuit

    conv = QuantumConv(1, 3, ansatz=custom_ansatz(plain, 1))
    x, no_edges = torch.zeros(1, 1), torch.zeros(2, 0, dtype=torch.long)
    conv(x, no_edges).sum().backward()
    with pytest.raises(InputError, match="as Qiskit parameters"):
        conv(x.requires_grad_(), no_edges).sum().backward()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, edges, of_edges: layer()(x[:, :1], edges, of_edges), r"give a tensor \[vertex, 2\]"),
        (lambda x, edges, of_edges: layer()(x, edges.T, of_edges), "edge_index is"),
        (lambda x, edges, of_edges: layer()(x, edges + 1, of_edges), "names vertices 1 to 7"),
        (lambda x, edges, of_edges: layer()(x, edges), "edge_dim is 2"),
        (lambda x, edges, of_edges: QuantumConv(2, 3)(x, edges, of_edges), "edge_dim is None"),
        (lambda x, edges, of_edges: layer()(x * math.nan, edges, of_edges), "finite"),
        (lambda *_: layer(gradient="spsa"), "use aer"),
        (lambda *_: layer(shots=100), "takes no shots"),
        (lambda *_: layer(ansatz=MINE, layers=3), "own depth"),
        (lambda *_: layer(ansatz=SymKA(num_features=2)), "the ansatz reads 0"),
        (lambda *_: QuantumConv(-1, 3), "in_channels"),
    ],
)
def test_what_it_cannot_use_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call(*tensors(LOLLIPOP))


def test_a_second_derivative_fails_and_is_not_zero():
    x, *others = tensors(LOLLIPOP)
    (slopes,) = torch.autograd.grad(layer()(x.requires_grad_(), *others).sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="first derivatives alone"):
        (x.sum() + slopes.square().sum()).backward()


def test_the_circuit_of_a_batch_is_the_one_that_runs():
    conv, inputs = layer(ansatz=MINE), tensors(nx.Graph([(0, 2), (1, 3), (3, 4)]))
    assert vectors_of(Statevector(conv.circuits(*inputs)[0])) == pytest.approx(conv(*inputs).detach().numpy())
