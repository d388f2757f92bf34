"""Each problem on a user's graph, as an objective in the form that is cheaper to search."""

import math
from collections.abc import Collection, Hashable, Iterable
from fractions import Fraction
from functools import partial

import numpy as np

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.problems import PROBLEMS, Problem, complement
from qiskit_qgnn.graphs.weights import total_weight
from qiskit_qgnn.search.answers import Worth
from qiskit_qgnn.search.cliques import runs as clique_runs
from qiskit_qgnn.search.cliques import windows as clique_windows
from qiskit_qgnn.search.cliques.objective import CliqueObjective
from qiskit_qgnn.search.cliques.proof import CliqueCheck
from qiskit_qgnn.search.conflicts import by_beliefs, crowding, wide
from qiskit_qgnn.search.conflicts import runs as conflict_runs
from qiskit_qgnn.search.conflicts import windows as conflict_windows
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.conflicts.proof import ConflictCheck
from qiskit_qgnn.search.guides import BELIEFS, MAX_TRIANGLES
from qiskit_qgnn.search.lists import induce
from qiskit_qgnn.search.strategy import Strategy
from qiskit_qgnn.search.units import whole_units

_SPARSE_CONFLICTS = 0.3  # of all pairs
_TOLERANCE = 1e-12  # of an answer's own weight


_CLIQUES = Strategy(
    clique_windows.cut,
    clique_runs.all_runs,
    CliqueCheck,
    {"beliefs": partial(clique_windows.cut, with_beliefs=True), "likeliest": clique_windows.cut_likeliest},
)
_CONFLICTS = Strategy(
    crowding.cut,
    conflict_runs.all_runs,
    ConflictCheck,
    {
        "beliefs": by_beliefs.cut,
        "likeliest": by_beliefs.cut_likeliest,
        "local": wide.cut,
    },
    conflict_windows.usual_width,
)


class Instance:
    """A problem on a graph. Its objective has only the vertices of positive weight, since no other can add any.

    A graph that fits one window is searched for a clique, as the paper does. The complement is built only
    there, or where it is at most 2.4 times the size of the input. A cover is what an independent set leaves out.
    """

    def __init__(self, graph: Graph, problem: Problem, width: int, weight_parts: int | None = None) -> None:
        self.graph = graph
        self.problem = problem
        self.is_cover = PROBLEMS[problem].is_cover
        self._pairs = PROBLEMS[problem].pairs(graph)
        self._units = whole_units(graph, is_cover=self.is_cover, parts=weight_parts)
        self._kept = None
        lists = self._pairs.offsets, self._pairs.neighbours
        weights = self._units.counts
        if graph.weights is not None and not weights.all():
            self._kept = np.flatnonzero(weights).astype(np.int32)
            lists = induce(*lists, self._kept, np.full(len(weights), -1, np.int32))
            weights = weights[self._kept]
        pairs = len(weights) * (len(weights) - 1) // 2
        edges = len(lists[1]) // 2
        conflicts = PROBLEMS[problem].count_conflicts(pairs, edges)
        is_sparse = len(weights) > width and conflicts < _SPARSE_CONFLICTS * pairs
        if is_sparse != PROBLEMS[problem].edges_conflict:
            lists = complement(*lists)
        self.objective = (ConflictObjective if is_sparse else CliqueObjective)(*lists, weights)
        self.strategy = _CONFLICTS if is_sparse else _CLIQUES
        # The stronger classical guide for this kind of graph, as measured in one pass.
        self.baseline = BELIEFS if is_sparse or graph.weights is not None else MAX_TRIANGLES

    def has_conflict(self, vertices: Collection[int]) -> bool:
        """By the user's own graph, and not by the search's lists."""
        edges = self._pairs.edges_among(self.positions(vertices))
        return edges != (0 if PROBLEMS[self.problem].edges_conflict else math.comb(len(vertices), 2))

    def labels(self, vertices: Iterable[int]) -> tuple[Hashable, ...]:
        return tuple(map(self.graph.labels.__getitem__, self.positions(vertices)))

    def positions(self, vertices: Iterable[int]) -> list[int]:
        """The objective's vertices by their places in the graph."""
        return list(vertices) if self._kept is None else self._kept[list(vertices)].tolist()

    def members(self, vertices: Iterable[int]) -> list[int]:
        """The places, in order, of the user's answer that these vertices of the objective stand for."""
        positions = self.positions(vertices)
        if not self.is_cover:
            return sorted(positions)
        is_left_out = np.zeros(self.graph.num_vertices, bool)
        is_left_out[positions] = True
        return np.flatnonzero(~is_left_out).tolist()

    def weight_of(self, members: list[int]) -> int | float:
        return total_weight(self.graph, members)

    def sure_worth(self, vertices: Collection[int], worth: int) -> Worth:
        """The answer's worth, less what rounding may have added. It is optimal if this meets a bound."""
        units = self._units
        weights = self.graph.weights
        if not units.is_rounded or weights is None:
            return worth
        own = weights[self.members(vertices)]
        in_units = Fraction(math.fsum(own[own > 0])) / units.unit
        sure = (int(units.counts.sum()) - in_units if self.is_cover else in_units) - units.slack
        is_mere_rounding = (worth - sure) * units.unit <= _TOLERANCE * abs(math.fsum(own))
        return worth if is_mere_rounding else sure

    def weight_bound(self, bound: int) -> int | float:
        """A bound on the worth as one on the user's weights: from above, or for a cover from below."""
        units = self._units
        weights = self.graph.weights
        is_whole = weights is None or weights.dtype.kind == "i"
        limit = (bound + units.slack) * units.unit
        if self.is_cover:
            limit = max(int(units.counts.sum()) * units.unit - limit, 0)
            always_in = np.flatnonzero(units.counts == 0).tolist()
            limit += Fraction(total_weight(self.graph, always_in))
        return int(limit) if is_whole else float(limit)
