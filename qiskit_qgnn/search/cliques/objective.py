"""The objective over lists of compatible pairs."""

from functools import cached_property

import numpy as np

from qiskit_qgnn.search.branching import BranchAndBound
from qiskit_qgnn.search.cliques import bounds, moves
from qiskit_qgnn.search.lists import induce
from qiskit_qgnn.search.objective import SetObjective
from qiskit_qgnn.support.arrays import Ints

_BOUND_WORK = 20_000_000  # neighbours visited, beyond one pass over the graph


class CliqueObjective(SetObjective):
    kernels = moves

    def __init__(self, offsets: Ints, neighbours: Ints, weights: Ints) -> None:
        super().__init__(offsets, neighbours, weights)
        self._order, self._rank, self._reach, self.first_bound = bounds.first_bounds(*self.lists, weights)

    @cached_property
    def vertex_bounds(self) -> Ints:
        """For each vertex, a bound on the cliques that it leads in the peeling order."""
        loose = np.minimum(self._reach, self.first_bound)
        by_bound = (-loose).argsort(kind="stable")
        work = _BOUND_WORK + len(self.lists[1])
        bounds.tighten_bounds(*self.lists, self.weights, self._rank, by_bound, loose, self.scratch, work)
        return loose

    @cached_property
    def bound(self) -> int:
        return int(self.vertex_bounds.max(initial=0))

    @cached_property
    def by_promise(self) -> Ints:
        """The vertices whose later neighbours may hold the heaviest cliques first."""
        return np.lexsort((-self._rank, -self._reach, -self.vertex_bounds))

    def later_neighbours(self, vertex: int) -> Ints:
        return bounds.later_neighbours(*self.lists, self._rank, vertex)

    @cached_property
    def _reach_so_far(self) -> Ints:
        return np.maximum.accumulate(self._reach[self._order])

    def core(self, worth: int) -> Ints:
        """The vertices that can lie in a clique that is worth more than this."""
        return self._order[self._reach_so_far.searchsorted(worth, "right") :]

    def branching(self, vertices: Ints, kind: type[BranchAndBound] = BranchAndBound) -> BranchAndBound:
        lists = induce(*self.lists, vertices, self.scratch)
        return kind(*lists, self.weights[vertices], bounds.peel(*lists, 1), are_rivals=False)
