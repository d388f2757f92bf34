"""The exact check of a small quadratic problem.

The couplings among the last k variables are solved alone, for k = 1, 2 and so on. Each such optimum then bounds what
a branch of the next can still gain among its open variables. The last search has the fields too.
"""

from collections.abc import Generator, Iterator

import numpy as np

from qiskit_qgnn.search.exact_check import SETUP_STEPS, SLICE_STEPS, ExactCheck
from qiskit_qgnn.search.objective import NO_PICKS, as_array
from qiskit_qgnn.search.quadratic.objective import QuadraticObjective, moves_of_spins
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import kernel

MAX_VARIABLES = 80  # that forced moves leave open. More are seldom proved in the time that there is
_STEPS_A_BRANCH = 12  # beside one for each open variable


@kernel
def _advance(
    couplings: Ints,
    tails: Ints,
    first: int,
    fields: Ints,
    path: Ints,
    best: Ints,
    state: Ints,
    most_steps: int,
) -> int:
    """Search depth first from the variable `first`, for about so many steps. Returns those that it took.

    fields[depth] are those after `depth` spins. path[depth] holds the worth so far, the branches tried and the
    spin. `state` is the depth, which is below `first` at the end, and the worth of the spins in `best`.
    """
    size = len(couplings)
    depth = state[0]
    steps = 0
    while depth >= first and steps < most_steps:
        if depth == size:
            state[1] = path[depth, 0]
            for variable in range(first, size):
                best[variable] = path[variable, 2]
        if depth == size or path[depth, 1] == 2:
            depth -= 1
            continue
        spin = 1 if (fields[depth, depth] > 0) == (path[depth, 1] == 0) else -1
        path[depth, 1] += 1
        path[depth, 2] = spin
        worth = path[depth, 0] + spin * fields[depth, depth]
        bound = worth + tails[depth + 1]
        for other in range(depth + 1, size):
            fields[depth + 1, other] = fields[depth, other] + spin * couplings[depth, other]
            bound += abs(fields[depth + 1, other])
        steps += _STEPS_A_BRANCH + (size - depth) // 2
        if bound > state[1]:
            depth += 1
            path[depth, 0], path[depth, 1] = worth, 0
    state[0] = depth
    return steps


def _tied_first(matrix: Ints) -> list[int]:
    """An order in which each variable is tied as strongly as can be to those before it."""
    sizes = abs(matrix).astype(float)
    ties = sizes.sum(axis=1) * 1e-6
    order = []
    for _ in sizes:
        order.append(int(ties.argmax()))
        ties += sizes[order[-1]]
        ties[order[-1]] = -np.inf
    return order


class QuadraticCheck(ExactCheck):
    _objective: QuadraticObjective

    def _prove(self) -> Iterator[int]:
        objective = self._objective
        forced, _, candidates, (offsets, partners, couplings) = objective.fix(
            objective.everything, NO_PICKS, 0, 1
        )
        size = len(candidates)
        if size > MAX_VARIABLES:
            return
        matrix = np.zeros((size, size), np.int64)
        matrix[np.repeat(np.arange(size), np.diff(offsets)), partners] = couplings
        order = _tied_first(matrix)
        matrix = np.ascontiguousarray(matrix[np.ix_(order, order)])
        tails = np.zeros(size + 1, np.int64)
        best = np.ones(size, np.int64)
        for first in range(size - 1, -1, -1):
            own = np.zeros(size, np.int64) if first else candidates[order, 1]
            tails[first] = yield from self._solve(matrix, tails, first, own, best)
        spins = objective.spins_of(as_array(forced))
        spins[candidates[order, 0]] = best
        if objective.is_symmetric:
            spins *= spins[:1]
        worth = objective.worth_of_spins(spins)
        self.offer(moves_of_spins(spins).tolist(), worth)
        self.tighten_bound(worth)

    def _solve(
        self, matrix: Ints, tails: Ints, first: int, own: Ints, best: Ints
    ) -> Generator[int, None, int]:
        """The optimum from the variable `first` on. It starts from the spins in `best`, which end as its own."""
        size = len(matrix)
        fields = np.zeros((size + 1, size), np.int64)
        fields[first] = own
        path = np.zeros((size + 1, 3), np.int64)
        path[first, 1] = 0 if own.any() else 1  # without a field, one side of the first spin is enough
        best[first] = 1 if matrix[first, first:] @ best[first:] + own[first] > 0 else -1
        spins = best[first:]
        state = np.array([first, spins @ np.triu(matrix[first:, first:]) @ spins + own[first:] @ spins])
        while state[0] >= first:
            yield _advance(matrix, tails, first, fields, path, best, state, SLICE_STEPS) + SETUP_STEPS
        return int(state[1])

    def _list(self) -> Iterator[int]:
        """It proves only the best answer."""
        return iter(())
