"""Compiled steps on neighbour lists that both searches use.

`neighbours_of(offsets, neighbours, v)` lists v's neighbours in increasing order. `place` is scratch, all -1
before and after.
"""

import numpy as np

from qiskit_qgnn.graphs.window import WORD_VERTICES
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of

MAX_WIDTH = WORD_VERTICES  # the search's kernels cut windows as bit rows
HUB = 32  # neighbours for each candidate, from which a search of the list beats reading it


@inlined
def is_listed(own: Ints, vertex: int) -> bool:
    low = 0
    high = len(own)
    while low < high:
        middle = (low + high) // 2
        if own[middle] < vertex:
            low = middle + 1
        else:
            high = middle
    return low < len(own) and own[low] == vertex


@kernel
def induce(offsets: Ints, neighbours: Ints, vertices: Ints, place: Ints) -> tuple[Ints, Ints]:
    """The neighbour lists among `vertices`, by their places in it."""
    count = len(vertices)
    most = 0
    for index in range(count):
        vertex = vertices[index]
        place[vertex] = index
        most += min(offsets[vertex + 1] - offsets[vertex], count)
    new_offsets = empty(count + 1, np.int64)
    new_neighbours = empty(most + 1, np.int32)
    new_offsets[0] = end = 0
    for index in range(count):
        own = neighbours_of(offsets, neighbours, vertices[index])
        # Each is written, and kept by moving the end past it, which spares a branch.
        if len(own) > HUB * count:
            for other in range(count):
                new_neighbours[end] = other
                end += is_listed(own, vertices[other])
        else:
            for neighbour in own:
                new_neighbours[end] = place[neighbour]
                end += place[neighbour] >= 0
        new_offsets[index + 1] = end
    for vertex in vertices:
        place[vertex] = -1
    return new_offsets, new_neighbours[:end]


@kernel
def listed_by(
    offsets: Ints, neighbours: Ints, candidates: Ints, picked: Ints, times: int, place: Ints
) -> Ints:
    """The candidates, but for those picked, that are the neighbours of exactly so many picked vertices."""
    for vertex in picked:
        place[vertex] -= len(picked) + 1
        for other in neighbours_of(offsets, neighbours, vertex):
            place[other] -= 1
    kept = empty(len(candidates), np.int32)
    count = 0
    for vertex in candidates:
        kept[count] = vertex
        count += place[vertex] == -1 - times
    for vertex in picked:
        place[vertex] = -1
        for other in neighbours_of(offsets, neighbours, vertex):
            place[other] = -1
    return kept[:count]


@kernel
def gather(weights: Ints, vertices: Ints) -> Ints:
    own = empty(len(vertices), np.int64)
    for index in range(len(vertices)):
        own[index] = weights[vertices[index]]
    return own


@kernel
def listed_weights(offsets: Ints, neighbours: Ints, weights: Ints) -> Ints:
    """The total weight of each vertex's neighbours."""
    totals = empty(len(weights), np.int64)
    for vertex in range(len(weights)):
        total = 0
        for other in neighbours_of(offsets, neighbours, vertex):
            total += weights[other]
        totals[vertex] = total
    return totals


@kernel
def bit_rows(offsets: Ints, neighbours: Ints, window: Ints, place: Ints) -> Ints:
    """The lists among a window's vertices, each as the bits of one integer."""
    rows = empty(len(window), np.int64)
    sub_offsets, sub_neighbours = induce(offsets, neighbours, window, place)
    for vertex in range(len(window)):
        row = 0
        for other in neighbours_of(sub_offsets, sub_neighbours, vertex):
            row |= 1 << other
        rows[vertex] = row
    return rows


@inlined
def sort(window: Ints) -> None:
    for end in range(1, len(window)):
        at = end
        while at and window[at - 1] > window[at]:
            window[at - 1], window[at] = window[at], window[at - 1]
            at -= 1


@kernel
def compatible_rows(offsets: Ints, neighbours: Ints, window: Ints, place: Ints, out: Ints) -> None:
    """The rows of a window's compatible pairs, from lists of rivals."""
    conflicts = bit_rows(offsets, neighbours, window, place)
    for index in range(len(window)):
        others = ((1 << len(window)) - 1) ^ (1 << index)
        out[index] = others & ~conflicts[index]
