"""A compiled search for the swaps that bring each coupled pair of one layer together.

The layer's gates commute, so a pair's RZZ may run whenever the two meet. A swap costs three two-qubit gates,
or one more than the RZZ if it takes that with it. `where[vertex]` is a place in a region of the device.
"""

import math

import numpy as np

from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros
from qiskit_qgnn.support.seeds import next_seed

_DONE, _PENDING, _FUSED = 1, 2, 3  # a pair's state; 0 if it is not coupled
_next_seed = inlined(next_seed)


@inlined
def _draw(state: Ints, limit: int) -> int:
    state[0] = _next_seed(state[0])
    return state[0] % limit


@inlined
def _pull(
    offsets: Ints, partners: Ints, pairs: Ints, where: Ints, far: Floats, vertex: int, to: int
) -> float:
    """How much nearer to its pending partners a vertex would be at another place."""
    gain = 0.0
    for other in neighbours_of(offsets, partners, vertex):
        if pairs[vertex, other] == _PENDING and where[other] != to:
            gain += far[where[vertex], where[other]] - far[to, where[other]]
    return gain


@inlined
def _meet(
    offsets: Ints, partners: Ints, pairs: Ints, where: Ints, far: Floats, busy: Floats, vertex: int
) -> int:
    met = 0
    for other in neighbours_of(offsets, partners, vertex):
        if pairs[vertex, other] == _PENDING and far[where[vertex], where[other]] == 1:
            pairs[vertex, other] = pairs[other, vertex] = _DONE
            busy[vertex] = busy[other] = max(busy[vertex], busy[other]) + 2
            met += 1
    return met


@kernel
def _route(
    offsets: Ints,
    partners: Ints,
    couplers: Ints,
    far: Floats,
    where: Ints,
    pairs: Ints,
    swaps: Ints,
    limit: float,
) -> tuple[float, int]:
    """Swap greedily from `where`, which ends as the last places. Returns the cost and the number of swaps."""
    n = len(where)
    held, busy = empty(n, np.int64), zeros(n, np.float64)
    for vertex in range(n):
        held[where[vertex]] = vertex
        for other in neighbours_of(offsets, partners, vertex):
            pairs[vertex, other] = _PENDING
    left, gates, count, walker, goal = len(partners) // 2, 0, 0, 0, 0
    for vertex in range(n):
        left -= _meet(offsets, partners, pairs, where, far, busy, vertex)
    while left:
        if gates > limit or count == len(swaps):
            return math.inf, 0
        is_walking, best, best_value = pairs[walker, goal] == _PENDING, -1, -math.inf
        for at in range(len(couplers)):
            a, b = couplers[at, 0], couplers[at, 1]
            first, second = held[a], held[b]
            if is_walking:
                to = a + b - where[walker]
                if walker not in (first, second) or far[to, where[goal]] >= far[where[walker], where[goal]]:
                    continue
            gain = _pull(offsets, partners, pairs, where, far, first, b)
            gain += _pull(offsets, partners, pairs, where, far, second, a)
            if is_walking or gain > 1e-9:
                value = gain * (2.0 if pairs[first, second] == _DONE else 1.0) - 0.02 * max(
                    busy[first], busy[second]
                )
                if value > best_value:
                    best, best_value = at, value
        if best < 0:  # no swap helps on balance, so the nearest pair walks together
            nearest = math.inf
            for vertex in range(n):
                for other in neighbours_of(offsets, partners, vertex):
                    if pairs[vertex, other] == _PENDING and far[where[vertex], where[other]] < nearest:
                        walker, goal, nearest = vertex, other, far[where[vertex], where[other]]
            continue
        a, b = couplers[best, 0], couplers[best, 1]
        first, second, cost = held[a], held[b], 3
        if pairs[first, second] == _DONE:
            pairs[first, second] = pairs[second, first] = _FUSED
            cost = 1
        held[a], held[b], where[first], where[second] = second, first, b, a
        busy[first] = busy[second] = max(busy[first], busy[second]) + cost
        swaps[count] = best
        count += 1
        gates += cost
        left -= _meet(offsets, partners, pairs, where, far, busy, first)
        left -= _meet(offsets, partners, pairs, where, far, busy, second)
    depth = 0.0
    for time in busy:
        depth = max(depth, time)
    return gates + depth * n / 32, count  # every qubit decays for the whole depth


@kernel
def _gather(offsets: Ints, partners: Ints, far: Floats, where: Ints, state: Ints) -> None:
    """Anneal the start so that coupled vertices are near each other."""
    n = len(where)
    moves = 25 * n * n
    for move in range(moves):
        first, second, gain = _draw(state, n), _draw(state, n), 0.0
        for vertex, other in ((first, second), (second, first)):
            for partner in neighbours_of(offsets, partners, vertex):
                if partner != other:
                    gain += far[where[vertex], where[partner]] - far[where[other], where[partner]]
        if gain > 0.7 * (1 - move / moves) * math.log((1 + _draw(state, 1000)) / 1000):
            where[first], where[second] = where[second], where[first]


@kernel
def find_swaps(offsets: Ints, partners: Ints, couplers: Ints, far: Floats, trials: int) -> tuple[Ints, Ints]:
    """Where each vertex starts, and the couplers to swap in turn.

    `far[place, place]` grows with the distance, ever more slowly, and is 1 for neighbours.
    """
    n, state = len(far), np.ones(1, np.int64)
    start, pairs = np.arange(n), zeros((n, n), np.int8)
    swaps = empty(n * (len(partners) + 1), np.int64)
    _gather(offsets, partners, far, start, state)
    end = start.copy()
    cost, count = _route(offsets, partners, couplers, far, end, pairs, swaps, math.inf)
    best_cost, best_start, best_swaps = cost, start, swaps[:count].copy()
    for trial in range(trials if count else 0):
        # A layer can run backwards, so the places at its end are a start that is as good.
        tried = end.copy() if trial % 8 == 0 else start.copy()
        if trial % 8:
            vertex = _draw(state, n)
            other = _draw(state, n)
            for _ in range(n // 8):
                rival = _draw(state, n)
                if rival != vertex and far[tried[vertex], tried[rival]] < far[tried[vertex], tried[other]]:
                    other = rival
            tried[vertex], tried[other] = tried[other], tried[vertex]
        where, allowed = tried.copy(), cost + 0.03 * cost * (1 - trial / trials) * _draw(state, 100) / 50
        new_cost, count = _route(offsets, partners, couplers, far, where, pairs, swaps, allowed)
        if new_cost <= allowed:
            cost, start, end = new_cost, tried, where
            if cost < best_cost:
                best_cost, best_start, best_swaps = cost, start, swaps[:count].copy()
    return best_start, best_swaps
