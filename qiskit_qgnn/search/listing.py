"""A compiled branch and bound that meets every maximal set above a floor, one at a time.

The search for the best set may skip a set when another is as good. A list of the best few may not.
"""

import numpy as np

from qiskit_qgnn.search.branching import (
    BEST,
    BEST_SIZE,
    DEPTH,
    FIRST,
    LEFT,
    UNEXPANDED,
    VERTEX,
    WORTH,
    BranchAndBound,
    colour,
    descend,
    lowest,
)
from qiskit_qgnn.simulator.simd import popcount
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty


@inlined
def _pivot(rivals: Ints, candidates: Ints, free: Ints) -> tuple[int, int]:
    """The free vertex with the fewest ways to be taken or blocked, and their number. -1 if none is free."""
    pivot = -1
    fewest = 64 * len(free) + 1
    for word in range(len(free)):
        bits = free[word]
        while bits:
            vertex = lowest(word, bits)
            bits &= bits - 1
            ways = candidates[word] >> (vertex & 63) & 1
            for at in range(len(free)):
                ways += popcount(rivals[vertex, at] & candidates[at])
            if ways < fewest:
                pivot = vertex
                fewest = ways
    return pivot, fewest


@inlined
def _branch_around(
    rivals: Ints, candidates: Ints, pivot: int, bound: int, branches: Ints, first: int
) -> None:
    """A maximal set holds the pivot or one of its rivals."""
    for word in range(len(candidates)):
        bits = rivals[pivot, word]
        if word == pivot >> 6:
            bits |= 1 << (pivot & 63)
        bits &= candidates[word]
        while bits:
            branches[first, 0] = lowest(word, bits)
            branches[first, 1] = bound
            bits &= bits - 1
            first += 1


@kernel
def _advance(
    rivals: Ints,
    weights: Ints,
    candidates: Ints,
    levels: Ints,
    branches: Ints,
    found: Ints,
    state: Ints,
    free: Ints,
    steps: int,
) -> int:
    """Go on until the next set, the end, or the last step. Returns the steps that are left.

    `free[depth]` has the vertices that suit all members so far: the candidates, and those of earlier branches.
    """
    work = empty((4, len(weights) + 1), np.int64)
    depth = state[DEPTH]
    state[BEST_SIZE] = -1
    while depth >= 0 and steps > 0 and state[BEST_SIZE] < 0:
        level = levels[depth]
        own = candidates[depth]
        enough = state[BEST] - level[WORTH]
        if level[LEFT] == UNEXPANDED:
            level[LEFT], bound, used = colour(rivals, weights, own, enough, branches, level[FIRST], work)
            steps -= 2 * used + 10
            pivot, ways = _pivot(rivals, own, free[depth])
            if pivot < 0 and enough < 0:
                state[BEST_SIZE] = depth
                for above in range(depth):
                    found[above] = levels[above, VERTEX]
            elif ways < level[LEFT]:
                _branch_around(rivals, own, pivot, bound, branches, level[FIRST])
                level[LEFT] = ways
        if descend(rivals, weights, candidates, levels, branches, depth, enough):
            vertex = level[VERTEX]
            for word in range(len(own)):
                free[depth + 1, word] = free[depth, word] & ~rivals[vertex, word]
            depth += 1
            free[depth, vertex >> 6] &= ~(1 << (vertex & 63))
        else:
            depth -= 1
    state[DEPTH] = depth
    return steps


class Listing(BranchAndBound):
    """After each `advance`, `found` is a new maximal set that is worth more than `worth`, or None."""

    def restart(self, worth: int, holding: int | None = None) -> None:
        super().restart(worth, holding)
        self._free = self._candidates.copy()

    def advance(self, steps: int) -> int:
        return steps - _advance(*self._arrays, self._free, steps)
