"""Time the kernels beside Lightning, Aer and Qulacs: one thread, 5 layers, a new graph for each call."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", QULACS_NUM_THREADS="1")

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import peers

from qiskit_qgnn import Graph, simulator
from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.graphs.families import random_graph


def compare(task: str, contenders: dict[str, Callable[[int], Any]], calls: int) -> None:
    """Print median times. The contenders take turns, so that a busy moment slows them all."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for call in range(calls + 1):
        answers = []
        for name, run in contenders.items():
            started = time.perf_counter()
            answers.append(run(call))
            seconds[name].append(time.perf_counter() - started)
        for answer in answers[1:]:
            np.testing.assert_allclose(answer, answers[0], atol=1e-9)
    ours, *others = (
        1000 * float(np.median(times[1:])) for times in seconds.values()
    )  # the first call warms up
    shown = ", ".join(
        f"{name} {ms:,.1f} ({ms / ours:.0f}x)" for name, ms in zip(list(seconds)[1:], others, strict=True)
    )
    print(f"| {task} | {ours:,.2f} | {shown} | {min(others) / ours:.0f}x |", flush=True)


def time_size(n: int, calls: int) -> None:
    rng, ansatz = np.random.default_rng(n), Ansatz(layers=5)
    angles, weights = rng.normal(size=ansatz.num_angles), rng.normal(size=n)
    diagonal = sum(weight * (1 - 2 * (np.arange(2**n) >> qubit & 1)) for qubit, weight in enumerate(weights))
    graphs = [Graph.from_bits(random_graph(n, 0.5, rng)) for _ in range(calls + 1)]
    gates = [ansatz.gates(graph.to_bits()) for graph in graphs]
    states = {name: lambda at, run=run: run(n, gates[at], angles) for name, run in peers.STATES.items()}
    compare(
        f"State, {n} qubits", {"ours": lambda at: simulator.statevector(graphs[at], angles), **states}, calls
    )
    gradients = {
        name: lambda at, run=run: run(n, gates[at], angles, weights) for name, run in peers.GRADIENTS.items()
    }
    ours = {"ours": lambda at: simulator.expectation_and_gradient(graphs[at], angles, diagonal)[1]}
    compare(f"Gradient, {n} qubits", ours | gradients, calls)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--qubits", type=int, nargs="+", default=[16, 20])
    print("| Task | Ours, ms | Peers, ms | Against the fastest |\n|---|---|---|---|")
    for qubits in parser.parse_args().qubits:
        time_size(qubits, 15 if qubits <= 16 else 3)
