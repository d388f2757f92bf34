"""Five layers of weighted QAOA from Qiskit's `qaoa_ansatz`, on one thread, beside each peer at its best settings.

A peer's circuit is built and bound before its clock starts, and QOKit's cost diagonal too. QOKit pins old versions of
this package's dependencies, so install it with `pip install --no-deps qokit`. Then compile the C files in its folder
fur/c/csim to libcsim.so there, with `-O3 -march=native`.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import math
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import cirq
import networkx as nx
import numpy as np
import pennylane as qml
import qsimcirq
from common import TEST_SEED, print_header, print_row
from qiskit.circuit.library import qaoa_ansatz
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import EstimatorV2

from qiskit_qgnn.circuits import circuit_gradient, circuit_statevector
from qiskit_qgnn.primitives import Estimator

LAYERS = 5
Runs = Iterator[Callable[[], Any]]


class Problem:
    def __init__(self, size: int, kind: str) -> None:
        rng = np.random.default_rng(TEST_SEED + size)
        graph = (
            nx.complete_graph(size) if kind == "dense" else nx.random_regular_graph(3, size, seed=TEST_SEED)
        )
        self.size = size
        self.terms = [(rng.normal(), edge) for edge in graph.edges]
        if kind == "3-regular with fields":  # which break the symmetry that halves our work
            self.terms += [(rng.normal(), (vertex,)) for vertex in graph]
        self.cost = SparsePauliOp.from_sparse_list(
            [("Z" * len(edge), edge, weight) for weight, edge in self.terms], size
        )
        self.circuit = qaoa_ansatz(self.cost, LAYERS)
        self.values = rng.normal(size=2 * LAYERS)
        self.bound = self.circuit.assign_parameters(self.values)
        self.gates = [
            (each.name, [self.bound.find_bit(qubit).index for qubit in each.qubits], each.params)
            for each in self.bound.data
        ]
        self.diagonal = np.zeros([2] * size)
        for weight, edge in self.terms:
            shape = [2 if size - 1 - axis in edge else 1 for axis in range(size)]
            self.diagonal += weight * np.reshape([1, -1, -1, 1][: 2 ** len(edge)], shape)
        self.diagonal = self.diagonal.ravel()


def qsim(problem: Problem) -> Runs:
    qubits = cirq.LineQubit.range(problem.size)[::-1]
    gates = {
        "h": lambda: cirq.H,
        "rx": cirq.rx,
        "rz": cirq.rz,
        "rzz": lambda angle: cirq.ZZ ** (angle / np.pi),
    }
    circuit = cirq.Circuit(
        gates[name](*angles)(*(qubits[at] for at in on)) for name, on, angles in problem.gates
    )
    for fused in (2, 3, 4, 5):
        options = qsimcirq.QSimOptions(max_fused_gate_size=fused, cpu_threads=1)
        simulator = qsimcirq.QSimSimulator(options, circuit_memoization_size=1)
        yield lambda simulator=simulator: simulator.simulate(circuit).final_state_vector


def qokit(problem: Problem) -> Runs:
    sys.modules["qokit"] = sys.modules.get("qokit") or _bare_package("qokit")
    from qokit.fur.c.qaoa_simulator import QAOAFURXSimulatorC

    simulator = QAOAFURXSimulatorC(problem.size, costs=problem.diagonal)
    betas, gammas = np.split(problem.values, 2)
    yield lambda: simulator.simulate_qaoa(2 * gammas, betas)


def _bare_package(name: str) -> ModuleType:
    """Without its own start-up code, which imports much that the simulator does not need."""
    package = ModuleType(name)
    package.__path__ = find_spec(name).submodule_search_locations
    return package


def _tape(problem: Problem, measurement: Any) -> Any:
    gates = {"h": qml.Hadamard, "rx": qml.RX, "rz": qml.RZ, "rzz": qml.IsingZZ}
    operations = [
        gates[name](*angles, [problem.size - 1 - at for at in on]) for name, on, angles in problem.gates
    ]
    trained = range(len(operations) - problem.size)
    return qml.tape.QuantumScript(operations, [measurement], trainable_params=list(trained))


def _devices(problem: Problem) -> Iterator[Any]:
    return (
        qml.device("lightning.qubit", wires=problem.size, c_dtype=kind)
        for kind in (np.complex64, np.complex128)
    )


def lightning(problem: Problem) -> Runs:
    return (partial(device.execute, _tape(problem, qml.state())) for device in _devices(problem))


def aer(problem: Problem) -> Runs:
    circuit = problem.bound.copy()
    circuit.save_statevector()
    for fused in (2, 3, 4):
        options = {"precision": "single", "fusion_max_qubit": fused, "max_parallel_threads": 1}
        simulator = AerSimulator(method="statevector", **options)
        yield lambda simulator=simulator: simulator.run(circuit, shots=1).result().get_statevector().data


def lightning_gradient(problem: Problem) -> Runs:
    weights, edges = zip(*problem.terms, strict=True)
    last = problem.size - 1
    cost = qml.Hamiltonian(weights, [qml.prod(*(qml.Z(last - end) for end in edge)) for edge in edges])
    tape = _tape(problem, qml.expval(cost))
    rotations = [each.params[0] for each in problem.circuit.data if each.params]
    chain = np.array(
        [[float(angle.gradient(own)) for own in problem.circuit.parameters] for angle in rotations]
    )
    for device in _devices(problem):
        yield lambda device=device: np.array(device.compute_derivatives(tape)) @ chain


def quickest(runs: Runs, most_repeats: int = 7) -> tuple[float, Any]:
    """The least time of any setting, and its result. A setting is repeated for up to four seconds."""
    best = math.inf, None
    for run in runs:
        started = time.perf_counter()
        for _ in range(most_repeats):
            before = time.perf_counter()
            found = run()
            best = min(best, (time.perf_counter() - before, found), key=lambda each: each[0])
            if time.perf_counter() - started > 4:
                break
    return best


def compare(task: str, ours: Callable[..., Any], peers: dict[str, Runs]) -> None:
    double, expected = quickest(iter([ours]))
    single, found = quickest(iter([partial(ours, single_precision=True)]))
    results = {"ours": found}
    seconds = {}
    for name, runs in peers.items():
        seconds[name], results[name] = quickest(runs)
    for name, result in results.items():
        own = result.get_complex() if name == "QOKit" else result
        phase = np.exp(1j * np.angle(np.vdot(own, expected))) if np.iscomplexobj(own) else 1
        assert np.linalg.norm(phase * own - expected) < 2e-3 * np.linalg.norm(expected), name
    fastest = min(seconds.values())
    shown = ", ".join(f"{name} {1000 * own:,.1f}" for name, own in seconds.items())
    ratios = f"{fastest / double:.1f}x, {fastest / single:.1f}x"
    print_row(task, f"{1000 * double:,.2f}, {1000 * single:,.2f}", shown, ratios)


def estimated(problem: Problem) -> None:
    pub = problem.circuit, problem.cost, np.random.default_rng(TEST_SEED).normal(size=(1000, 2 * LAYERS))

    def values(estimator: Any) -> Any:
        return estimator.run([pub]).result()[0].data.evs

    settings = [{"precision": "single", "runtime_parameter_bind_enable": binds} for binds in (False, True)]
    peers = (partial(values, EstimatorV2(options={"backend_options": own})) for own in settings)
    task = f"Estimator, 1,000 sets, {problem.size} qubits"
    compare(task, lambda **options: values(Estimator(**options)), {"Aer": peers})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[16, 20, 24])
    sizes = parser.parse_args().sizes
    print_header("Task", "Ours, ms: double, single", "Peers, ms", "Against the fastest")
    estimated(Problem(12, "3-regular"))
    for kind in ("3-regular", "3-regular with fields", "dense"):
        for size in sizes:
            problem = Problem(size, kind)
            peers = {"qsim": qsim, "QOKit": qokit, "Lightning": lightning, "Aer": aer}
            state = partial(circuit_statevector, problem.circuit, problem.values)
            compare(
                f"State, {kind}, {size} qubits", state, {name: peer(problem) for name, peer in peers.items()}
            )
            if size <= 20 or kind == "3-regular":
                both = partial(circuit_gradient, problem.circuit, problem.values, problem.diagonal)
                task = f"Gradient, {kind}, {size} qubits"
                single, double = lightning_gradient(problem)
                peers = {"Lightning double": iter([double]), "single": iter([single])}
                compare(task, lambda both=both, **options: both(**options)[1], peers)
