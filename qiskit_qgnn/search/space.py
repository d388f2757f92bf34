"""A problem on a graph, in the form that is cheaper to search, with its bound."""

from functools import cached_property
from typing import Literal

import numpy as np

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.search.peeling import count_colours, induce, later_neighbours, peel, tighten_bounds
from qiskit_qgnn.search.windows import forced_moves
from qiskit_qgnn.support.arrays import Ints

Problem = Literal["clique", "independent-set", "vertex-cover"]
PROBLEMS = ("clique", "independent-set", "vertex-cover")

_ALWAYS_CLIQUE = 64  # vertices; a graph this small is searched just as the paper does
_SPARSE_CONFLICTS = 0.3  # of all pairs
_BOUND_WORK = 20_000_000  # neighbours visited, beyond one pass over the graph


def _complement(graph: Graph) -> tuple[Ints, Ints]:
    n = graph.num_vertices
    missing = ~np.eye(n, dtype=bool)
    missing[np.repeat(np.arange(n), graph.degrees()), graph.neighbours] = False
    return np.append(0, np.cumsum(n - 1 - graph.degrees())), np.nonzero(missing)[1].astype(np.int32)


class Space:
    """Neighbour lists of the compatible pairs or, if `conflicts`, of the pairs that exclude each other.

    The complement is built only for a tiny graph, or where it is at most 2.4 times the size of the input.
    """

    def __init__(self, graph: Graph, problem: Problem) -> None:
        self.graph, self.size = graph, graph.num_vertices
        pairs, edges_conflict = self.size * (self.size - 1) // 2, problem != "clique"
        conflicting = graph.num_edges if edges_conflict else pairs - graph.num_edges
        self.conflicts = self.size > _ALWAYS_CLIQUE and conflicting < _SPARSE_CONFLICTS * pairs
        self.lists = (
            (graph.offsets, graph.neighbours) if self.conflicts == edges_conflict else _complement(graph)
        )
        self.everything = np.arange(self.size, dtype=np.int32)
        self.scratch = np.full(self.size, -1, np.int32)
        self.bound = self._conflict_bound() if self.conflicts else self._clique_bound()

    def _conflict_bound(self) -> int:
        state = forced_moves(*self.lists, True, 1)
        self.undecided = self.everything[state == 0]
        rest = induce(*self.lists, self.undecided, self.scratch)
        by_degree = np.argsort(-np.diff(rest[0]), kind="stable").astype(np.int32)
        colours = min(count_colours(*rest, True, order) for order in (by_degree, peel(*rest, True, 1)[0]))
        return int(np.count_nonzero(state == 1)) + colours

    def _clique_bound(self) -> int:
        self._order, self._later_degree = peel(*self.lists, False, 1)
        self._rank = np.empty_like(self._order)
        self._rank[self._order] = self.everything
        self.vertex_bounds = np.minimum(
            self._later_degree + 1, count_colours(*self.lists, False, self._order)
        )
        by_bound = np.argsort(-self.vertex_bounds, kind="stable")
        tighten_bounds(
            *self.lists,
            self._rank,
            by_bound,
            self.vertex_bounds,
            self.scratch,
            _BOUND_WORK + len(self.lists[1]),
        )
        return int(self.vertex_bounds.max(initial=0))

    @cached_property
    def by_promise(self) -> Ints:
        """The vertices whose later neighbours may hold the largest cliques first."""
        return np.lexsort((-self._rank, -self._later_degree, -self.vertex_bounds))

    def later_neighbours(self, vertex: int) -> Ints:
        return later_neighbours(*self.lists, self._rank, vertex)

    @cached_property
    def _core_numbers(self) -> Ints:
        return np.maximum.accumulate(self._later_degree[self._order])

    def core(self, size: int) -> Ints:
        """The vertices that can lie in a clique of more than this size."""
        return self._order[np.searchsorted(self._core_numbers, np.int32(size)) :]
