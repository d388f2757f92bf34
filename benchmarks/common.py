"""Fresh graphs and success rates for the benchmarks. networkx draws the graphs and gives the true answers."""

from collections.abc import Callable, Sequence
from itertools import count as count_from
from itertools import islice
from typing import Any

import networkx as nx

from qiskit_qgnn import solve_many
from qiskit_qgnn.support.intervals import wilson_interval

TEST_SEED = 7_000_000  # nothing was trained or chosen on these graphs
TUNING_SEED = 3_000_000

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


def clique_numbers(graphs: Sequence[nx.Graph]) -> list[int]:
    return [nx.max_weight_clique(graph, weight=None)[1] for graph in graphs]


def one_pass_rate(graphs: Sequence[nx.Graph], best: Sequence[int], **options: Any) -> str:
    """The share of graphs on which one plain pass finds a maximum clique, with its 95% interval."""
    results = solve_many(graphs, runs=1, rounds=0, seed=1, **options)
    successes = sum(result.size == size for result, size in zip(results, best, strict=True))
    low, high = wilson_interval(successes, len(graphs))
    return f"{successes / len(graphs):.3f} ({low:.3f} to {high:.3f})"


def print_header(*columns: object) -> None:
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
