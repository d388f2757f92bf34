"""Compiled steps on a graph's neighbour lists: induced subgraphs, peeling and colouring."""

import numpy as np

from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import inlined, kernel


@kernel
def induce(offsets: Ints, neighbours: Ints, vertices: Ints, place: Ints) -> tuple[Ints, Ints]:
    """The neighbour lists among `vertices`, by their places in it. `place` is scratch, all -1 before and after."""
    count, most = len(vertices), 0
    for index in range(count):
        vertex = vertices[index]
        place[vertex] = index
        most += min(offsets[vertex + 1] - offsets[vertex], count)
    new_offsets, new_neighbours = np.zeros(count + 1, np.int64), np.empty(most + 1, np.int32)
    end = 0
    for index in range(count):
        own = neighbours[offsets[vertices[index]] : offsets[vertices[index] + 1]]
        if len(own) > 32 * count:  # a hub: look each candidate up, and skip the rest of its list
            for other in range(count):
                low, high = 0, len(own) - 1
                while low < high:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if own[middle] < vertices[other] else (low, middle)
                new_neighbours[end] = other
                end += own[low] == vertices[other]
        else:
            for neighbour in own:
                new_neighbours[end] = place[neighbour]
                end += place[neighbour] >= 0
        new_offsets[index + 1] = end
    for vertex in vertices:
        place[vertex] = -1
    return new_offsets, new_neighbours[:end]


@inlined
def _shuffled(count: int, seed: int) -> Ints:
    order = np.empty(count, np.int32)
    for index in range(count):
        seed = seed * 48271 % 2147483647
        other = seed % (index + 1)
        order[index] = order[other]
        order[other] = index
    return order


@kernel
def peel(offsets: Ints, neighbours: Ints, seed: int) -> tuple[Ints, Ints]:
    """Remove a vertex of the lowest degree until none is left, in linear time.

    Returns the order, and each vertex's degree when it went. `seed`, from 1 to 2**31 - 2, breaks ties.
    """
    count = len(offsets) - 1
    degree, bucket = np.empty(count, np.int32), np.zeros(count + 1, np.int32)
    for vertex in range(count):
        degree[vertex] = offsets[vertex + 1] - offsets[vertex]
        bucket[degree[vertex]] += 1
    for value in range(count):
        bucket[value + 1] += bucket[value]
    # `order` stays sorted by degree, and bucket[d] is where degree d starts in it.
    order, place = np.empty(count, np.int32), np.empty(count, np.int32)
    for vertex in _shuffled(count, seed):
        bucket[degree[vertex]] -= 1
        place[vertex] = bucket[degree[vertex]]
        order[place[vertex]] = vertex
    for gone in range(count):
        for other in neighbours[offsets[order[gone]] : offsets[order[gone] + 1]]:
            if place[other] > gone:
                front = max(bucket[degree[other]], gone + 1)
                displaced = order[front]
                order[front], order[place[other]] = other, displaced
                place[displaced] = place[other]
                place[other] = front
                bucket[degree[other]] = front + 1
                degree[other] -= 1
    return order, degree


@kernel
def count_colours(offsets: Ints, neighbours: Ints, order: Ints) -> int:
    """Colour greedily from the end of `order`. No clique has more vertices than there are colours."""
    colour, blocked_for = np.zeros(len(order), np.int32), np.zeros(len(order) + 2, np.int32)
    colours = 0
    for turn in range(len(order), 0, -1):
        vertex = order[turn - 1]
        for other in neighbours[offsets[vertex] : offsets[vertex + 1]]:
            blocked_for[colour[other]] = turn
        free = 1
        while blocked_for[free] == turn:
            free += 1
        colour[vertex] = free
        colours = max(colours, free)
    return colours


@kernel
def bit_rows(offsets: Ints, neighbours: Ints) -> Ints:
    rows = np.zeros(len(offsets) - 1, np.int64)
    for vertex in range(len(rows)):
        for other in neighbours[offsets[vertex] : offsets[vertex + 1]]:
            rows[vertex] |= 1 << other
    return rows
