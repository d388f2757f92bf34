"""The moves among sparse conflicts that need no guide, and the bound there, compiled.

A vertex's neighbours here are its rivals.
"""

import numpy as np

from qiskit_qgnn.search.heap import make_queue, remove, reorder
from qiskit_qgnn.search.lists import gather, induce, listed_by, listed_weights
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros

_OPEN, _QUEUED, _TAKEN, _EXCLUDED = range(4)


@kernel
def crowding_keys(weights: Ints, around: Ints) -> Floats:
    """The weight of each vertex's rivals over its own. Greedy rules take the least first."""
    keys = empty(len(weights), np.float64)
    for vertex in range(len(weights)):
        keys[vertex] = around[vertex] / weights[vertex]
    return keys


@kernel
def cover_shares(offsets: Ints, neighbours: Ints, weights: Ints, seed: int) -> Ints:
    """Split the vertices into groups of mutual rivals, of which an answer holds at most the heaviest.

    Returns what each vertex adds to that bound.
    """
    count = len(weights)
    keys = crowding_keys(weights, listed_weights(offsets, neighbours, weights))
    queue, place = make_queue(keys, shuffled(count, seed))
    shares, met, left = zeros(count, np.int64), zeros(count, np.int32), count
    while left:
        first = queue[0]
        rivals, joined, size = neighbours_of(offsets, neighbours, first), first, 0
        for other in rivals:
            met[other] = 0
        while joined >= 0:
            left = remove(queue, place, keys, left, joined)
            shares[first] = max(shares[first], weights[joined])
            size += 1
            for other in neighbours_of(offsets, neighbours, joined):
                met[other] += 1
                if place[other] >= 0:
                    keys[other] -= weights[joined] / weights[other]
                    reorder(queue, place, keys, left, other)
            joined = -1
            for other in rivals:
                if place[other] >= 0 and met[other] == size and (joined < 0 or keys[other] < keys[joined]):
                    joined = other
    return shares


@kernel
def _settle(offsets: Ints, neighbours: Ints, weights: Ints, seed: int) -> Ints:
    """Take each vertex that weighs as much as its rivals together, since some best answer holds it."""
    count = len(weights)
    state, stack, top = zeros(count, np.int32), empty(count, np.int32), 0
    around = listed_weights(offsets, neighbours, weights)
    for vertex in shuffled(count, seed):
        if around[vertex] <= weights[vertex]:
            state[vertex], stack[top] = _QUEUED, vertex
            top += 1
    while top:
        top -= 1
        vertex = stack[top]
        if state[vertex] == _EXCLUDED:
            continue
        state[vertex] = _TAKEN
        for rival in neighbours_of(offsets, neighbours, vertex):
            if state[rival] != _EXCLUDED:
                state[rival] = _EXCLUDED
                for other in neighbours_of(offsets, neighbours, rival):
                    around[other] -= weights[rival]
                    if state[other] == _OPEN and around[other] <= weights[other]:
                        state[other], stack[top] = _QUEUED, other
                        top += 1
    return state


@kernel
def forced_moves(
    offsets: Ints,
    neighbours: Ints,
    weights: Ints,
    candidates: Ints,
    picked: Ints,
    need: int,
    seed: int,
    place: Ints,
) -> tuple[Ints, Ints, Ints, Ints, Ints, int]:
    """As the clique search's `forced_moves`."""
    candidates = listed_by(offsets, neighbours, candidates, picked, 0, place)
    sub_offsets, sub_neighbours = induce(offsets, neighbours, candidates, place)
    state = _settle(sub_offsets, sub_neighbours, gather(weights, candidates), seed)
    taken, count, left, worth = empty(len(candidates), np.int32), 0, 0, 0
    for index in range(len(state)):
        vertex = candidates[index]
        if state[index] == _TAKEN:
            taken[count] = vertex
            count += 1
            worth += weights[vertex]
        candidates[left] = vertex
        left += state[index] == _OPEN
    if count:
        candidates = candidates[:left]
        sub_offsets, sub_neighbours = induce(offsets, neighbours, candidates, place)
    own = gather(weights, candidates)
    if need > worth:
        bound = worth
        for share in cover_shares(sub_offsets, sub_neighbours, own, seed):
            bound += share
        if bound < need:
            worth = -1
    return taken[:count], candidates, sub_offsets, sub_neighbours, own, worth


@kernel
def complete_greedily(
    offsets: Ints, neighbours: Ints, weights: Ints, everything: Ints, picked: Ints, place: Ints
) -> Ints:
    """Add the candidate with the most weight for that of its rivals, until none is left."""
    candidates = listed_by(offsets, neighbours, everything, picked, 0, place)
    offsets, neighbours = induce(offsets, neighbours, candidates, place)
    own, left = gather(weights, candidates), len(candidates)
    around = listed_weights(offsets, neighbours, own)
    keys = crowding_keys(own, around)
    queue, position = make_queue(keys, shuffled(left, 1))
    added, count = empty(left, np.int32), 0
    while left:
        vertex = queue[0]
        added[count] = candidates[vertex]
        count += 1
        left = remove(queue, position, keys, left, vertex)
        for rival in neighbours_of(offsets, neighbours, vertex):
            if position[rival] < 0:
                continue
            left = remove(queue, position, keys, left, rival)
            for other in neighbours_of(offsets, neighbours, rival):
                if position[other] >= 0:
                    around[other] -= own[rival]
                    keys[other] = around[other] / own[other]
                    reorder(queue, position, keys, left, other)
    return added[:count]


@kernel
def first_compatible(offsets: Ints, neighbours: Ints, picks: Ints, most: int, place: Ints) -> Ints:
    """The places in `picks` of up to `most` distinct vertices, each of which suits those before it."""
    kept, count = empty(len(picks), np.int32), 0
    for index in range(len(picks)):
        vertex = picks[index]
        fits = count < most and place[vertex] < 0
        for other in neighbours_of(offsets, neighbours, vertex):
            fits &= place[other] < 0
        if fits:
            place[vertex], kept[count] = 0, index
            count += 1
    for vertex in picks:
        place[vertex] = -1
    return kept[:count]


@kernel
def most_rivals_first(offsets: Ints, neighbours: Ints) -> Ints:
    """The order of removing a vertex with the most rivals until none is left."""
    left = len(offsets) - 1
    keys, order = empty(left, np.float64), empty(left, np.int32)
    for vertex in range(left):
        keys[vertex] = offsets[vertex] - offsets[vertex + 1]
    queue, place = make_queue(keys, shuffled(left, 1))
    for turn in range(len(order)):
        vertex = order[turn] = queue[0]
        left = remove(queue, place, keys, left, vertex)
        for other in neighbours_of(offsets, neighbours, vertex):
            if place[other] >= 0:
                keys[other] += 1
                reorder(queue, place, keys, left, other)
    return order
