"""The objective over lists of compatible pairs."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from qiskit_qgnn.search.branching import MAX_VERTICES, BranchAndBound
from qiskit_qgnn.search.cliques import bounds, moves, runs, windows
from qiskit_qgnn.search.exact_check import SETUP_STEPS, SLICE_STEPS, ExactCheck
from qiskit_qgnn.search.lists import MAX_WIDTH, induce
from qiskit_qgnn.search.lockstep import Task
from qiskit_qgnn.search.objective import NO_PICKS, Cut, Objective, Shape, Subgraph, make_window
from qiskit_qgnn.search.recursion import Search
from qiskit_qgnn.support.arrays import Ints

_BOUND_WORK = 20_000_000  # neighbours visited, beyond one pass over the graph
_MANY_ARCS = 100_000  # each step reads every edge again, so from here a complete window is taken whole
_ONE_PIECE = 512  # the exact check splits a larger graph by its cliques' earliest vertices


class CliqueObjective(Objective):
    moves = moves

    def __init__(self, offsets: Ints, neighbours: Ints, weights: Ints) -> None:
        super().__init__(offsets, neighbours, weights)
        self._order, self._rank, self._reach, self.first_bound = bounds.first_bounds(*self.lists, weights)

    @cached_property
    def vertex_bounds(self) -> Ints:
        """For each vertex, a bound on the cliques that it leads in the peeling order."""
        loose = np.minimum(self._reach, self.first_bound)
        by_bound, work = (-loose).argsort(kind="stable"), _BOUND_WORK + len(self.lists[1])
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

    def _cut(self, candidates: Ints, among: Subgraph, shape: Shape, seed: int) -> tuple[Ints, Cut | None]:
        offsets, neighbours, weights = among
        is_whole, pool = len(candidates) <= shape.width, self.everything[: len(candidates)]
        if is_whole:
            members, arcs = pool, len(neighbours)
        else:
            if len(pool) > MAX_WIDTH:
                pool = windows.choose_pool(*among, seed)
            members, rows, features, arcs = windows.cut_window(*among, pool, shape.width, seed, self.scratch)
        if 0 < arcs < len(members) * (len(members) - 1):
            if is_whole:
                rows, features = windows.whole_window(*among, members, self.scratch)
            window = make_window(rows, features, shape)
            return NO_PICKS, Cut(candidates, [candidates[members]], [window], closed=int(is_whole))
        if arcs and len(neighbours) > _MANY_ARCS:
            return candidates[members], None
        best = moves.best_of_alike(offsets, weights, members, seed)
        return candidates[best : best + 1], None

    def default_runs(self) -> int:
        return 8

    def runs(self, search: Search, count: int, *, tries_one_first: bool) -> Task[None]:
        return runs.all_runs(self, search, count, tries_one_first=tries_one_first)

    def branching(self, vertices: Ints, kind: type[BranchAndBound] = BranchAndBound) -> BranchAndBound:
        lists = induce(*self.lists, vertices, self.scratch)
        return kind(*lists, self.weights[vertices], bounds.peel(*lists, 1), are_rivals=False)

    def parts(self, floor: Callable[[], int]) -> Iterator[tuple[list[int], Ints]]:
        if self.size <= _ONE_PIECE:
            yield from super().parts(floor)
            return
        for vertex in self.by_promise.tolist():
            if self.vertex_bounds.item(vertex) <= floor():
                return
            yield [vertex], self.later_neighbours(vertex)

    def prove(self, check: ExactCheck) -> Iterator[int]:
        if self.size > _ONE_PIECE:  # any good answer rules out most of a large graph
            check.offer(self.greedy, self.worth(self.greedy))
        core = self.core(check.worth)
        if len(core) <= _ONE_PIECE:
            search = BranchAndBound(*self.lists, self.weights, core, are_rivals=False)
            for steps in self._prove_by(search, check, held=[], vertices=self.everything, rest=0):
                if not check.is_proved:  # only now is the lower bound worth working out
                    check.tighten_bound(self.bound)
                yield steps
            return
        for at, vertex in enumerate(self.by_promise.tolist()):
            check.tighten_bound(self.vertex_bounds.item(vertex))
            later = self.later_neighbours(vertex)
            if check.is_proved or len(later) > MAX_VERTICES:
                return
            rest = self.vertex_bounds.item(self.by_promise[at + 1]) if at + 1 < self.size else 0
            yield from self._prove_by(self.branching(later), check, [vertex], later, rest)

    def _prove_by(
        self, search: BranchAndBound, check: ExactCheck, held: list[int], vertices: Ints, rest: int
    ) -> Iterator[int]:
        """Search the cliques that extend `held`. `rest` bounds all those that are still to be searched.

        `search` names a vertex by its place in `vertices`.
        """
        base = self.worth(held)
        search.restart(check.worth - base)
        while not search.is_finished:
            search.raise_worth(check.worth - base)
            used = search.advance(SLICE_STEPS)
            if (found := search.found) is not None:
                check.offer(held + vertices[found].tolist(), base + search.worth)
            check.tighten_bound(max(base + search.bound, rest))
            yield used + SETUP_STEPS
