"""Time and memory of the marginals of the model wide on 3-regular graphs, on one thread."""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import math
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import networkx as nx
import numpy as np
from common import TEST_SEED, print_header, print_row
from monoprop import PauliPropagator
from monoprop.qiskit_conversion import from_qiskit_circuit, from_qiskit_operator
from pauli_prop import propagate_through_circuit
from qiskit import QuantumCircuit
from qiskit.quantum_info import SparsePauliOp

from qiskit_qgnn import Graph, Model, load_model
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits import SymKA
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.graphs.features import whole_window

_PEER_QUBITS = 5  # a peer takes each marginal alone, so a few stand for all
_SMALLEST_TERM = 1e-4


def quickest(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    seconds = math.inf
    for _ in range(repeats):
        started = time.perf_counter()
        found = work()
        seconds = min(seconds, time.perf_counter() - started)
    return seconds, found


def at_size(n: int) -> tuple[float, float]:
    """Seconds and peak GB. The graph is a ring with random chords, which is quick to draw."""
    ring = np.column_stack([np.arange(n), np.roll(np.arange(n), 1)])
    chords = np.random.default_rng(TEST_SEED).permutation(n).reshape(-1, 2)
    window = whole_window(Graph.from_edges(range(n), np.vstack([ring, chords])), "independent-set")
    engine, model = make_executor("messages"), load_model("wide")
    seconds, _ = quickest(lambda: engine.marginals(model, [window]))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def _first_z(circuit: QuantumCircuit) -> SparsePauliOp:
    return SparsePauliOp.from_sparse_list([("Z", [0], 1)], circuit.num_qubits)


def by_pauli_prop(circuit: QuantumCircuit) -> float:
    operator, _ = propagate_through_circuit(_first_z(circuit), circuit, 100_000, _SMALLEST_TERM, "h")
    return operator.coeffs[~operator.paulis.x.any(axis=1)].sum().real


def by_monoprop(circuit: QuantumCircuit) -> float:
    given = from_qiskit_circuit(circuit, []), from_qiskit_operator(_first_z(circuit))
    return PauliPropagator.from_circuit(*given, cutoff=30, lower_atol=_SMALLEST_TERM).expectation_value()


def light_cone(graph: nx.Graph, vertex: int, layers: int) -> nx.Graph:
    """With that vertex first, so that a peer is spared the gates which cannot matter."""
    cone = nx.empty_graph(nx.single_source_shortest_path_length(graph, vertex, layers))
    cone.add_edges_from(graph.subgraph(cone).edges)
    return cone


def against_peers() -> None:
    wide = load_model("wide")
    graph = nx.random_regular_graph(3, 100, seed=TEST_SEED)
    window = whole_window(as_graph(graph), "independent-set")
    print_header("Layers", "Engine", "Ours, ms", "Peer", "Its time, against ours", "Largest difference")
    for name, layers in (("light-cones", 2), ("light-cones", 3), ("messages", 4)):
        model = Model(SymKA(layers=layers, couplings="conflicts", local=True), wide.angles[: 3 + 7 * layers])
        engine = make_executor(name)
        ours, (marginals,) = quickest(partial(engine.marginals, model, [window]))
        cones = [light_cone(graph, vertex, layers) for vertex in list(graph)[:_PEER_QUBITS]]
        circuits = [model.circuit(cone, problem="independent-set") for cone in cones]
        for peer in (by_monoprop, by_pauli_prop):
            theirs, found = quickest(
                partial(lambda peer, circuits: list(map(peer, circuits)), peer, circuits)
            )
            gap = abs((1 - np.array(found)) / 2 - marginals[:_PEER_QUBITS]).max()
            ratio = theirs / _PEER_QUBITS * len(graph) / ours
            print_row(layers, name, f"{1000 * ours:,.1f}", peer.__name__[3:], f"{ratio:,.1f}x", f"{gap:.1g}")


if __name__ == "__main__":
    print_header("Vertices", "Seconds", "Peak, GB")
    for n in (10_000, 100_000, 1_000_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, peak = pool.submit(at_size, n).result()
        print_row(f"{n:,}", f"{seconds:.2f}", f"{peak:.2f}")
    against_peers()
