"""Belief propagation: each candidate's chance of being in a set that is drawn with a taste for weight.

A set without conflicts has a chance in proportion to exp(strength * its weight / a typical weight). Along each
conflict, a vertex tells its rival its chance of staying out if that rival were not there. A vertex's odds are its
own factor times all such chances. That is exact on a tree, and goes wrong where there are short loops.
"""

import math
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.search.objective import Subgraph
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros

# Chosen on generated graphs, sparse and dense, with and without weights. From about 6 the messages swing.
STRENGTH = 3.4
WEIGHT_PARTS = 2**30  # to turn a real weight into the whole number that kernels take
_FIRST_SWEEPS = 40
_LATER_SWEEPS = 15
_DAMPING = 0.5
_TOLERANCE = 0.02  # of a vertex's odds
_MOST_DRIFT = 1.25  # of the typical weight, before the messages start anew
_CACHED_ARCS = (
    2_500_000  # more messages miss the cache, so they get fewer sweeps, at about 0.2% of the answer
)
_BLOCK = 128  # the order is shuffled only within so many vertices, to stay in the cache
_LARGEST_EXPONENT = 200.0
_LEAST_ODDS = 1e-200


class Beliefs(NamedTuple):
    """The messages among some candidates, which are named by their places.

    Attributes:
        offsets: With `rivals`, the lists of their conflicts.
        factors: [vertex], its odds if it had no rival.
        messages: [place in `rivals`], what that rival tells the vertex whose list it is.
        unsent: [vertex], by what share its odds have changed since it last told its rivals.
        typical: The weight that the factors are scaled by.
    """

    candidates: Ints
    offsets: Ints
    rivals: Ints
    factors: Floats
    messages: Floats
    unsent: Floats
    odds: Floats
    typical: float

    @property
    def chances(self) -> Floats:
        return self.odds / (1 + self.odds)


@kernel
def _typical(weights: Ints) -> float:
    squares = 0.0
    for weight in weights:
        squares += float(weight) * float(weight)
    return math.sqrt(squares / len(weights))


@kernel
def _start(weights: Ints, typical: float, arcs: int) -> tuple[Floats, Floats, Floats]:
    factors = empty(len(weights), np.float64)
    unsent = empty(len(weights), np.float64)
    for vertex in range(len(weights)):
        factors[vertex] = math.exp(min(STRENGTH * weights[vertex] / typical, _LARGEST_EXPONENT))
        unsent[vertex] = math.inf
    messages = empty(arcs, np.float64)
    for arc in range(arcs):
        messages[arc] = 1.0
    return factors, messages, unsent


@kernel
def _carry_over(
    candidates: Ints,
    arcs: int,
    old_candidates: Ints,
    offsets: Ints,
    rivals: Ints,
    old_factors: Floats,
    old_messages: Floats,
    old_unsent: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Keep the messages among the candidates that are left. One that lost a rival has news for the others."""
    is_left = zeros(len(old_candidates), np.int8)
    count = 0
    for old in range(len(old_candidates)):
        if count < len(candidates) and old_candidates[old] == candidates[count]:
            is_left[old] = 1
            count += 1
    factors = empty(count, np.float64)
    unsent = empty(count, np.float64)
    messages = empty(arcs + 1, np.float64)
    vertex = end = 0
    for old in range(len(old_candidates)):
        if is_left[old]:
            lost = 0.0
            for arc in range(offsets[old], offsets[old + 1]):
                messages[end] = old_messages[arc]
                end += is_left[rivals[arc]]
                lost += (1 - is_left[rivals[arc]]) * (1 - old_messages[arc])
            factors[vertex] = old_factors[old]
            unsent[vertex] = old_unsent[old] + lost
            vertex += 1
    return factors, messages[:arcs], unsent


@inlined
def _odds(offsets: Ints, factors: Floats, messages: Floats, vertex: int) -> float:
    odds = factors[vertex]
    for arc in range(offsets[vertex], offsets[vertex + 1]):
        odds *= messages[arc]
    return max(odds, _LEAST_ODDS)


@kernel
def _propagate(
    offsets: Ints, rivals: Ints, factors: Floats, messages: Floats, unsent: Floats, sweeps: int, seed: int
) -> Floats:
    """[vertex]: its odds. In each sweep only the vertices with news speak, in an order that the seed gives."""
    count = len(factors)
    replies = empty(len(rivals), np.int32)  # each arc's place in the other end's list
    met = zeros(count, np.int32)
    for arc in range(len(rivals)):
        replies[arc] = offsets[rivals[arc]] + met[rivals[arc]]
        met[rivals[arc]] += 1
    order = shuffled(min(count, _BLOCK), seed)
    for _ in range(sweeps):
        is_quiet = True
        for first in range(0, count, _BLOCK):
            for step in order:
                vertex = first + step
                if vertex >= count or unsent[vertex] <= _TOLERANCE:
                    continue
                is_quiet = False
                own = _odds(offsets, factors, messages, vertex)
                held_back = 0.0
                for arc in range(offsets[vertex], offsets[vertex + 1]):
                    reply = replies[arc]
                    change = messages[arc] / (messages[arc] + own) - messages[reply]
                    new = messages[reply] + (1 - _DAMPING) * change
                    share = abs(change) / new
                    messages[reply] = new
                    unsent[rivals[arc]] += (1 - _DAMPING) * share
                    held_back = max(held_back, _DAMPING * share)
                unsent[vertex] = held_back
        if is_quiet:
            break
    odds = empty(count, np.float64)
    for vertex in range(count):
        odds[vertex] = _odds(offsets, factors, messages, vertex)
    return odds


def beliefs_among(
    candidates: Ints, conflicts: Subgraph, seed: int, earlier: Beliefs | None = None
) -> Beliefs:
    """With the `earlier` beliefs of more candidates, only the messages near those that have left are updated."""
    offsets, rivals, weights = conflicts
    typical = _typical(weights)
    # Once a few heavy vertices have gone, their scale would hide the differences among the rest.
    if earlier is None or not 1 / _MOST_DRIFT < typical / earlier.typical < _MOST_DRIFT:
        sweeps = _FIRST_SWEEPS
        state = _start(weights, typical, len(rivals))
    else:
        sweeps = _LATER_SWEEPS
        typical = earlier.typical
        state = _carry_over(candidates, len(rivals), *earlier[:-2])
    if len(rivals) > _CACHED_ARCS:
        sweeps //= 5
    odds = _propagate(offsets, rivals, *state, sweeps, seed)
    return Beliefs(candidates, offsets, rivals, *state, odds, typical)


@kernel
def odds_keys(odds: Floats) -> Floats:
    """For a queue with the likeliest vertex first."""
    keys = empty(len(odds), np.float64)
    for vertex in range(len(odds)):
        keys[vertex] = -odds[vertex]
    return keys
