"""The objective over lists of rivals."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from qiskit_qgnn.search.branching import MAX_VERTICES, BranchAndBound
from qiskit_qgnn.search.conflicts import moves, runs, windows
from qiskit_qgnn.search.exact_check import SETUP_STEPS, SLICE_STEPS, ExactCheck
from qiskit_qgnn.search.lists import induce, listed_by
from qiskit_qgnn.search.lockstep import Task
from qiskit_qgnn.search.objective import NO_PICKS, Cut, Objective, Shape, Subgraph, make_window
from qiskit_qgnn.search.recursion import Search
from qiskit_qgnn.support.arrays import Ints

_MOST_VERTICES_FOR_MANY_RUNS = 1000  # every pass covers the whole graph
# Above this many candidates a pass needs thousands of circuits, so each is kept cheap.
_MOST_VERTICES_FOR_CARE = 2000
_HASTY_WIDTH = 10
_HASTY_VERTICES_A_PICK = 64


class ConflictObjective(Objective):
    moves = moves

    def __init__(self, offsets: Ints, neighbours: Ints, weights: Ints) -> None:
        super().__init__(offsets, neighbours, weights)
        self._forced, self.undecided, offsets, neighbours, own, worth = moves.forced_moves(
            *self.lists, weights, self.everything, NO_PICKS, 0, 1, self.scratch
        )
        self._rest = offsets, neighbours
        self._shares = moves.cover_shares(*self._rest, own, 1)
        self.first_bound = worth + int(self._shares.sum())

    def _cut(self, candidates: Ints, among: Subgraph, shape: Shape, seed: int) -> tuple[Ints, Cut | None]:
        if len(candidates) > _MOST_VERTICES_FOR_CARE:
            vertices_a_pick = min(shape.vertices_a_pick, _HASTY_VERTICES_A_PICK)
            shape = shape._replace(vertices_a_pick=vertices_a_pick, windows_a_pick=1)
        picks = 1 + len(candidates) // shape.vertices_a_pick
        most_open = picks * shape.windows_a_pick
        plain, members, ends, closed = windows.choose_windows(
            *among, shape.width, most_open, seed, self.scratch
        )
        picked = candidates[plain]
        if not len(members):
            return picked, None
        rows, features = windows.describe_windows(*among, members, ends, closed, self.scratch)
        members, spans = candidates[members], [slice(*span) for span in pairwise(ends.tolist())]
        if len(picked):
            candidates = listed_by(*self.lists, candidates, picked, 0, self.scratch)
        made = [make_window(rows[span], features[span], shape) for span in spans]
        return picked, Cut(candidates, [members[span] for span in spans], made, closed, picks)

    def first_compatible(self, picks: list[int], most: int) -> list[int]:
        return moves.first_compatible(*self.lists, np.array(picks, np.int32), most, self.scratch).tolist()

    def default_width(self, most: int) -> int:
        return min(most, _HASTY_WIDTH) if len(self.undecided) > _MOST_VERTICES_FOR_CARE else most

    def default_runs(self) -> int:
        return 1 if self.size > _MOST_VERTICES_FOR_MANY_RUNS else 8

    def runs(self, search: Search, count: int, *, tries_one_first: bool) -> Task[None]:
        return runs.all_runs(self, search, count)

    def branching(self, vertices: Ints, kind: type[BranchAndBound] = BranchAndBound) -> BranchAndBound:
        lists = induce(*self.lists, vertices, self.scratch)
        return kind(*lists, self.weights[vertices], moves.most_rivals_first(*lists), are_rivals=True)

    def prove(self, check: ExactCheck) -> Iterator[int]:
        """The connected parts that the forced moves leave are solved one by one, the smallest first."""
        check.offer(self.greedy, self.worth(self.greedy))
        chosen = np.zeros(self.size, bool)
        chosen[check.vertices] = True
        members, ends = windows.connected_parts(*self._rest)
        part_bounds = np.add.reduceat(self._shares[members], ends[:-1]) if len(members) else ends[:0]
        members = self.undecided[members]
        chosen[np.setdiff1d(self.everything, members, assume_unique=True)] = False
        chosen[self._forced] = True
        worth, bound = int(self.weights[chosen].sum()), self.bound
        check.offer(chosen, worth)
        part_worths = (
            np.add.reduceat((self.weights * chosen)[members], ends[:-1]) if len(members) else ends[:0]
        )
        sizes = np.diff(ends)
        unproved = np.flatnonzero((part_worths < part_bounds) & (sizes <= MAX_VERTICES))
        for part in unproved[np.argsort(sizes[unproved], kind="stable")].tolist():
            vertices = np.sort(members[ends[part] : ends[part + 1]])
            own_worth, own_bound = part_worths.item(part), part_bounds.item(part)
            search = self.branching(vertices)
            while own_worth < own_bound:
                # The search may since have found a better answer, whose part may be better too.
                if check.worth > worth:
                    theirs = np.isin(vertices, check.vertices)
                    if (their_worth := int(self.weights[vertices[theirs]].sum())) > own_worth:
                        chosen[vertices] = theirs
                        worth, own_worth = worth + their_worth - own_worth, their_worth
                search.raise_worth(own_worth)
                used = search.advance(SLICE_STEPS)
                if search.worth > own_worth:
                    chosen[vertices] = False
                    chosen[vertices[search.found]] = True
                    worth, own_worth = worth + search.worth - own_worth, search.worth
                check.offer(chosen, worth)
                bound -= max(own_bound - search.bound, 0)
                own_bound = min(own_bound, search.bound)
                check.tighten_bound(bound)
                yield used + SETUP_STEPS + self.size
