"""How often one plain pass finds the optimum, on fresh graphs that networkx draws."""

import argparse
from collections import Counter
from collections.abc import Callable
from itertools import combinations
from operator import eq
from random import Random
from statistics import fmean
from typing import Any

import networkx as nx
import structured
from common import (
    GUIDES,
    TEST_SEED,
    TUNING_SEED,
    Draw,
    draw_graphs,
    one_pass_rate,
    print_header,
    print_row,
    random_graphs,
    rate,
)

from qiskit_qgnn import load_model, solve_many
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.graphs import as_graphs
from qiskit_qgnn.graphs.weights import total_weight
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide, Settings, quantum_guide, run_searches
from qiskit_qgnn.solver.budgeting import PACES
from qiskit_qgnn.solver.forecasting import likely_levels
from qiskit_qgnn.support.intervals import mean_interval

INDEPENDENT = {"problem": "independent-set"}
WEIGHTS: dict[str, Callable[[Random], float]] = {
    "1 to 200": lambda random: random.randint(1, 200),
    "0.6 to 1": lambda random: random.uniform(0.6, 1),
    "log-normal": lambda random: random.lognormvariate(0, 1),
}


def weighted(plain: Draw, kind: str = "1 to 200") -> Draw:
    def draw(seed: int) -> nx.Graph:
        graph = plain(seed)
        random = Random(-1 - 2 * seed)
        nx.set_node_attributes(graph, {vertex: WEIGHTS[kind](random) for vertex in graph}, "weight")
        return graph

    return draw


def planted(seed: int) -> nx.Graph:
    graph = nx.gnp_random_graph(16, 0.5, seed=seed)
    graph.add_edges_from(combinations(range(6), 2))
    return graph


def communities(seed: int) -> nx.Graph:
    """Two to four cliques of 16 vertices in all, with a twentieth of the edges between them."""
    random = Random(seed)
    sizes = Counter(random.choices(range(random.randint(2, 4)), k=16))
    return nx.random_partition_graph(list(sizes.values()), 1, 0.05, seed=seed)


SPARSE = {
    "density 0.12": random_graphs(60, 0.12),
    "disks": structured.disks,
    "King's graph": structured.kings,
    "packing": structured.packing,
    "intervals": structured.intervals,
}
CASES: list[tuple[str, Draw, int, dict[str, Any]]] = [
    *(
        (f"Clique, 16 vertices, density {density}", random_graphs(16, density), 1000, {})
        for density in (0.3, 0.5, 0.8)
    ),
    ("Clique, 16 vertices, 8-regular", lambda seed: nx.random_regular_graph(8, 16, seed=seed), 1000, {}),
    ("Clique, 16 vertices, a planted 6-clique", planted, 1000, {}),
    ("Clique, 16 vertices in 2 to 4 communities", communities, 1000, {}),
    ("Clique, 20 vertices, density 0.5", random_graphs(20, 0.5), 1000, {}),
    ("Clique, 64 vertices, density 0.5", random_graphs(64, 0.5), 1000, {}),
    *(
        (f"Clique, 16 vertices, weights {kind}", weighted(random_graphs(16, 0.5), kind), 1000, {})
        for kind in WEIGHTS
    ),
    ("Clique, 64 vertices, weights 1 to 200", weighted(random_graphs(64, 0.5)), 1000, {}),
    *((f"Independent set, {name}", draw, 1000, INDEPENDENT) for name, draw in SPARSE.items()),
    *(
        (f"Independent set, {name}, weights", weighted(draw), 1000, INDEPENDENT)
        for name, draw in SPARSE.items()
    ),
]


def share_chosen(graphs: list[nx.Graph], guide: str | Guide) -> str:
    results = solve_many(graphs, guide=guide, runs=1, rounds=0, check=False, seed=1, **INDEPENDENT)
    shares = [result.size / result.num_vertices for result in results]
    low, high = mean_interval(shares)[-2:]
    return f"{sum(shares) / len(shares):.4f} ({low:.4f} to {high:.4f})"


def main_table(first_seed: int) -> None:
    print_header("Graphs", "Count", *GUIDES)
    for name, draw, count, options in CASES:
        graphs = draw_graphs(draw, count, first_seed)
        print_row(
            name, f"{count:,}", *(one_pass_rate(graphs, guide=guide, **options) for guide in GUIDES.values())
        )
    graphs = draw_graphs(lambda seed: nx.random_regular_graph(3, 1000, seed=seed), 20, first_seed)
    print_row(
        "Independent set, 3-regular, 1,000 vertices: share chosen",
        20,
        *(share_chosen(graphs, guide) for guide in GUIDES.values()),
    )


def beside_qaoa(first_seed: int) -> None:
    """Both circuits have five layers, and were trained on whole graphs of up to 12 vertices."""
    choices = {
        "SymKA": {"model": "hardware-dense"},
        "QAOA": {"guide": "qaoa"},
        **{name: {"guide": name} for name in ("beliefs", "max-triangles", "max-degree")},
    }
    print_header("Graphs", "Count", *choices)
    cases = {f"{n} vertices, density 0.5": random_graphs(n, 0.5) for n in (12, 16)} | {
        "12 vertices, weights 1 to 200": weighted(random_graphs(12, 0.5))
    }
    for name, draw in cases.items():
        graphs = draw_graphs(draw, 500, first_seed)
        print_row(name, 500, *(one_pass_rate(graphs, width=16, **each) for each in choices.values()))


def many_picks(first_seed: int) -> None:
    """The paces to which a budget can bring a device's search, with its model and width, but without noise."""
    engine = make_executor()
    guides = {name: quantum_guide(load_model(name), engine) for name in ("hardware", "control")}
    guides["beliefs"] = CLASSICAL_GUIDES["beliefs"]
    print_header("Graphs", "Candidates a pick", "Windows a pick", "Levels", "Windows", *guides)
    for name, draw in (
        ("Density 0.12", SPARSE["density 0.12"]),
        ("Packing, weights", weighted(SPARSE["packing"])),
    ):
        graphs = as_graphs(draw_graphs(draw, 500, first_seed))
        optima = [each.best.weight for each in solve_many(graphs, guide="beliefs", rounds=0, **INDEPENDENT)]
        for vertices, windows in PACES:
            pace = {"vertices_a_pick": vertices, "windows_a_pick": windows}
            settings = Settings("independent-set", 12, runs=1, rounds=0, time_limit=None, seed=1, **pace)
            rates = []
            for guide in guides.values():
                outcomes, _ = run_searches(graphs, guide, settings, baselines=())
                found = [
                    total_weight(each.instance.graph, each.instance.members(each.own.answers.best))
                    for each in outcomes
                ]
                rates.append(rate(sum(map(eq, found, optima)), len(graphs)))
            passes = [likely_levels([graph], settings, guides["hardware"].model) for graph in graphs[:100]]
            levels = fmean(map(len, passes))
            asked = fmean(sum(map(len, each)) for each in passes)
            print_row(name, vertices, windows, f"{levels:.1f}", f"{asked:.1f}", *rates)


if __name__ == "__main__":
    tables = {"one-pass": main_table, "qaoa": beside_qaoa, "many-picks": many_picks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables, nargs="?", default="one-pass")
    parser.add_argument("--tuning", action="store_true", help="use other graphs, for choosing among models")
    given = parser.parse_args()
    tables[given.table](TUNING_SEED if given.tuning else TEST_SEED)
