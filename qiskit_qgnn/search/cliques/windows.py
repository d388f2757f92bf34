"""Cut the candidates down to their densest part, and say what the rest of the graph knows about it."""

import math

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.features import (
    NUM_FEATURES,
    NUM_WITH_BELIEFS,
    OUTSIDE_SHARE,
    POOL_BELIEF,
    POOL_STRENGTH,
)
from qiskit_qgnn.graphs.problems import complement
from qiskit_qgnn.search.beliefs import Beliefs, beliefs_among
from qiskit_qgnn.search.cliques.moves import best_of_alike
from qiskit_qgnn.search.heap import make_queue, remove, reorder
from qiskit_qgnn.search.likeliest import likeliest
from qiskit_qgnn.search.lists import MAX_WIDTH, bit_rows, induce, listed_weights
from qiskit_qgnn.search.objective import NO_PICKS, SetObjective, Subgraph
from qiskit_qgnn.search.questions import Question, Shape
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.search.window_features import centre, write_belief, write_weights
from qiskit_qgnn.simulator.simd import popcount
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros

_OUTSIDE_SUPPORT = OUTSIDE_SHARE + 1
_MANY_ARCS = 100_000  # each step reads every edge again, so from here a complete window is taken whole
_COMMON_SHARE = 0.5  # a clique holds only a part of the common neighbours, so they count for less


@kernel
def choose_pool(offsets: Ints, neighbours: Ints, weights: Ints, seed: int) -> Ints:
    """The 63 vertices that are left by dropping the one with the lightest neighbourhood, in increasing order."""
    size = len(weights)
    around = listed_weights(offsets, neighbours, weights)
    keys = empty(size, np.float64)
    own_share = 1 + len(neighbours) / size / 8
    for vertex in range(size):
        keys[vertex] = around[vertex] + own_share * weights[vertex]
    queue, place = make_queue(keys, shuffled(size, seed))
    while size > MAX_WIDTH:
        weakest = queue[0]
        size = remove(queue, place, keys, size, weakest)
        for other in neighbours_of(offsets, neighbours, weakest):
            if place[other] >= 0:
                keys[other] -= weights[weakest]
                reorder(queue, place, keys, size, other)
    count = 0
    for vertex in range(len(weights)):
        queue[count] = vertex
        count += place[vertex] >= 0
    return queue[:count]


@inlined
def _count_common(values: Floats, joined: Floats, vertex: int, weight: float) -> None:
    """Add a vertex's weight to the value of each pair of its neighbours."""
    for other in range(len(joined)):
        if joined[vertex, other]:
            for third in range(len(joined)):
                values[other, third] += weight * joined[vertex, third]


@inlined
def _eighth_power(value: float) -> float:
    square = value * value
    return (square * square) * (square * square)


@inlined
def _strengths(out: Floats, around: Floats, values: Floats, joined: Floats, own: Floats, alive: int) -> None:
    """The weighted mean of its edges' values to the 8th power, which favours a few heavy cliques over many light."""
    for vertex in range(len(own)):
        out[vertex] = own[vertex] * _eighth_power(own[vertex]) + 1e-200
        around[vertex] = own[vertex]
    for other in range(len(own)):
        if alive >> other & 1:
            weight = own[other]
            for vertex in range(len(own)):
                out[vertex] += joined[other, vertex] * weight * _eighth_power(values[other, vertex])
                around[vertex] += joined[other, vertex] * weight
    for vertex in range(len(own)):
        out[vertex] /= around[vertex]


@kernel
def _densest(pool: Ints, rows: Ints, weights: Ints, width: int, seed: int) -> tuple[Ints, Floats]:
    """`width` of the pool's vertices in increasing order, and [vertex, 2], their strengths in the pool and in its core.

    An edge's value is the weight of its ends and of their common neighbours, and the weakest vertex goes first.
    """
    size = len(pool)
    largest = 1.0
    own = empty(size, np.float64)
    joined = empty((size, size), np.float64)
    values = empty((size, size), np.float64)
    for vertex in pool:
        largest = max(largest, weights[vertex])
    for vertex in range(size):
        own[vertex] = weights[pool[vertex]] / largest
        for other in range(size):
            joined[vertex, other] = rows[vertex] >> other & 1
            values[vertex, other] = own[vertex] + weights[pool[other]] / largest
    for vertex in range(size):
        _count_common(values, joined, vertex, _COMMON_SHARE * own[vertex])

    strengths = empty((4, size), np.float64)
    alive = (1 << size) - 1
    ties = shuffled(size, seed)
    for left in range(size, width - 1, -1):
        now = strengths[2]
        _strengths(now, strengths[3], values, joined, own, alive)
        weakest = -1
        for vertex in ties:
            if left == size:
                strengths[0, vertex] = now[vertex]
            if left == min(2 * width, size):
                strengths[1, vertex] = now[vertex]
            if alive >> vertex & 1 and (weakest < 0 or now[vertex] < now[weakest]):
                weakest = vertex
        if left > width:
            alive ^= 1 << weakest
            _count_common(values, joined, weakest, -_COMMON_SHARE * own[weakest])
    window = empty(width, np.int32)
    kept = empty((width, 2), np.float64)
    count = 0
    for vertex in range(size):
        if alive >> vertex & 1:
            window[count] = pool[vertex]
            kept[count, 0] = strengths[0, vertex]
            kept[count, 1] = strengths[1, vertex]
            count += 1
    return window, kept


