"""The exact check of a clique search."""

from collections.abc import Iterator

from qiskit_qgnn.search.branching import MAX_VERTICES, BranchAndBound
from qiskit_qgnn.search.cliques.objective import CliqueObjective
from qiskit_qgnn.search.exact_check import SETUP_STEPS, SLICE_STEPS, ExactCheck
from qiskit_qgnn.support.arrays import Ints

_ONE_PIECE = 512  # a larger graph is split by its cliques' earliest vertices


class CliqueCheck(ExactCheck):
    _objective: CliqueObjective

    def _parts(self) -> Iterator[tuple[list[int], Ints]]:
        objective = self._objective
        if objective.size <= _ONE_PIECE:
            yield from super()._parts()
            return
        for vertex in objective.by_promise.tolist():
            if objective.vertex_bounds.item(vertex) <= self._floor():
                return
            yield [vertex], objective.later_neighbours(vertex)

    def _prove(self) -> Iterator[int]:
        objective = self._objective
        if objective.size > _ONE_PIECE:  # any good answer rules out most of a large graph
            self.offer(objective.greedy, objective.worth(objective.greedy))
        core = objective.core(self.worth)
        if len(core) <= _ONE_PIECE:
            search = BranchAndBound(*objective.lists, objective.weights, core, are_rivals=False)
            for steps in self._prove_by(search, held=[], vertices=objective.everything, rest=0):
                if not self.is_proved:  # only now is the lower bound worth working out
                    self.tighten_bound(objective.bound)
                yield steps
            return
        for at, vertex in enumerate(objective.by_promise.tolist()):
            self.tighten_bound(objective.vertex_bounds.item(vertex))
            later = objective.later_neighbours(vertex)
            if self.is_proved or len(later) > MAX_VERTICES:
                return
            rest = (
                objective.vertex_bounds.item(objective.by_promise[at + 1]) if at + 1 < objective.size else 0
            )
            yield from self._prove_by(objective.branching(later), [vertex], later, rest)

    def _prove_by(self, search: BranchAndBound, held: list[int], vertices: Ints, rest: int) -> Iterator[int]:
        """Search the cliques that extend `held`. `rest` bounds all those that are still to be searched.

        `search` names a vertex by its place in `vertices`.
        """
        base = self._objective.worth(held)
        search.restart(self.worth - base)
        while not search.is_finished:
            search.raise_worth(self.worth - base)
            used = search.advance(SLICE_STEPS)
            if (found := search.found) is not None:
                self.offer(held + vertices[found].tolist(), base + search.worth)
            self.tighten_bound(max(base + search.bound, rest))
            yield used + SETUP_STEPS
