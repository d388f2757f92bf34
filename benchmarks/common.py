"""Fresh graphs and success rates for the benchmarks. networkx draws the graphs."""

import csv
from collections.abc import Callable, Sequence
from itertools import count as count_from
from itertools import islice
from pathlib import Path
from typing import Any

import networkx as nx
from enumeration import ENUMERATION

from qiskit_qgnn import Graph, read_graphs, solve_many
from qiskit_qgnn.support.intervals import wilson_interval

TEST_SEED = 7_000_000  # nothing was trained or chosen on these graphs
TUNING_SEED = 3_000_000

_NAMES = ("quantum", "control", "beliefs", "max-triangles", "max-degree")
GUIDES = {**{name: name for name in _NAMES}, "enumeration": ENUMERATION}

Draw = Callable[[int], nx.Graph]


def random_graphs(n: int, density: float) -> Draw:
    return lambda seed: nx.gnp_random_graph(n, density, seed=seed)


def is_hard(graph: nx.Graph) -> bool:
    """Whether some vertex of the largest degree lies in no maximum clique."""
    sizes = nx.node_clique_number(graph)
    most = max(degree for _, degree in graph.degree)
    return any(sizes[vertex] < max(sizes.values()) for vertex, degree in graph.degree if degree == most)


def draw_graphs(draw: Draw, count: int, first_seed: int = TEST_SEED, *, hard: bool = False) -> list[nx.Graph]:
    graphs = map(draw, count_from(first_seed))
    return list(islice(filter(is_hard, graphs) if hard else graphs, count))


def one_pass_rate(graphs: Sequence[nx.Graph], **options: Any) -> str:
    """The share of graphs on which one plain pass finds the optimum, which the exact check proves on all of them."""
    results = solve_many(graphs, runs=1, rounds=0, seed=1, **options)
    assert all(result.best.optimal for result in results)
    return rate(sum(result.optimal for result in results), len(graphs))


def rate(successes: int, count: int) -> str:
    low, high = wilson_interval(successes, count)
    return f"{successes / count:.3f} ({low:.3f} to {high:.3f})"


def public_files(folder: Path, only: str = "") -> list[tuple[dict[str, str], list[Graph]]]:
    """The rows of the folder's index.csv whose file starts with `only`, and their graphs without weights."""
    with (folder / "index.csv").open() as index:
        rows = [row for row in csv.DictReader(index) if row["file"].startswith(only)]
    return [(row, read_graphs(folder / row["file"], weight=None)) for row in rows]


def chils_weight(conflicts: nx.Graph, weights: Sequence[int], seconds: float) -> int:
    """The heaviest independent set that CHILS's local search finds."""
    from chils import CHILS

    solver, place = CHILS(), {vertex: at for at, vertex in enumerate(conflicts)}
    for weight in weights:
        solver.add_vertex(weight)
    for first, second in conflicts.edges:
        solver.add_edge(place[first], place[second])
    solver.run_local_search_only(seconds, 1)
    return solver.get_solution_weight()


def print_header(*columns: object) -> None:
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
