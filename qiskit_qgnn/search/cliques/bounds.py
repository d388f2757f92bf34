"""What no clique can outweigh: peeling orders and colourings, compiled."""

import numpy as np

from qiskit_qgnn.search.lists import HUB, gather, induce, shuffled
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import as_int, kernel


@kernel
def peel(offsets: Ints, neighbours: Ints, seed: int) -> Ints:
    """The order of removing a vertex of the least degree until none is left, in linear time."""
    count = len(offsets) - 1
    degree, bucket = np.empty(count, np.int32), np.zeros(count + 1, np.int32)
    for vertex in range(count):
        degree[vertex] = offsets[vertex + 1] - offsets[vertex]
        bucket[degree[vertex]] += 1
    for value in range(count):
        bucket[value + 1] += bucket[value]
    # The part of `order` that is left stays sorted by degree, and bucket[d] is where degree d starts in it.
    order, place = np.empty(count, np.int32), np.empty(count, np.int32)
    for vertex in shuffled(count, seed):
        bucket[degree[vertex]] -= 1
        place[vertex] = bucket[degree[vertex]]
        order[place[vertex]] = vertex
    for gone in range(count):
        vertex = order[gone]
        place[vertex] = -1
        for other in neighbours[offsets[vertex] : offsets[vertex + 1]]:
            if place[other] >= 0:
                front = max(bucket[degree[other]], gone + 1)
                displaced = order[front]
                order[front], order[place[other]] = other, displaced
                place[displaced] = place[other]
                place[other] = front
                bucket[degree[other]] = front + 1
                degree[other] -= 1
    return order


@kernel
def colour_bound(offsets: Ints, neighbours: Ints, weights: Ints, order: Ints) -> int:
    """Colour greedily from the end of `order`. A clique has at most the heaviest vertex of each colour."""
    colour, met = np.zeros(len(order), np.int32), np.zeros(len(order) + 2, np.int32)
    heaviest, bound = np.zeros(len(order) + 2, np.int64), 0
    for turn in range(len(order), 0, -1):
        vertex = order[turn - 1]
        for other in neighbours[offsets[vertex] : offsets[vertex + 1]]:
            met[colour[other]] = turn
        chosen = 1
        while met[chosen] == turn:
            chosen += 1
        colour[vertex] = chosen
        bound += max(weights[vertex] - heaviest[chosen], 0)
        heaviest[chosen] = max(heaviest[chosen], weights[vertex])
    return bound


@kernel
def later_neighbours(offsets: Ints, neighbours: Ints, rank: Ints, vertex: int) -> Ints:
    """Every clique lies within these for its earliest vertex in the peeling order."""
    later, count = np.empty(offsets[vertex + 1] - offsets[vertex], np.int32), 0
    for other in neighbours[offsets[vertex] : offsets[vertex + 1]]:
        later[count] = other
        count += rank[other] > rank[vertex]
    return later[:count]


@kernel
def first_bounds(offsets: Ints, neighbours: Ints, weights: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The peeling order, each vertex's rank in it, its weight with its later neighbours, and a bound on its cliques."""
    order, count = peel(offsets, neighbours, as_int(1)), len(weights)
    rank, reach, bounds = np.empty(count, np.int32), np.empty(count, np.int64), np.empty(count, np.int64)
    for turn in range(count):
        rank[order[turn]] = turn
    colours = colour_bound(offsets, neighbours, weights, order)
    for vertex in range(count):
        reach[vertex] = weights[vertex]
        for other in neighbours[offsets[vertex] : offsets[vertex + 1]]:
            reach[vertex] += weights[other] * (rank[other] > rank[vertex])
        bounds[vertex] = min(reach[vertex], colours)
    return order, rank, reach, bounds


@kernel
def tighten_bounds(
    offsets: Ints,
    neighbours: Ints,
    weights: Ints,
    rank: Ints,
    by_bound: Ints,
    bounds: Ints,
    place: Ints,
    work: int,
) -> int:
    """Colour each vertex's later neighbours, while that can lower the largest bound and work is left. Returns it."""
    largest = 0
    for vertex in by_bound:
        if bounds[vertex] <= largest or work < 0:
            return max(largest, bounds[vertex])
        later = later_neighbours(offsets, neighbours, rank, vertex)
        sub_offsets, sub_neighbours = induce(offsets, neighbours, later, place)
        order = peel(sub_offsets, sub_neighbours, as_int(1))
        colours = colour_bound(sub_offsets, sub_neighbours, gather(weights, later), order)
        bounds[vertex] = min(bounds[vertex], weights[vertex] + colours)
        largest = max(largest, bounds[vertex])
        work -= len(sub_neighbours) + 100
        for other in later:  # reading a list is cheaper than peeling it, but costs even where no edge is kept
            work -= min(offsets[other + 1] - offsets[other], HUB * len(later)) // 8
    return largest
