"""How often one plain pass finds a maximum clique, on fresh graphs that networkx draws and labels."""

import argparse
from collections import Counter
from itertools import combinations
from random import Random
from typing import Any

import networkx as nx
from common import (
    TEST_SEED,
    TUNING_SEED,
    Draw,
    clique_numbers,
    draw_graphs,
    one_pass_rate,
    print_header,
    print_row,
    random_graphs,
)

GUIDES = ("quantum", "max-triangles", "max-degree")


def planted(seed: int) -> nx.Graph:
    graph = nx.gnp_random_graph(16, 0.5, seed=seed)
    graph.add_edges_from(combinations(range(6), 2))
    return graph


def communities(seed: int) -> nx.Graph:
    """Two to four cliques of 16 vertices in all, with a twentieth of the edges between them."""
    random = Random(seed)
    sizes = Counter(random.choices(range(random.randint(2, 4)), k=16))
    return nx.random_partition_graph(list(sizes.values()), 1, 0.05, seed=seed)


CASES: list[tuple[str, Draw, int, dict[str, Any]]] = [
    *(
        (f"16 vertices, density {density}", random_graphs(16, density), 1000, {})
        for density in (0.3, 0.5, 0.8)
    ),
    ("16 vertices, density 0.5, 1,000 shots", random_graphs(16, 0.5), 1000, {"shots": 1000}),
    ("16 vertices, 8-regular", lambda seed: nx.random_regular_graph(8, 16, seed=seed), 1000, {}),
    ("16 vertices, a planted 6-clique", planted, 1000, {}),
    ("16 vertices in 2 to 4 communities", communities, 1000, {}),
    ("20 vertices on 16 qubits", random_graphs(20, 0.5), 1000, {}),
    ("20 vertices at full width", random_graphs(20, 0.5), 1000, {"width": 20}),
    ("24 vertices at full width", random_graphs(24, 0.5), 100, {"width": 24}),
    ("64 vertices on 16 qubits", random_graphs(64, 0.5), 500, {}),
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--tuning", action="store_true", help="use other graphs, for choosing among models")
    given = parser.parse_args()
    print_header("Graphs", "Count", *GUIDES)
    for name, draw, count, options in CASES:
        graphs = draw_graphs(draw, count, TUNING_SEED if given.tuning else TEST_SEED)
        best = clique_numbers(graphs)
        print_row(
            name,
            f"{count:,}",
            *(one_pass_rate(graphs, best, model=given.model, guide=guide, **options) for guide in GUIDES),
        )
