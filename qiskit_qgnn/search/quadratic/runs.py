"""The runs of the quadratic search. Each makes one pass, then rounds that set parts of its answer anew.

Where the rounds have no end but the time limit, each is followed by a classical walk.
"""

import math

import numpy as np

from qiskit_qgnn.search.answers import Answer
from qiskit_qgnn.search.heap import make_queue, remove, reorder
from qiskit_qgnn.search.lockstep import Task, in_step
from qiskit_qgnn.search.objective import NO_PICKS, as_array
from qiskit_qgnn.search.quadratic.beliefs import coupling_norm
from qiskit_qgnn.search.quadratic.moves import Lists, flip
from qiskit_qgnn.search.quadratic.objective import QuadraticObjective, moves_of_spins
from qiskit_qgnn.search.quadratic.walk import ALLOWANCES, anneal, schedule
from qiskit_qgnn.search.recursion import Search
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of

_MOST_VARIABLES_FOR_MANY_RUNS = 400
_ROUND_HEAT = 0.15  # in coupling norms, as are the next two
_WALK_HEATS = 0.55, 1.3
_WALK_END = 0.15
_WORK_A_LOOK = 30_000_000  # spins and couplings of all the walks between two looks at the clock
_MOST_SWEEPS_A_SPIN = 20
_WINDOWS_A_ROUND = 1.0, 3.0  # the least and the most spins that it sets anew, in windows
_MOST_FORCED = 3  # spins that a round reverses, so that the guide cannot simply put all back


@kernel
def _loosen(lists: Lists, local: Ints, spins: Ints, first: int, size: int, seed: int) -> Ints:
    """Reverse one spin, and then each time the one near those that loses least by it. Returns them in that order."""
    keys = empty(len(spins), np.float64)
    for variable in range(len(spins)):
        keys[variable] = math.inf
    keys[first] = 0
    left = len(spins)
    queue, place = make_queue(keys, shuffled(left, seed))
    part = empty(size, np.int32)
    for index in range(size):
        variable = part[index] = queue[0]
        left = remove(queue, place, keys, left, variable)
        flip(lists, local, spins, variable)
        for other in neighbours_of(lists[0], lists[1], variable):
            if place[other] >= 0:
                keys[other] = spins[other] * local[other]
                reorder(queue, place, keys, left, other)
    return part


def all_runs(objective: QuadraticObjective, search: Search, count: int | None) -> Task[None]:
    runs = count or (1 if objective.size > _MOST_VARIABLES_FOR_MANY_RUNS else 8)
    first = 0
    if count is None and objective.size <= search.shape.width:  # one pass nearly always settles it
        yield from _Run(objective, search, 0, 1).one_pass()
        first = 1
    if not search.is_proved:
        tasks = [_Run(objective, search, number, runs).all_of_it() for number in range(first, first + runs)]
        yield from in_step(tasks, lambda: search.is_proved)


class _Run:
    """One run and its current answer."""

    def __init__(self, objective: QuadraticObjective, search: Search, number: int, runs: int) -> None:
        self._objective = objective
        self._search = search
        self._number = number
        self._current: Answer = {}
        self._norm = coupling_norm(objective.lists) if objective.size else 0.0
        self._sweeps_a_look = 1 + _WORK_A_LOOK // runs // (
            1 + 2 * objective.size + len(objective.lists[1]) // 6
        )
        self._sweeps = 100

    def one_pass(self) -> Task[None]:
        objective = self._objective
        self._attempt = self._search.begin_run(self._current)
        # Without a field, the runs already differ by their free first spin.
        rank = 0 if objective.is_symmetric else self._number
        yield from self._search.grow(self._current, objective.everything, NO_PICKS, first_rank=rank)
        self._spins = objective.spins_of(self._current)
        self._worth = objective.worth_of_spins(self._spins)
        self._offer()

    def all_of_it(self) -> Task[None]:
        yield from self.one_pass()
        if self._norm:
            yield from self._search.improve(self._round)

    def _offer(self) -> None:
        if self._worth <= min(self._search.answers.floor, self._attempt.worth):
            return
        answer = self._current
        if self._objective.is_symmetric and ~0 in answer:  # so that a cut and its mirror are one answer
            answer = {~move: choice for move, choice in answer.items()}
        self._attempt.offer(answer, self._worth)

    def _go_to(self, spins: Ints, worth: int, chosen: Answer) -> None:
        """`chosen` has the guide's moves among the new ones."""
        for move in moves_of_spins(spins)[spins != self._spins].tolist():
            del self._current[~move]
            self._current[move] = chosen.get(move)
        self._spins = spins
        self._worth = worth
        self._offer()

    def _round(self) -> Task[None]:
        yield from self._move()
        if self._search.rounds == math.inf:
            yield from self._walk()

    def _move(self) -> Task[None]:
        """Reverse a spin by force, and let the guide set those that are bound to it most loosely."""
        objective = self._objective
        search = self._search
        draw = search.random
        size = min(
            max(round(search.shape.narrowed().width * draw.uniform(*_WINDOWS_A_ROUND)), 2), objective.size
        )
        spins = self._spins.copy()
        local = objective.local_fields(spins)
        first = draw.randrange(objective.size)
        part = _loosen(objective.lists, local, spins, first, size, search.draw_seed())
        forced = draw.randint(1, min(_MOST_FORCED, size))
        free = np.sort(part[forced:])
        spins[free] = 0
        candidates = np.column_stack([free, objective.local_fields(spins)[free]])
        search.classical_picks += forced
        chosen: Answer = {}
        yield from search.grow(chosen, candidates, NO_PICKS, is_part=True)
        spins += objective.spins_of(as_array(chosen))
        worth = objective.worth_of_spins(spins)
        is_listed = worth > search.answers.floor and search.answers.top > 1
        if is_listed or worth >= self._worth - _ROUND_HEAT * self._norm * draw.expovariate(1):
            self._go_to(spins, worth, chosen)

    def _walk(self) -> Task[None]:
        """Each is twice as long as the last, up to a length that grows with the problem."""
        objective = self._objective
        search = self._search
        if search.before_walks is None:
            search.before_walks = {frozenset(answer) for _, answer in search.answers.ranked}
        spins = self._spins.copy()
        worth = self._worth
        local = objective.local_fields(spins)
        hottest = self._norm * search.random.uniform(*_WALK_HEATS)
        temperatures = schedule(hottest, _WALK_END * self._norm, self._sweeps)
        self._sweeps = min(2 * self._sweeps, _MOST_SWEEPS_A_SPIN * objective.size)
        for start in range(0, len(temperatures), self._sweeps_a_look):
            if start:
                yield []  # the clock and the other searches get their turn
            own = temperatures[start : start + self._sweeps_a_look]
            gain, count = anneal(objective.lists, local, spins, own, ALLOWANCES, search.draw_seed())
            worth += gain
            search.classical_picks += count
        if worth >= self._worth:
            self._go_to(spins, worth, {})
