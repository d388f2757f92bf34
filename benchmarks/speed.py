"""Time the kernels beside Lightning, Aer and Qulacs: one thread, 5 layers, a new graph for each call."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", QULACS_NUM_THREADS="1")

import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import peers
from common import print_header
from numba import njit

from qiskit_qgnn import Graph, Model, simulator
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits import Ansatz, AsymKA, Gate, SymKA, qaoa
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.families import random_graph
from qiskit_qgnn.simulator.simd import VECTOR_BYTES, load, store
from qiskit_qgnn.training import DataSet, PickLoss, loss_and_gradient

NAMES = {"symka": "SymKA", "asymka": "AsymKA", "qaoa-5": "QAOA"}


def compare(task: str, contenders: dict[str, Callable[[int], Any]], calls: int) -> float:
    """Print median times, and return ours. The contenders take turns, so that a busy moment slows them all."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for call in range(calls + 1):
        answers = []
        for name, run in contenders.items():
            started = time.perf_counter()
            answers.append(run(call))
            seconds[name].append(time.perf_counter() - started)
        for answer in answers[1:]:
            phase = np.exp(1j * np.angle(np.vdot(answer, answers[0]))) if np.iscomplexobj(answer) else 1
            np.testing.assert_allclose(phase * answer, answers[0], atol=1e-9)
    ours, *others = (
        1000 * float(np.median(times[1:])) for times in seconds.values()
    )  # the first call warms up
    shown = ", ".join(
        f"{name} {ms:,.1f} ({ms / ours:.0f}x)" for name, ms in zip(list(seconds)[1:], others, strict=True)
    )
    print(f"| {task} | {ours:,.2f} | {shown} | {min(others) / ours:.0f}x |", flush=True)
    return ours


def time_size(ansatz: Ansatz, n: int, calls: int) -> tuple[float, float]:
    rng, label = np.random.default_rng(n), f"{NAMES[ansatz.title]}, {n} qubits"
    angles, weights = rng.normal(size=ansatz.num_angles), rng.normal(size=n)
    diagonal = sum(weight * (1 - 2 * (np.arange(2**n) >> qubit & 1)) for qubit, weight in enumerate(weights))
    graphs = [Graph.from_bits(random_graph(n, 0.5, rng)) for _ in range(calls + 1)]
    windows = [Window(graph.to_bits()) for graph in graphs]
    # On |0>, H is RY(pi/2), and the peers are given rotations alone.
    gates = [
        [
            Gate("ry", gate.qubits, (), np.pi / 2) if gate.name == "h" else gate
            for gate in ansatz.gates(window)
        ]
        for window in windows
    ]

    def state(at: int) -> Any:
        if ansatz.title == "symka":
            return simulator.statevector(graphs[at], angles)
        return ansatz.states([windows[at]], angles).amplitudes()[0]

    def gradient(at: int) -> Any:
        if ansatz.title == "symka":
            return simulator.expectation_and_gradient(graphs[at], angles, diagonal)[1]
        states = ansatz.states([windows[at]], angles)
        return states.expectations_and_gradients(diagonal[None])[1][0]

    states = {name: lambda at, run=run: run(n, gates[at], angles) for name, run in peers.STATES.items()}
    gradients = {
        name: lambda at, run=run: run(n, gates[at], angles, weights) for name, run in peers.GRADIENTS.items()
    }
    return compare(f"State, {label}", {"ours": state, **states}, calls), compare(
        f"Gradient, {label}", {"ours": gradient, **gradients}, calls
    )


def time_training_step(calls: int) -> None:
    """The pick loss and its gradient on 100 new graphs, at new angles. A peer needs its state for the loss's slope."""
    rng, ansatz, loss = np.random.default_rng(0), SymKA(layers=5), PickLoss()
    batches = [DataSet(vertices=[8], count=100).examples(rng) for _ in range(calls + 1)]
    angles = rng.normal(size=(calls + 1, ansatz.num_angles))
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    gates = [[ansatz.gates(example.graph) for example in batch] for batch in batches]

    def step(name: str, at: int) -> Any:
        marginals = np.array([abs(peers.STATES[name](8, each, angles[at])) ** 2 @ bits for each in gates[at]])
        pairs = zip(gates[at], loss(marginals, batches[at])[1], strict=True)
        return np.mean(
            [peers.GRADIENTS[name](8, each, angles[at], -slopes / 2) for each, slopes in pairs], axis=0
        )

    ours = {
        "ours": lambda at: loss_and_gradient(make_executor(), Model(ansatz, angles[at]), batches[at], loss)[1]
    }
    compare(
        "Training step, 100 graphs of 8 vertices",
        ours | {name: partial(step, name) for name in peers.GRADIENTS},
        calls,
    )


