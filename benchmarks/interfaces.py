"""Each way in, on a small and a large input, with one thread. A peer does the same job, where there is one."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import gc
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from timeit import repeat
from typing import Any

import networkx as nx
import numpy as np
import torch
from common import TEST_SEED, print_header, print_row
from qiskit.circuit.library import efficient_su2
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer.primitives import EstimatorV2, SamplerV2

from qiskit_qgnn import read_graphs, solve, solve_qubo
from qiskit_qgnn.primitives import Estimator, Sampler
from qiskit_qgnn.qnn import GraphClassifier
from qiskit_qgnn.simulator import thread_limit
from qiskit_qgnn.torch import QuantumConv

Calls = list[Callable[[], Any]]  # ours, and then any peer's


def sparse(size: int) -> nx.Graph:
    return nx.gnm_random_graph(size, 3 * size, seed=TEST_SEED + size)


def command(size: int) -> Calls:
    nx.write_edgelist(sparse(size), "graph.txt", data=False)
    arguments = [sys.executable, "-m", "qiskit_qgnn", "solve", "graph.txt", "--problem", "independent-set"]
    return [partial(subprocess.run, arguments, check=True, capture_output=True)]


def solving(size: int, **options: Any) -> Calls:
    return [partial(solve, sparse(size), problem="independent-set", seed=1, **options)]


def qubo(size: int) -> Calls:
    matrix = np.random.default_rng(TEST_SEED).normal(size=(size, size))
    return [partial(solve_qubo, matrix, seed=1)]


def classifier(count: int) -> Calls:
    graphs = [nx.random_regular_graph(3, 20, seed=TEST_SEED + at) for at in range(count)]
    labels = [any(nx.triangles(graph).values()) for graph in graphs]
    return [lambda: GraphClassifier(seed=1).fit(graphs, labels).predict(graphs)]


def layer(size: int) -> Calls:
    edges = torch.tensor(list(nx.random_regular_graph(3, size, seed=TEST_SEED).to_directed().edges)).T
    conv, features = QuantumConv(4, 3), torch.randn(size, 4)
    return [lambda: conv(features, edges).sum().backward()]


def primitives(size: int, *, samples: bool) -> Calls:
    circuit = efficient_su2(size)
    values = np.random.default_rng(TEST_SEED).normal(size=(10, circuit.num_parameters))
    if samples:
        pub, kinds = (circuit.measure_all(inplace=False), values), (Sampler(), SamplerV2())
    else:
        terms = [(2 * axis, (at, at + 1), 1) for at in range(size - 1) for axis in "XYZ"]
        pub = circuit, SparsePauliOp.from_sparse_list(terms, size), values
        kinds = Estimator(), EstimatorV2()
    return [lambda kind=kind: kind.run([pub]).result() for kind in kinds]


def reader(edges: int, suffix: str) -> Calls:
    path = Path(f"graph.{suffix}")
    getattr(nx, f"write_{suffix}")(sparse(edges // 3), path)
    return [partial(read_graphs, path), partial(getattr(nx, f"read_{suffix}"), path)]


one_pass = partial(solving, runs=1, rounds=0)
TASKS: list[tuple[str, Callable[[int], Calls], int, int, str]] = [
    ("`qgnn solve`, vertices", command, 30, 100_000, ""),
    ("`solve`, vertices", solving, 30, 100_000, ""),
    ("One pass on `fake_boston`, vertices", partial(one_pass, backend="fake_boston"), 12, 60, ""),
    ("`solve_qubo`, dense, variables", qubo, 10, 1000, ""),
    ("`GraphClassifier`, graphs of 20 vertices", classifier, 20, 500, ""),
    ("`QuantumConv` and its gradient, vertices", layer, 20, 20_000, ""),
    ("`Estimator`, 10 of `efficient_su2`, qubits", partial(primitives, samples=False), 6, 20, "Aer"),
    ("`Sampler`, the same", partial(primitives, samples=True), 6, 20, "Aer"),
    ("Reading GML, edges", partial(reader, suffix="gml"), 300, 200_000, "networkx"),
    ("Reading GraphML, edges", partial(reader, suffix="graphml"), 300, 200_000, "networkx"),
]

if __name__ == "__main__":
    print_header("Interface", "Sizes", "Seconds", "Against the peer")
    with tempfile.TemporaryDirectory() as folder, chdir(folder), thread_limit(1):
        for name, build, *sizes, peer in TASKS:
            times = np.array(
                [[min(repeat(call, gc.enable, number=1, repeat=3)) for call in build(size)] for size in sizes]
            )
            ratios = peer and f"{peer}: " + ", ".join(f"{each:.1f}x" for each in times[:, 1] / times[:, 0])
            shown = ", ".join(f"{each:.2g}" for each in times[:, 0])
            print_row(name, ", ".join(f"{size:,}" for size in sizes), shown, ratios)
