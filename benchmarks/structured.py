"""Graphs of conflicts as users have them, of 60 vertices each. They share no code with the training families."""

from collections.abc import Callable, Sequence
from itertools import combinations, product
from random import Random
from typing import Any

import networkx as nx

VERTICES = 60


def _in_conflict(things: Sequence[Any], clash: Callable[[Any, Any], Any]) -> nx.Graph:
    graph = nx.empty_graph(len(things))
    graph.add_edges_from((i, j) for i, j in combinations(graph, 2) if clash(things[i], things[j]))
    return graph


def disks(seed: int) -> nx.Graph:
    """Points in a square, with about eight others near each."""
    return nx.random_geometric_graph(VERTICES, 0.23, seed=seed)


def kings(seed: int) -> nx.Graph:
    """Cells of a board of nine by nine."""
    cells = Random(seed).sample(list(product(range(9), repeat=2)), VERTICES)
    return _in_conflict(cells, lambda a, b: max(abs(a[0] - b[0]), abs(a[1] - b[1])) == 1)


def packing(seed: int) -> nx.Graph:
    """Sets of 3 of 60 items."""
    random = Random(seed)
    return _in_conflict([set(random.sample(range(60), 3)) for _ in range(VERTICES)], set.intersection)


def intervals(seed: int) -> nx.Graph:
    """Each overlaps about eight others."""
    random = Random(seed)
    starts = [random.random() for _ in range(VERTICES)]
    spans = [(start, start + random.uniform(0.02, 0.13)) for start in starts]
    return _in_conflict(spans, lambda a, b: a[0] < b[1] and b[0] < a[1])
