"""Each problem on a user's graph, as an objective in the form that is cheaper to search."""

from collections.abc import Hashable, Iterable
from typing import Literal

import numpy as np

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.weights import whole_units
from qiskit_qgnn.search.cliques.objective import CliqueObjective
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.lists import induce
from qiskit_qgnn.support.arrays import Ints

Problem = Literal["clique", "independent-set", "vertex-cover"]
PROBLEMS = ("clique", "independent-set", "vertex-cover")

_SPARSE_CONFLICTS = 0.3  # of all pairs


def _complement(offsets: Ints, neighbours: Ints) -> tuple[Ints, Ints]:
    n, degrees = len(offsets) - 1, np.diff(offsets)
    missing = ~np.eye(n, dtype=bool)
    missing[np.repeat(np.arange(n), degrees), neighbours] = False
    return np.append(0, np.cumsum(n - 1 - degrees)), np.nonzero(missing)[1].astype(np.int32)


class Instance:
    """A problem on a graph. Its objective has only the vertices of positive weight, since no other can add any.

    A graph that fits one window is searched for a clique, as the paper does. The complement is built only
    there, or where it is at most 2.4 times the size of the input. A cover is what an independent set leaves out.
    """

    def __init__(self, graph: Graph, problem: Problem, width: int) -> None:
        self.graph, self.problem = graph, problem
        lists, self._kept = (graph.offsets, graph.neighbours), None
        weights, self.unit = whole_units(graph)
        if graph.weights is not None and not weights.all():
            self._kept = np.flatnonzero(weights).astype(np.int32)
            lists = induce(*lists, self._kept, np.full(len(weights), -1, np.int32))
            weights = weights[self._kept]
        pairs, edges = len(weights) * (len(weights) - 1) // 2, len(lists[1]) // 2
        edges_conflict = problem != "clique"
        conflicts = edges if edges_conflict else pairs - edges
        is_sparse = len(weights) > width and conflicts < _SPARSE_CONFLICTS * pairs
        if is_sparse != edges_conflict:
            lists = _complement(*lists)
        self.objective = (ConflictObjective if is_sparse else CliqueObjective)(*lists, weights)

    def labels(self, vertices: Iterable[int]) -> tuple[Hashable, ...]:
        return tuple(map(self.graph.labels.__getitem__, self.positions(vertices)))

    def positions(self, vertices: Iterable[int]) -> list[int]:
        """The objective's vertices by their places in the graph."""
        return list(vertices) if self._kept is None else self._kept[list(vertices)].tolist()
