"""A compiled branch and bound for the heaviest clique, which can pause after any number of steps.

The search never asks it for a pick. The exact check runs it, and training takes its labels from it.
"""

import numpy as np

from qiskit_qgnn.simulator.simd import popcount
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of

MAX_VERTICES = 2048  # the lists of branches take up to 8 n^2 bytes

DEPTH, BEST, BEST_SIZE = range(3)  # the entries of `state`
FIRST, LEFT, WORTH, VERTEX = range(4)  # the columns of `levels`
UNEXPANDED = -1


@kernel
def _bit_rows(offsets: Ints, neighbours: Ints, vertices: Ints, rank: Ints, are_rivals: bool) -> Ints:
    """rivals[vertex, word] among `vertices`, which `rank` numbers. It is -1 for the others."""
    rivals = empty((len(vertices), (len(vertices) + 63) // 64), np.int64)
    for own in range(len(vertices)):
        row = rivals[own]
        for word in range(len(row)):
            row[word] = 0 if are_rivals else -1
        row[own >> 6] &= ~(1 << (own & 63))
        for other in neighbours_of(offsets, neighbours, vertices[own]):
            if rank[other] >= 0:
                row[rank[other] >> 6] ^= 1 << (rank[other] & 63)
    return rivals


@inlined
def lowest(word: int, bits: int) -> int:
    return 64 * word + popcount((bits & -bits) - 1)


@inlined
def _dominant(rivals: Ints, weights: Ints, candidates: Ints) -> int:
    """A candidate with no rival, or with one that is no heavier, which some best answer holds. Or -1."""
    for word in range(len(candidates)):
        bits = candidates[word]
        while bits:
            vertex, count, rival = lowest(word, bits), 0, 0
            bits = bits & (bits - 1)
            for at in range(len(candidates)):
                met = rivals[vertex, at] & candidates[at]
                if met:
                    count += popcount(met)
                    rival = lowest(at, met)
                    if count > 1:
                        break
            if count == 0 or (count == 1 and weights[rival] <= weights[vertex]):
                return vertex
    return -1


@inlined
def colour(
    rivals: Ints, weights: Ints, candidates: Ints, enough: int, branches: Ints, first: int, work: Ints
) -> tuple[int, int, int]:
    """Cover the candidates' weights by sets of mutual rivals, and list those that take the bound past `enough`.

    A branch is a vertex, and the bound on it with those before it. Returns their number, the bound and the steps.
    """
    words, count, bound, steps = len(candidates), 0, 0, 0
    left, open_, uncovered, members = work[0], work[1], work[2], work[3]
    remaining = 0
    for word in range(words):
        left[word] = bits = candidates[word]
        while bits:
            uncovered[lowest(word, bits)] = weights[lowest(word, bits)]
            bits &= bits - 1
            remaining += 1
    while remaining:
        size = least = 0
        for word in range(words):
            open_[word] = left[word]
        for word in range(words):
            while open_[word]:
                vertex = lowest(word, open_[word])
                for at in range(word, words):
                    open_[at] &= rivals[vertex, at]
                members[size] = vertex
                least = min(least, uncovered[vertex]) if size else uncovered[vertex]
                size += 1
        bound += least
        steps += (size + 1) * (words + 4)
        for index in range(size):
            vertex = members[index]
            uncovered[vertex] -= least
            if uncovered[vertex] == 0:
                left[vertex >> 6] ^= 1 << (vertex & 63)
                remaining -= 1
                if bound > enough:
                    branches[first + count, 0], branches[first + count, 1] = vertex, bound
                    count += 1
    return count, bound, steps


@inlined
def descend(
    rivals: Ints, weights: Ints, candidates: Ints, levels: Ints, branches: Ints, depth: int, enough: int
) -> bool:
    """Set up the level below for this one's next branch. False if none is left that can add more than `enough`."""
    level = levels[depth]
    own = candidates[depth]
    last = level[FIRST] + level[LEFT] - 1
    if level[LEFT] == 0 or branches[last, 1] <= enough:
        return False
    level[LEFT] -= 1
    vertex = level[VERTEX] = branches[last, 0]
    own[vertex >> 6] &= ~(1 << (vertex & 63))
    for word in range(len(own)):
        candidates[depth + 1, word] = own[word] & ~rivals[vertex, word]
    levels[depth + 1, FIRST] = last + 1
    levels[depth + 1, LEFT] = UNEXPANDED
    levels[depth + 1, WORTH] = level[WORTH] + weights[vertex]
    return True


@kernel
def _advance(
    rivals: Ints,
    weights: Ints,
    candidates: Ints,
    levels: Ints,
    branches: Ints,
    best: Ints,
    state: Ints,
    steps: int,
) -> int:
    """Go on, depth first, until the search ends at depth -1 or the steps run out. Returns those left."""
    work, depth = empty((4, len(weights) + 1), np.int64), state[DEPTH]
    while depth >= 0 and steps > 0:
        level, own = levels[depth], candidates[depth]
        first, enough = level[FIRST], state[BEST] - level[WORTH]
        if level[LEFT] == UNEXPANDED:
            if enough < 0:
                state[BEST], state[BEST_SIZE], enough = level[WORTH], depth, 0
                for above in range(depth):
                    best[above] = levels[above, VERTEX]
            level[LEFT], bound, used = colour(rivals, weights, own, enough, branches, first, work)
            steps -= used + 10
            vertex = _dominant(rivals, weights, own) if level[LEFT] else -1
            if vertex >= 0:
                branches[first, 0], branches[first, 1], level[LEFT] = vertex, bound, 1
        depth += 1 if descend(rivals, weights, candidates, levels, branches, depth, enough) else -1
    state[DEPTH] = depth
    return steps


class BranchAndBound:
    """Looks for a set of compatible vertices that is worth more than `worth`, which its user may raise.

    `order` has the vertices to search among, from the least promising. The lists hold the compatible pairs,
    or the rivals.
    """

    def __init__(
        self, offsets: Ints, neighbours: Ints, weights: Ints, order: Ints, *, are_rivals: bool
    ) -> None:
        count = len(order)
        self._vertices, self._rank = order[::-1].copy(), np.full(len(weights), -1)
        self._rank[self._vertices] = np.arange(count)
        self._rivals = _bit_rows(offsets, neighbours, self._vertices, self._rank, are_rivals)
        self._weights = weights[self._vertices]
        self._candidates = np.empty((count + 1, self._rivals.shape[1]), np.int64)
        self._levels = np.empty((count + 1, 4), np.int64)
        self._branches = np.empty((count * (count + 3) // 2 + 1, 2), np.int64)
        self._best = np.empty(count, np.int64)
        self.restart(0)

    def restart(self, worth: int, holding: int | None = None) -> None:
        """Begin again, among the sets that hold a given vertex."""
        everything = self._candidates[0]
        everything[:] = -1
        if spare := len(self._weights) % 64:
            everything[-1] = (1 << spare) - 1
        self._levels[0] = 0, UNEXPANDED, 0, 0
        self._held = [] if holding is None else [holding]
        if holding is not None:
            vertex = self._rank[holding]
            everything &= ~self._rivals[vertex]
            everything[vertex >> 6] &= ~(np.int64(1) << (vertex & 63))
            self._levels[0, WORTH] = self._weights[vertex]
        self._state = np.array([0, worth, -1])

    def advance(self, steps: int) -> int:
        """Returns the steps that were used."""
        return steps - _advance(*self._arrays, steps)

    @property
    def _arrays(self) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints, Ints]:
        return (
            self._rivals,
            self._weights,
            self._candidates,
            self._levels,
            self._branches,
            self._best,
            self._state,
        )

    @property
    def is_finished(self) -> bool:
        return self._state.item(DEPTH) < 0

    @property
    def worth(self) -> int:
        return self._state.item(BEST)

    def raise_worth(self, worth: int) -> None:
        """Look only for sets that beat one which was found elsewhere."""
        if worth > self.worth:
            self._state[[BEST, BEST_SIZE]] = worth, -1

    @property
    def found(self) -> list[int] | None:
        """The set that has `worth`, if this search found it."""
        size = self._state.item(BEST_SIZE)
        return None if size < 0 else self._held + self._vertices[self._best[:size]].tolist()

    @property
    def bound(self) -> int:
        """What no set exceeds: the bound of the first branch that is still open."""
        _, left, worth, _ = self._levels[0].tolist()
        if self.is_finished or left == UNEXPANDED:
            return self.worth if self.is_finished else int(self._weights.sum())
        if self._state.item(DEPTH) == 0:
            return max(self.worth, worth + self._branches.item(left - 1, 1)) if left else self.worth
        return max(self.worth, worth + self._branches.item(left, 1))
