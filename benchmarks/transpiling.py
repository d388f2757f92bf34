"""Two-qubit gates, their depth and the compile time for 5 layers, beside Qiskit's level 3 (best of three seeds)."""

import time

import networkx as nx
from common import print_header, print_row
from qiskit import QuantumCircuit, generate_preset_pass_manager
from qiskit.transpiler import PassManager

from qiskit_qgnn import symka
from qiskit_qgnn.ibm.rehearsal import fake_backend
from qiskit_qgnn.transpile import generate_pass_manager


def measure(manager: PassManager, circuit: QuantumCircuit) -> tuple[int, int, float]:
    started = time.perf_counter()
    routed = manager.run(circuit)
    seconds = time.perf_counter() - started
    return routed.count_ops()["cz"], routed.depth(lambda gate: gate.name == "cz"), seconds


if __name__ == "__main__":
    print_header(
        "Device",
        "Vertices",
        "CZ, ours",
        "CZ, level 3",
        "Depth, ours",
        "Depth, level 3",
        "Time against level 3",
    )
    for name in ("fake_boston", "fake_berlin"):
        backend = fake_backend(name)
        for n in (4, 8, 12, 16, 20):
            circuit = symka(nx.gnp_random_graph(n, 0.5, seed=n), layers=5)
            circuit.measure_all()
            ours = measure(generate_pass_manager(backend), circuit)
            stock = min(
                measure(generate_preset_pass_manager(3, backend, seed_transpiler=seed), circuit)
                for seed in range(3)
            )
            print_row(name, n, ours[0], stock[0], ours[1], stock[1], f"{ours[2] / stock[2]:.2f}")
