"""Solve a folder of public graphs with three guides, beside networkx's exact solver.

The folder's index.csv has the columns file, graphs, vertices, edges, problem and optimum. For a file of
many graphs the numbers are sums. A wrong count, or a wrong claim of optimality, stops the run.
"""

import argparse
import csv
import multiprocessing
import time
from pathlib import Path

import networkx as nx
from common import print_header, print_row

from qiskit_qgnn import Graph, read_graphs, solve_many

GUIDES = ("quantum", "max-degree", "uniform")


def exact_size(graphs: list[Graph], problem: str) -> tuple[int, float]:
    started = time.perf_counter()
    searched = (
        graph.to_networkx() if problem == "clique" else nx.complement(graph.to_networkx()) for graph in graphs
    )
    size = sum(nx.max_weight_clique(graph, weight=None)[1] for graph in searched)
    return size, time.perf_counter() - started


def exact_cell(graphs: list[Graph], problem: str, seconds: float) -> str:
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            size, taken = pool.apply_async(exact_size, (graphs, problem)).get(seconds)
        except multiprocessing.TimeoutError:
            return f"over {seconds:g} s"
    return f"{size} in {taken:.2f} s"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="files whose path starts with this")
    parser.add_argument("--guides", nargs="+", default=GUIDES)
    parser.add_argument("--time-limit", type=float, help="by default, the default runs and rounds")
    parser.add_argument("--exact-seconds", type=float, default=5, help="0 leaves networkx out")
    given = parser.parse_args()
    with (given.folder / "index.csv").open() as index:
        rows = [row for row in csv.DictReader(index) if row["file"].startswith(given.only)]
    solve_many([nx.petersen_graph()], time_limit=0)  # compiles the kernels
    print_header("File", "Vertices", "Optimum", *given.guides, "networkx")
    reached = dict.fromkeys(given.guides, 0)
    for row in rows:
        graphs, optimum, cells = read_graphs(given.folder / row["file"]), int(row["optimum"]), []
        counts = (
            len(graphs),
            sum(graph.num_vertices for graph in graphs),
            sum(graph.num_edges for graph in graphs),
        )
        assert counts == (int(row["graphs"]), int(row["vertices"]), int(row["edges"])), row["file"]
        for guide in given.guides:
            results = solve_many(
                graphs, problem=row["problem"], guide=guide, time_limit=given.time_limit, seed=1
            )
            size = sum(result.size for result in results)
            is_proved = all(result.optimal for result in results)
            assert size <= optimum <= sum(result.upper_bound for result in results), row["file"]
            reached[guide] += size == optimum
            cells.append(
                f"{size}{' (proved)' * is_proved} in {sum(result.seconds for result in results):.2f} s"
            )
        exact = exact_cell(graphs, row["problem"], given.exact_seconds) if given.exact_seconds else ""
        print_row(row["file"], f"{counts[1]:,}", optimum, *cells, exact)
    print_row(f"Optimum reached, of {len(rows)}", "", "", *reached.values(), "")
