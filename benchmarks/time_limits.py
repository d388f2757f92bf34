"""How closely a search keeps its time limit, and what it finds in five seconds beside CHILS's local search."""

import argparse
import gc
import statistics
import time
from pathlib import Path

import networkx as nx
from common import chils_weight, print_header, print_row

from qiskit_qgnn import Graph, read_graphs, solve, solve_many
from qiskit_qgnn.graphs import as_graph


def seconds_for(graphs: list[Graph], problem: str, seed: int) -> float:
    gc.collect()  # what making the graphs left behind
    started = time.perf_counter()
    results = solve_many(graphs, problem=problem, time_limit=1, seed=seed)
    seconds = time.perf_counter() - started
    assert len(results) == len(graphs)
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="public graphs, as for files.py")
    (frb,) = read_graphs(parser.parse_args().folder / "bhoslib/frb30-15-1.mis")
    solve(nx.cycle_graph(20), time_limit=0)  # compiles the kernels

    small = [as_graph(nx.gnp_random_graph(12, 0.5, seed=seed)) for seed in range(20_000)]
    large = as_graph(nx.gnm_random_graph(200_000, 600_000, seed=1))
    print_header("Input, with a limit of 1 s", "Seconds, median of 5", "Longest")
    for name, graphs, problem in (
        ("20,000 graphs of 12 vertices", small, "clique"),
        ("A cover of 200,000 vertices", [large], "vertex-cover"),
    ):
        times = [seconds_for(graphs, problem, seed) for seed in range(5)]
        print_row(name, f"{statistics.median(times):.2f}", f"{max(times):.2f}")
    del small

    graphs = {
        "frb30-15-1": frb.to_networkx(),
        "3-regular, 10,000 vertices": nx.random_regular_graph(3, 10_000, seed=1),
        "Random, 3,000 vertices, 30,000 edges": nx.gnm_random_graph(3000, 30_000, seed=1),
        "Scale-free, 50,000 vertices": nx.barabasi_albert_graph(50_000, 4, seed=1),
    }
    print()
    print_header("Independent set in 5 s", "quantum", "beliefs", "max-degree", "best", "CHILS")
    for name, graph in graphs.items():
        result = solve(graph, problem="independent-set", time_limit=5, seed=1)
        print_row(
            name,
            result.size,
            *(
                solve(graph, problem="independent-set", guide=guide, time_limit=5, seed=1).size
                for guide in ("beliefs", "max-degree")
            ),
            result.best.size,
            chils_weight(graph, [1] * len(graph), 5),
        )
