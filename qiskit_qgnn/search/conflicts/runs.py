"""The runs among sparse conflicts. Each makes one pass, then rounds that solve parts of its answer again.

Where the rounds have no end but the time limit, each is followed by a classical walk.
"""

import math

import numpy as np

from qiskit_qgnn.search.answers import Answer
from qiskit_qgnn.search.conflicts.exchanges import exchange, least_blocked, open_around, shift_members
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.conflicts.walk import walk
from qiskit_qgnn.search.lockstep import Task, in_step
from qiskit_qgnn.search.objective import NO_PICKS, as_array
from qiskit_qgnn.search.recursion import STEP_DOWN, Search

_MOST_VERTICES_FOR_MANY_RUNS = 1000  # every pass covers the whole graph
_VERTICES_A_MOVE = 256  # a round makes one move for each this many vertices
_MOST_MOVES = 64
# Chosen on generated graphs: random, regular, and with a hidden optimum.
_WALK_TEMPERATURES = 0.1, 0.26  # in mean weights of a member
_WALK_SLACK = 2  # mean weights below the best answer, down to which a run goes on from a walk's end
_WALK_WORK_A_MOVE = 2_000_000
_MOST_WALK_WORK = 48_000_000  # of all runs between two looks at the clock: about a tenth of a second


def all_runs(objective: ConflictObjective, search: Search, count: int | None) -> Task[None]:
    runs = count or (1 if objective.size > _MOST_VERTICES_FOR_MANY_RUNS else 8)
    yield from in_step(
        [_Run(objective, search, number, runs).all_of_it() for number in range(runs)],
        lambda: search.is_proved,
    )


class _Run:
    """One run and its current answer. `blockers[v]` counts the members that conflict with v, or are v."""

    def __init__(self, objective: ConflictObjective, search: Search, number: int, runs: int) -> None:
        self._objective = objective
        self._search = search
        self._number = number
        self._current: Answer = {}
        # Other answers than the best may differ where a move was forced, too.
        self._movable = objective.undecided if search.answers.top == 1 else objective.everything
        self._most_draws = max(len(objective.lists[1]) / objective.size, 1)  # the mean degree
        self._moves = min(math.ceil(len(self._movable) / _VERTICES_A_MOVE), _MOST_MOVES)
        self._walk_work = min(_WALK_WORK_A_MOVE * self._moves, _MOST_WALK_WORK // runs)

    def all_of_it(self) -> Task[None]:
        objective = self._objective
        search = self._search
        self._attempt = search.begin_run(self._current)
        yield from search.grow(self._current, objective.everything, NO_PICKS, first_rank=self._number)
        self._worth = objective.worth(self._current)
        self._attempt.offer(self._current, self._worth)
        members = as_array(self._current)
        self._is_member = np.zeros(objective.size, np.int8)
        self._blockers = np.zeros(objective.size, np.int32)
        self._is_member[members] = 1
        shift_members(*objective.lists, self._blockers, members, 1)
        if self._is_member[self._movable].all():
            return
        yield from search.improve(self._round)

    def _round(self) -> Task[None]:
        if self._moves > 1:
            yield from in_step([self._move() for _ in range(self._moves)])
        else:
            yield from self._move()
        self._offer()
        if self._search.rounds == math.inf:
            self._walk()
            self._offer()

    def _offer(self) -> None:
        if self._worth <= min(self._search.answers.floor, self._attempt.worth):
            return
        if self._moves > 1 and not self._blockers.all():  # moves side by side can free a vertex between them
            self._exchange(NO_PICKS, dict.fromkeys(self._objective.complete(as_array(self._current))))
        self._attempt.offer(self._current, self._worth)

    def _move(self) -> Task[None]:
        """Force a vertex in, and let the guide solve what is around it."""
        objective = self._objective
        search = self._search
        # Most moves are cheap swaps, and some displace many members, to get out of a dead end.
        draws = round(self._most_draws ** search.random.random())
        vertex = least_blocked(self._movable, self._is_member, self._blockers, draws, search.draw_seed())
        size = search.part_size()
        seed = search.draw_seed()
        removed, free = open_around(*objective.lists, self._is_member, self._blockers, vertex, size, seed)
        need = dropped = objective.worth(removed.tolist())
        # A large graph has many places to go wrong at once, so it steps down less often.
        if need and search.random.random() < STEP_DOWN / self._moves**2:
            need -= need // len(removed)
        if search.answers.top > 1:  # an answer that is worse than this one may still be among the best few
            need = min(need, search.answers.floor + 1 - (self._worth - dropped))
        free.sort()
        added: Answer = {vertex: None}
        search.classical_picks += 1
        if (yield from search.grow(added, free, NO_PICKS, lambda: need, is_part=True)):
            self._exchange(removed, added)

    def _walk(self) -> None:
        objective = self._objective
        search = self._search
        mean_weight = self._worth / len(self._current)
        after = self._is_member.copy()
        hottest = mean_weight * search.random.uniform(*_WALK_TEMPERATURES)
        shortfall = search.answers.worth - self._worth
        graph = *objective.lists, objective.weights, self._movable
        gain, joined = walk(*graph, after, hottest, self._walk_work, shortfall, search.draw_seed())
        search.classical_picks += joined
        if search.before_walks is None:
            search.before_walks = {frozenset(answer) for _, answer in search.answers.ranked}
        is_near_the_best = shortfall - gain <= _WALK_SLACK * mean_weight
        if gain >= 0 or is_near_the_best:
            removed = np.flatnonzero(self._is_member > after).astype(np.int32)
            self._exchange(removed, dict.fromkeys(np.flatnonzero(after > self._is_member).tolist()))

    def _exchange(self, removed: np.ndarray, added: Answer) -> None:
        objective = self._objective
        if exchange(*objective.lists, self._is_member, self._blockers, removed, as_array(added)):
            for member in removed.tolist():
                del self._current[member]
            self._current.update(added)
            self._worth += objective.worth(added) - objective.worth(removed.tolist())
