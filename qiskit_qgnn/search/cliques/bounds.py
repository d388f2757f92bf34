"""What no clique can outweigh: peeling orders and colourings, compiled."""

import numpy as np

from qiskit_qgnn.search.lists import HUB, gather, induce
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros


@kernel
def peel(offsets: Ints, neighbours: Ints, seed: int) -> Ints:
    """The order of removing a vertex of the least degree until none is left, in linear time."""
    count = len(offsets) - 1
    degree, bucket = empty(count, np.int32), zeros(count + 1, np.int32)
    for vertex in range(count):
        degree[vertex] = offsets[vertex + 1] - offsets[vertex]
        bucket[degree[vertex]] += 1
    for value in range(count):
        bucket[value + 1] += bucket[value]
    # The part of `order` that is left stays sorted by degree, and bucket[d] is where degree d starts in it.
    order, place = empty(count, np.int32), empty(count, np.int32)
    for vertex in shuffled(count, seed):
        bucket[degree[vertex]] -= 1
        place[vertex] = bucket[degree[vertex]]
        order[place[vertex]] = vertex
    for gone in range(count):
        vertex = order[gone]
        place[vertex] = -1
        for other in neighbours_of(offsets, neighbours, vertex):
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
    colour, met = zeros(len(order), np.int32), zeros(len(order) + 2, np.int32)
    heaviest, bound = zeros(len(order) + 2, np.int64), 0
    for turn in range(len(order), 0, -1):
        vertex = order[turn - 1]
        for other in neighbours_of(offsets, neighbours, vertex):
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
    later, count = empty(offsets[vertex + 1] - offsets[vertex], np.int32), 0
    for other in neighbours_of(offsets, neighbours, vertex):
        later[count] = other
        count += rank[other] > rank[vertex]
    return later[:count]


@kernel
def first_bounds(offsets: Ints, neighbours: Ints, weights: Ints) -> tuple[Ints, Ints, Ints, int]:
    """The peeling order, each vertex's rank in it, its weight with its later neighbours, and a bound on all cliques."""
    order, count = peel(offsets, neighbours, 1), len(weights)
    rank, reach, longest_reach = empty(count, np.int32), empty(count, np.int64), 0
    for turn in range(count):
        rank[order[turn]] = turn
    for vertex in range(count):
        total = weights[vertex]
        for other in neighbours_of(offsets, neighbours, vertex):
            total += weights[other] * (rank[other] > rank[vertex])
        reach[vertex] = total
        longest_reach = max(longest_reach, total)
    return order, rank, reach, min(longest_reach, colour_bound(offsets, neighbours, weights, order))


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
) -> None:
    """Colour each vertex's later neighbours, while that can lower the largest bound and work is left."""
    largest = 0
    for vertex in by_bound:
        if bounds[vertex] <= largest or work < 0:
            return
        later = later_neighbours(offsets, neighbours, rank, vertex)
        sub_offsets, sub_neighbours = induce(offsets, neighbours, later, place)
        order = peel(sub_offsets, sub_neighbours, 1)
        colours = colour_bound(sub_offsets, sub_neighbours, gather(weights, later), order)
        bounds[vertex] = min(bounds[vertex], weights[vertex] + colours)
        largest = max(largest, bounds[vertex])
        work -= len(sub_neighbours) + 100
        for other in later:  # reading a list is cheaper than peeling it, but costs even where no edge is kept
            work -= min(offsets[other + 1] - offsets[other], HUB * len(later)) // 8
