"""How often one plain pass finds a maximum clique, on fresh graphs that networkx draws and labels."""

import argparse
from collections.abc import Callable
from typing import Any

import networkx as nx

from qiskit_qgnn import solve_many
from qiskit_qgnn.support.intervals import wilson_interval

FIRST_SEED = 7_000_000  # no model was trained or chosen on these graphs
GUIDES = ("quantum", "max-triangles", "max-degree")


def random_graphs(n: int, density: float) -> Callable[[int], nx.Graph]:
    return lambda seed: nx.gnp_random_graph(n, density, seed=seed)


CASES: list[tuple[str, Callable[[int], nx.Graph], int, dict[str, Any]]] = [
    ("16 vertices, density 0.5", random_graphs(16, 0.5), 1000, {}),
    ("16 vertices, density 0.5, 1,000 shots", random_graphs(16, 0.5), 1000, {"shots": 1000}),
]


def share(successes: int, trials: int) -> str:
    low, high = wilson_interval(successes, trials)
    return f"{successes / trials:.3f} ({low:.3f} to {high:.3f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    model = parser.parse_args().model
    print(f"| Graphs | Count | {' | '.join(GUIDES)} |\n|---|---|{'---|' * len(GUIDES)}")
    for name, draw, count, options in CASES:
        graphs = [draw(FIRST_SEED + index) for index in range(count)]
        best = [nx.max_weight_clique(graph, weight=None)[1] for graph in graphs]
        cells = []
        for guide in GUIDES:
            results = solve_many(graphs, model=model, guide=guide, runs=1, seed=1, **options)
            cells.append(
                share(sum(result.size == size for result, size in zip(results, best, strict=True)), count)
            )
        print(f"| {name} | {count:,} | {' | '.join(cells)} |", flush=True)
