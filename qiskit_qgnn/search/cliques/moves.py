"""The clique search's moves that need no guide, compiled."""

import numpy as np

from qiskit_qgnn.search.cliques.bounds import colour_bound, peel
from qiskit_qgnn.search.lists import gather, induce, is_listed, listed_by, listed_weights
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of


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
    """Apply the picks, and take each candidate that is adjacent to all the others.

    Returns those taken, the candidates left with their lists and weights, and the worth that was taken. That
    is -1 if a colouring shows that less than `need` can be added.
    """
    candidates = listed_by(offsets, neighbours, candidates, picked, len(picked), place)
    sub_offsets, sub_neighbours = induce(offsets, neighbours, candidates, place)
    taken, count, worth = empty(len(candidates), np.int32), 0, 0
    for index in range(len(candidates)):
        vertex = candidates[index]
        if sub_offsets[index + 1] - sub_offsets[index] == len(candidates) - 1:
            taken[count] = vertex
            count += 1
            worth += weights[vertex]
        else:
            candidates[index - count] = vertex
    if count:
        candidates = candidates[: len(candidates) - count]
        sub_offsets, sub_neighbours = induce(offsets, neighbours, candidates, place)
    own = gather(weights, candidates)
    if need > worth:
        order = peel(sub_offsets, sub_neighbours, seed)
        if worth + colour_bound(sub_offsets, sub_neighbours, own, order) < need:
            worth = -1
    return taken[:count], candidates, sub_offsets, sub_neighbours, own, worth


@kernel
def best_of_alike(offsets: Ints, weights: Ints, window: Ints, seed: int) -> int:
    """In a window with every edge or none, no guide can help: the heaviest, and of those the best connected."""
    best, best_key = 0, (-1, -1)
    for index in shuffled(len(window), seed):
        vertex = window[index]
        key = weights[vertex], offsets[vertex + 1] - offsets[vertex]
        if key[0] > best_key[0] or (key[0] == best_key[0] and key[1] > best_key[1]):
            best, best_key = vertex, key
    return best


@kernel
def complete_greedily(
    offsets: Ints, neighbours: Ints, weights: Ints, everything: Ints, picked: Ints, place: Ints
) -> Ints:
    """Add the candidate with the most weight for that of its rivals, until none is left."""
    candidates = listed_by(offsets, neighbours, everything, picked, len(picked), place)
    added, count = empty(len(candidates), np.int32), 0
    while len(candidates):
        sub_offsets, sub_neighbours = induce(offsets, neighbours, candidates, place)
        own = gather(weights, candidates)
        around, total, best, best_share = listed_weights(sub_offsets, sub_neighbours, own), 0, 0, 0.0
        for weight in own:
            total += weight
        first = count
        for index in range(len(own)):
            if around[index] + own[index] == total:  # it has no rival
                added[count] = candidates[index]
                count += 1
            elif own[index] / (total - around[index]) > best_share:
                best, best_share = index, own[index] / (total - around[index])
        if best_share:
            added[count] = candidates[best]
            count += 1
        candidates = listed_by(offsets, neighbours, candidates, added[first:count], count - first, place)
    return added[:count]


@kernel
def open_around(
    offsets: Ints, neighbours: Ints, members: Ints, vertex: int, size: int, seed: int, place: Ints
) -> tuple[Ints, Ints]:
    """Force a vertex in, and keep members adjacent to it until their common neighbours are at most `size`.

    Returns the members kept, and those common neighbours.
    """
    candidates = neighbours_of(offsets, neighbours, vertex)
    kept, count = empty(len(members), np.int32), 0
    for index in shuffled(len(members), seed):
        if len(candidates) <= size:
            break
        if is_listed(candidates, members[index]):
            kept[count] = members[index]
            candidates = listed_by(offsets, neighbours, candidates, kept[count : count + 1], 1, place)
            count += 1
    return kept[:count], candidates
