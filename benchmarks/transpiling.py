"""Two-qubit gates and their depth, beside Qiskit's level 3 (best of three seeds)."""

import argparse
import statistics
import time
from pathlib import Path

import networkx as nx
from common import print_header, print_row, public_files
from qiskit import QuantumCircuit, generate_preset_pass_manager
from qiskit.transpiler import PassManager

from qiskit_qgnn import load_model, solve, symka
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.ibm.catalogue import fake_backend
from qiskit_qgnn.search import Guide, quantum_guide
from qiskit_qgnn.transpile import generate_pass_manager


def measure(manager: PassManager, circuit: QuantumCircuit) -> tuple[int, int, float]:
    started = time.perf_counter()
    routed = manager.run(circuit)
    seconds = time.perf_counter() - started
    return routed.count_ops()["cz"], routed.depth(lambda gate: gate.name == "cz"), seconds


def builder_circuits() -> None:
    circuits = {
        f"{n} vertices, all pairs, 5 layers": symka(nx.gnp_random_graph(n, 0.5, seed=n), 5) for n in (8, 16)
    }
    circuits["100 vertices, 3-regular, 3 layers"] = symka(
        nx.random_regular_graph(3, 100, seed=1), 3, non_edges=False
    )
    print_header(
        "Device",
        "Circuit",
        "CZ, ours",
        "CZ, level 3",
        "Depth, ours",
        "Depth, level 3",
        "Time against level 3",
    )
    for name in ("fake_boston", "fake_berlin"):
        backend = fake_backend(name)
        for title, circuit in circuits.items():
            measured = circuit.measure_all(inplace=False)
            ours = measure(generate_pass_manager(backend), measured)
            stock = min(
                measure(generate_preset_pass_manager(3, backend, seed_transpiler=seed), measured)
                for seed in range(3)
            )
            print_row(name, title, ours[0], stock[0], ours[1], stock[1], f"{ours[2] / stock[2]:.2f}")


def real_windows(folder: Path) -> None:
    """The hardware model's windows of 14 to 16 vertices, on one pass over each QOBLIB file."""
    model, windows = load_model("hardware"), []
    guide = quantum_guide(model, make_executor())
    recording = Guide("recording", lambda asked: windows.extend(asked) or guide.scores(asked))
    for row, (graph,) in public_files(folder, "qoblib/"):
        solve(graph, problem=row["problem"], guide=recording, width=16, runs=1, rounds=0, check=False, seed=1)
    manager, graphs = (
        generate_pass_manager(fake_backend("fake_boston")),
        [Graph.from_bits(each) for each in windows if len(each) >= 14],
    )
    conflicts = [each.num_vertices * (each.num_vertices - 1) // 2 - each.num_edges for each in graphs]
    gates = [measure(manager, symka(each, model.layers, couplings="conflicts"))[0] for each in graphs]
    print(
        f"\n{len(graphs)} windows: median {statistics.median(conflicts):g} conflicts "
        f"and {statistics.median(gates):g} CZ"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="public graphs, as for files.py")
    if folder := parser.parse_args().folder:
        real_windows(folder)
    else:
        builder_circuits()
