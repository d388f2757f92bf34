"""A forward and a backward pass of `QuantumConv` on one thread: beside PennyLane, and on large graphs."""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import resource
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import torch
from common import TEST_SEED, print_header, print_row
from torch_geometric.data import Batch, Data

from qiskit_qgnn.graphs import read_tudataset
from qiskit_qgnn.torch import QuantumConv


def ours(conv: QuantumConv, data: Data) -> Any:
    """The outputs, and the gradient of their sum of squares."""
    outputs = conv(data.x, data.edge_index, data.edge_attr)
    (gradient,) = torch.autograd.grad(outputs.square().sum(), conv.angles)
    return outputs.detach(), gradient[0]


@cache
def lightning(size: int) -> Any:
    import pennylane as qml

    return qml.device("lightning.qubit", wires=size)


def torch_layer(conv: QuantumConv, data: Data, read: range) -> Any:
    """The same circuit on one graph, with the vectors of these qubits as its outputs."""
    import pennylane as qml

    is_forward = data.edge_index[0] < data.edge_index[1]
    edges = data.edge_index[:, is_forward].T.tolist()
    of_edges = torch.nn.functional.pad(data.edge_attr[is_forward], (1, 0), value=1)

    @qml.qnode(lightning(data.num_nodes), diff_method="adjoint", device_vjp=True)
    def circuit(inputs: Any, angles: Any) -> Any:
        of_vertices = torch.nn.functional.pad(inputs.reshape(data.x.shape), (1, 0), value=1)
        for vertex in range(data.num_nodes):
            qml.Hadamard(vertex)
        for number in range(1 + conv.ansatz.layers):
            if number:
                own, angles = angles.tensor_split([of_edges.shape[1]])
                for edge, angle in zip(edges, of_edges @ own, strict=True):
                    qml.IsingZZ(angle, edge)
            own, turn, angles = angles.tensor_split([of_vertices.shape[1], of_vertices.shape[1] + 1])
            for vertex, angle in enumerate(of_vertices @ own):
                qml.RZ(angle, vertex)
                qml.RX(turn[0], vertex)
        return [qml.expval(axis(vertex)) for vertex in read for axis in (qml.X, qml.Y, qml.Z)]

    start = {"angles": conv.angles[0].detach().clone()}
    return qml.qnn.TorchLayer(circuit, {"angles": conv.angles.shape[1]}, start).double()


def theirs(conv: QuantumConv, parts: list[tuple[Data, range]]) -> tuple[float, Any, Any]:
    """Its seconds, without building the layers, and what `ours` gives."""
    layers = [torch_layer(conv, *part) for part in parts]
    started = time.perf_counter()
    outputs = []
    for layer, (data, _) in zip(layers, parts, strict=True):
        outputs.append(layer(data.x.flatten()))
        outputs[-1].square().sum().backward()
    seconds = time.perf_counter() - started
    return seconds, torch.cat(outputs).detach().reshape(-1, 3), sum(layer.angles.grad for layer in layers)


def light_cones(data: Data, layers: int) -> list[tuple[Data, range]]:
    graph = nx.Graph(data.edge_index.T.tolist())
    cones = (nx.single_source_shortest_path_length(graph, vertex, layers) for vertex in range(data.num_nodes))
    return [(data.subgraph(torch.tensor(list(cone))), range(1)) for cone in cones]


def against_pennylane(folder: Path) -> None:
    molecules = []
    for graph in read_tudataset(folder / "MUTAG").up_to(20).graphs:
        edges = np.vstack([graph.edges(), graph.edges()[:, ::-1]]).T
        molecules.append(
            Data(*map(torch.tensor, (graph.features, edges, np.tile(graph.edge_features, (2, 1)))))
        )
    batch = Batch.from_data_list(molecules)
    print_header(
        f"{len(molecules)} molecules",
        "Ours, ms",
        "TorchLayer, a circuit a molecule",
        "A circuit a light cone",
    )
    for layers in (2, 3):
        torch.manual_seed(1)
        conv = QuantumConv(7, 3, layers, edge_dim=4).double()
        expected = ours(conv, batch)
        # Each batch of a loader is new, so this one is shuffled, and nothing that was cached serves it.
        shuffled = [
            Batch.from_data_list([molecules[at] for at in torch.randperm(len(molecules))]) for _ in range(9)
        ]
        seconds = np.median(
            [timeit.timeit(lambda conv=conv, own=own: ours(conv, own), number=1) for own in shuffled]
        )
        whole = [(each, range(each.num_nodes)) for each in molecules]
        cells = []
        for parts in (whole, [cone for each in molecules for cone in light_cones(each, layers)]):
            taken, *found = theirs(conv, parts)
            torch.testing.assert_close(found, list(expected), atol=1e-5, rtol=1e-5)
            cells.append(f"{taken:.1f} s ({taken / seconds:,.0f}x)")
        print_row(f"{layers} layers", f"{1000 * seconds:.1f}", *cells)


def at_size(size: int) -> tuple[float, float]:
    """Seconds, and the GB that the passes add to the peak. The graph is a ring with random chords."""
    ring = np.column_stack([np.arange(size), np.roll(np.arange(size), 1)])
    edges = np.vstack([ring, np.random.default_rng(TEST_SEED).permutation(size).reshape(-1, 2)])
    edge_index = torch.tensor(np.vstack([edges, edges[:, ::-1]]).T)
    data = Data(torch.randn(size, 7, requires_grad=True), edge_index, torch.randn(3 * size, 4))
    conv = QuantumConv(7, 3, edge_dim=4, backend="messages")
    ours(conv, data.subgraph(torch.arange(9)))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    seconds = min(timeit.repeat(lambda: ours(conv, data), number=1, repeat=3))
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / 1e9


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds MUTAG")
    folder = parser.parse_args().folder
    print_header("Vertices", "Edges", "Seconds", "Added memory, GB")
    for size in (10_000, 100_000, 1_000_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, peak = pool.submit(at_size, size).result()
        print_row(f"{size:,}", f"{3 * size // 2:,}", f"{seconds:.2f}", f"{peak:.2f}")
    against_pennylane(folder)