@inlined
def _write_context(
    offsets: Ints,
    neighbours: Ints,
    weights: Ints,
    window: Ints,
    rows: Ints,
    strengths: Floats,
    unit: float,
    out: Floats,
) -> None:
    """Write the features of a window that `_densest` chose. `unit` is its largest weight."""
    for index in range(len(window)):
        vertex = window[index]
        outside = 0
        for other in neighbours_of(offsets, neighbours, vertex):
            outside += weights[other]
        for other in range(len(window)):
            outside -= (rows[index] >> other & 1) * weights[window[other]]
        out[index, OUTSIDE_SHARE] = math.log(len(weights) / len(window)) / 2
        out[index, _OUTSIDE_SUPPORT] = math.sqrt(outside / unit)
        out[index, POOL_STRENGTH] = math.log(strengths[index, 0]) / 2
        out[index, POOL_STRENGTH + 1] = math.log(strengths[index, 1]) / 2
    for column in range(_OUTSIDE_SUPPORT, POOL_STRENGTH + 2):
        centre(out, column)
        for index in range(len(window)):  # a hub's far larger value would wrap its field round
            out[index, column] = min(max(out[index, column], -2.0), 2.0)


@kernel
def whole_window(
    offsets: Ints, neighbours: Ints, weights: Ints, window: Ints, place: Ints
) -> tuple[Ints, Floats]:
    """The rows and the features of a window that has nothing outside it."""
    rows = bit_rows(offsets, neighbours, window, place)
    features = zeros((len(window), NUM_FEATURES), np.float64)
    write_weights(weights, window, rows, features)
    return rows, features


@kernel
def cut_window(
    offsets: Ints, neighbours: Ints, weights: Ints, pool: Ints, width: int, seed: int, place: Ints
) -> tuple[Ints, Ints, Floats, int]:
    """The densest part of the pool, with its rows, its features, and twice its number of edges."""
    window, strengths = _densest(pool, bit_rows(offsets, neighbours, pool, place), weights, width, seed)
    rows = bit_rows(offsets, neighbours, window, place)
    features = zeros((width, NUM_FEATURES), np.float64)
    unit = write_weights(weights, window, rows, features)
    _write_context(offsets, neighbours, weights, window, rows, strengths, unit, features)
    arcs = 0
    for index in range(width):
        arcs += popcount(rows[index])
    return window, rows, features, arcs


def _pool(objective: SetObjective, among: Subgraph, seed: int) -> Ints:
    size = len(among[2])
    return choose_pool(*among, seed) if size > MAX_WIDTH else objective.everything[:size]


def _pool_beliefs(
    objective: SetObjective, candidates: Ints, among: Subgraph, pool: Ints, seed: int
) -> Beliefs:
    """Most pairs conflict here, so beliefs run on the densest candidates alone."""
    offsets, neighbours, weights = among
    conflicts = complement(*induce(offsets, neighbours, pool, objective.scratch))
    return beliefs_among(candidates[pool], (*conflicts, weights[pool]), seed)


@kernel
def _with_beliefs(features: Floats, odds: Floats) -> Floats:
    out = zeros((len(features), NUM_WITH_BELIEFS), np.float64)
    for index in range(len(features)):
        for column in range(NUM_FEATURES):
            out[index, column] = features[index, column]
        write_belief(out, index, POOL_BELIEF, odds[index])
    return out


def cut(
    objective: SetObjective,
    candidates: Ints,
    among: Subgraph,
    shape: Shape,
    seed: int,
    _: None,
    *,
    with_beliefs: bool = False,
) -> tuple[Ints, Question | None]:
    """One window, unless all of its vertices are alike."""
    offsets, neighbours, weights = among
    is_whole = len(candidates) <= shape.width
    pool = _pool(objective, among, seed)
    has_features = shape.has_features and not (is_whole and objective.is_even)  # else each would be 0
    if is_whole:
        members = pool
        arcs = len(neighbours)
    else:
        members, rows, features, arcs = cut_window(*among, pool, shape.width, seed, objective.scratch)
    if 0 < arcs < len(members) * (len(members) - 1):
        if is_whole and not has_features:
            rows = bit_rows(offsets, neighbours, members, objective.scratch)
        elif is_whole:
            rows, features = whole_window(*among, members, objective.scratch)
        elif with_beliefs:
            odds = _pool_beliefs(objective, candidates, among, pool, 1).odds
            features = _with_beliefs(features, odds[pool.searchsorted(members)])
        window = Window.unchecked(rows, features if has_features else None)
        return NO_PICKS, Question(candidates, [candidates[members]], [window], closed=int(is_whole))
    if arcs and len(neighbours) > _MANY_ARCS:
        return candidates[members], None
    best = best_of_alike(offsets, weights, members, seed)
    return candidates[best : best + 1], None


def cut_likeliest(
    objective: SetObjective, candidates: Ints, among: Subgraph, shape: Shape, seed: int, _: None
) -> tuple[Ints, Question]:
    beliefs = _pool_beliefs(objective, candidates, among, _pool(objective, among, seed), seed)
    return NO_PICKS, Question(candidates, *likeliest(beliefs, shape.width, 1, objective.scratch))