def cost_of_fields(n: int, calls: int) -> str:
    """The time with 15 features for each vertex, over that of plain SymKA."""
    rng = np.random.default_rng(n)
    window, slopes = Window(random_graph(n, 0.5, rng), rng.normal(size=(n, 15))), rng.normal(size=(1, n))
    angles, seconds = rng.normal(size=38 + 5 * 15), np.zeros((calls, 2, 2))
    for call in range(calls):
        for at, ansatz in enumerate((SymKA(), SymKA(num_features=15))):
            started = time.perf_counter()
            states = ansatz.states([window], angles)
            seconds[call, at, 0] = time.perf_counter() - started
            states.marginal_gradients(slopes)
            seconds[call, at, 1] = time.perf_counter() - started
    plain, with_fields = np.median(seconds, axis=0)
    return "state {:.2f}, gradient {:.2f}".format(*with_fields / plain)


@njit
def _multiply_add(numbers: Any, rounds: int) -> None:
    """Twelve independent chains, which keep the processor's multiply-add units full."""
    t = load(numbers, 12)
    a, b, c, d = load(numbers, 0), load(numbers, 1), load(numbers, 2), load(numbers, 3)
    e, f, g, h = load(numbers, 4), load(numbers, 5), load(numbers, 6), load(numbers, 7)
    i, j, k, m = load(numbers, 8), load(numbers, 9), load(numbers, 10), load(numbers, 11)
    for _ in range(rounds):
        a, b, c, d, e, f = a * t + t, b * t + t, c * t + t, d * t + t, e * t + t, f * t + t
        g, h, i, j, k, m = g * t + t, h * t + t, i * t + t, j * t + t, k * t + t, m * t + t
    store(numbers, 0, a + b + c + d + e + f + g + h + i + j + k + m)


def floor_ms(n: int, layers: int) -> float:
    """One multiply-add for each real number, qubit and layer, at the rate measured now."""
    lanes = VECTOR_BYTES // 8
    numbers, rounds = np.full(13 * lanes, 0.5), 2_000_000
    seconds = np.median(timeit.repeat(lambda: _multiply_add(numbers, rounds), number=1, repeat=9))
    return 1000 * 2 * 2**n * n * layers * seconds / (12 * lanes * rounds)


def share_in_a_loop(n: int) -> float:
    """The state's share of the floor when no peer empties the caches between calls."""
    rng = np.random.default_rng(n)
    angles = rng.normal(size=38)
    shares = []
    for _ in range(9):
        graphs = [Graph.from_bits(random_graph(n, 0.5, rng)) for _ in range(15)]
        seconds = [timeit.timeit(partial(simulator.statevector, each, angles), number=1) for each in graphs]
        shares.append(floor_ms(n, 5) / (1000 * np.median(seconds)))
    return float(np.median(shares))


if __name__ == "__main__":
    print_header("Task", "Ours, ms", "Peers, ms", "Against the fastest")
    times = {n: time_size(SymKA(layers=5), n, calls) for n, calls in ((16, 15), (20, 2))}
    time_training_step(5)
    time_size(AsymKA(layers=5, inner_layers=2), 14, 3)
    time_size(qaoa(5), 16, 5)
    print(f"\nVectors of {8 * VECTOR_BYTES} bits")
    for n, (state_ms, gradient_ms) in times.items():
        # A gradient rotates the state forwards, both states backwards, and takes their overlap.
        floor = floor_ms(n, 5)
        print(f"\nWith fields at {n} qubits: {cost_of_fields(n, 41 if n == 16 else 9)}")
        print(
            f"\nShare of the floor at {n} qubits: state {floor / state_ms:.0%}, gradient {4 * floor / gradient_ms:.0%}"
        )
        print(f"The state in a loop of its own: {share_in_a_loop(n):.0%}")
