"""Threads, peak memory, precision, the kernels' share of a search, and the command's start-up time."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from common import draw_graphs, print_header, print_row, random_graphs

from qiskit_qgnn import load_model, simulator, solve_many
from qiskit_qgnn.execution.exact import ExactEngine
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.search import quantum_guide
from qiskit_qgnn.simulator.symka import narrow, sweeps

IMPORTS = "import qiskit, networkx, numba"
PEAK = """
import resource, sys, networkx, numpy, psutil
from qiskit_qgnn import simulator
def run(n):
    graph, angles = networkx.gnp_random_graph(n, 0.5, seed=1), numpy.linspace(0.1, 1, 38)
    if sys.argv[2] == "marginals":
        return simulator.marginals(graph, angles)
    return simulator.expectation_and_gradient(graph, angles, numpy.ones(2**n))
run(19)
before = psutil.Process().memory_info().rss
run(int(sys.argv[1]))
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before) / (16 << int(sys.argv[1])))
"""


def timed(run: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    outcome = run()
    return time.perf_counter() - started, outcome


def two_threads(task: str, run: Callable[[], Any]) -> None:
    ratios = []
    for _ in range(9):
        with simulator.thread_limit(1):
            one, first = timed(run)
        with simulator.thread_limit(2):
            two, second = timed(run)
        np.testing.assert_array_equal(first, second)
        ratios.append(one / two)
    print_row(f"Two threads against one, {task}", f"{statistics.median(ratios):.2f}x, with identical results")


def kernel_share(graphs: list[nx.Graph], threads: int) -> float:
    """The share of the wall time in which some thread is inside the kernel that evolves states."""
    spans, originals = [], {module: module.evolve for module in (narrow, sweeps)}

    def recorded(evolve: Callable[..., None]) -> Callable[..., None]:
        def run(*arguments: Any) -> None:
            started = time.perf_counter()
            evolve(*arguments)
            spans.append((started, time.perf_counter()))

        return run

    for module, evolve in originals.items():
        module.evolve = recorded(evolve)
    with simulator.thread_limit(threads):
        whole, _ = timed(lambda: solve_many(graphs, seed=1))
    for module, evolve in originals.items():
        module.evolve = evolve
    inside = reached = 0.0
    for start, end in sorted(spans):
        inside, reached = inside + max(end - max(start, reached), 0), max(reached, end)
    return inside / whole


def start_up_ratio(*, is_first: bool) -> float:
    """A first run has no compiled kernel to load. The imports are timed before and after each run."""

    def seconds(*arguments: str, **settings: str) -> float:
        command, environment = [sys.executable, *arguments], os.environ | settings
        return timed(lambda: subprocess.run(command, check=True, capture_output=True, env=environment))[0]

    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        nx.write_edgelist(nx.karate_club_graph(), path := f"{folder}/karate.txt", data=False)
        for turn in range(7):
            cache = {"NUMBA_CACHE_DIR": f"{folder}/kernels-{turn}"} if is_first else {}
            before = seconds("-c", IMPORTS)
            ours = seconds("-m", "qiskit_qgnn", "solve", path, **cache)
            ratios.append(2 * ours / (before + seconds("-c", IMPORTS)))
    return statistics.median(ratios)


if __name__ == "__main__":
    print_header("Measure", "Result")
    graphs, model = draw_graphs(random_graphs(16, 0.5), 1000), load_model()
    batch, large = [as_graph(graph).to_bits() for graph in graphs[:100]], nx.gnp_random_graph(22, 0.5, seed=1)
    two_threads("100 graphs of 16 vertices", lambda: ExactEngine().marginals(model, batch))
    two_threads("one state of 22 qubits", lambda: simulator.marginals(large, model.angles[:38]))
    for n, task in ((24, "marginals"), (24, "gradient")):
        peak = subprocess.run(
            [sys.executable, "-c", PEAK, str(n), task], check=True, capture_output=True, text=True
        ).stdout
        print_row(f"Peak memory, {task}, {n} qubits", f"{float(peak):.2f} state vectors")
    sizes = [
        [
            each.size
            for each in solve_many(
                graphs, guide=quantum_guide(model, ExactEngine(precision=precision)), runs=1, seed=1
            )
        ]
        for precision in ("single", "double")
    ]
    print_row(
        "Answers whose size single precision changes",
        f"{np.count_nonzero(np.subtract(*sizes))} of {len(graphs):,}",
    )
    for threads in (1, 2):
        share = statistics.median(kernel_share(graphs, threads) for _ in range(9))
        print_row(f"Time in the kernels, 1,000 graphs of 16 vertices, threads: {threads}", f"{share:.0%}")
    for name, is_first in (("`qgnn solve`", False), ("The first `qgnn solve`", True)):
        print_row(f"{name} against `{IMPORTS}`", f"{start_up_ratio(is_first=is_first):.1f}x")
