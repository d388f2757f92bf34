"""Compiled steps on a graph's neighbour lists: induced subgraphs, peeling, and the bounds.

The lists hold either the edges of a clique problem or, with `conflicts`, the pairs that exclude each other.
A `seed`, from 1 to 2**31 - 2, breaks ties.
"""

import numpy as np

from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import inlined, kernel

_HUB = 32  # neighbours for each candidate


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
        if len(own) > _HUB * count:  # a hub: look each candidate up, and skip the rest of its list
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


@kernel
def restrict(
    offsets: Ints, neighbours: Ints, conflicts: bool, candidates: Ints, picked: Ints, place: Ints
) -> Ints:
    """The candidates that are compatible with every picked vertex. `place` is scratch, as for `induce`."""
    for vertex in picked:
        place[vertex] -= len(picked) + 1  # no vertex is compatible with itself
        for other in neighbours[offsets[vertex] : offsets[vertex + 1]]:
            place[other] -= 1
    wanted = -1 if conflicts else -1 - len(picked)
    kept, count = np.empty(len(candidates), np.int32), 0
    for vertex in candidates:
        kept[count] = vertex
        count += place[vertex] == wanted
    for vertex in picked:
        place[vertex] = -1
        for other in neighbours[offsets[vertex] : offsets[vertex + 1]]:
            place[other] = -1
    return kept[:count]


@inlined
def next_seed(seed: int) -> int:
    return seed * 48271 % 2147483647


@kernel
def shuffled(count: int, seed: int) -> Ints:
    order = np.empty(count, np.int32)
    for index in range(count):
        seed = next_seed(seed)
        other = seed % (index + 1)
        order[index] = order[other]
        order[other] = index
    return order


@kernel
def peel(offsets: Ints, neighbours: Ints, conflicts: bool, seed: int) -> tuple[Ints, Ints]:
    """Remove the least compatible vertex until none is left, in linear time.

    Returns the order, and each vertex's degree when it went.
    """
    count = len(offsets) - 1
    degree, bucket = np.empty(count, np.int32), np.zeros(count + 1, np.int32)
    for vertex in range(count):
        degree[vertex] = offsets[vertex + 1] - offsets[vertex]
        bucket[degree[vertex]] += 1
    for value in range(count):
        bucket[value + 1] += bucket[value]
    # The part of `queue` that is left stays sorted by degree, and bucket[d] is where degree d starts in it.
    queue, place, order = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.int32)
    for vertex in shuffled(count, seed):
        bucket[degree[vertex]] -= 1
        place[vertex] = bucket[degree[vertex]]
        queue[place[vertex]] = vertex
    for gone in range(count):
        order[gone] = vertex = queue[count - 1 - gone if conflicts else gone]
        place[vertex] = -1
        for other in neighbours[offsets[vertex] : offsets[vertex + 1]]:
            if place[other] >= 0:
                front = max(bucket[degree[other]], 0 if conflicts else gone + 1)
                displaced = queue[front]
                queue[front], queue[place[other]] = other, displaced
                place[displaced] = place[other]
                place[other] = front
                bucket[degree[other]] = front + 1
                degree[other] -= 1
    return order, degree


@kernel
def count_colours(offsets: Ints, neighbours: Ints, conflicts: bool, order: Ints) -> int:
    """Split the vertices greedily, from the end of `order`, into classes that each give an answer one at most."""
    colour, colours = np.zeros(len(order), np.int32), 0
    size, met = np.zeros(len(order) + 2, np.int32), np.zeros(len(order) + 2, np.int32)
    for turn in range(len(order) - 1, -1, -1):
        own = neighbours[offsets[order[turn]] : offsets[order[turn] + 1]]
        for other in own:
            met[colour[other]] += 1
        chosen = colours + 1 if conflicts else 1
        if conflicts:  # a class in which it conflicts with everyone
            for other in own:
                if colour[other] and met[colour[other]] == size[colour[other]]:
                    chosen = min(chosen, colour[other])
        else:
            while met[chosen]:
                chosen += 1
        for other in own:
            met[colour[other]] = 0
        colour[order[turn]] = chosen
        size[chosen] += 1
        colours = max(colours, chosen)
    return colours


@kernel
def later_neighbours(offsets: Ints, neighbours: Ints, rank: Ints, vertex: int) -> Ints:
    """Every clique lies within these for its earliest vertex in the peeling order."""
    later, count = np.empty(offsets[vertex + 1] - offsets[vertex], np.int32), 0
    for other in neighbours[offsets[vertex] : offsets[vertex + 1]]:
        later[count] = other
        count += rank[other] > rank[vertex]
    return later[:count]


@kernel
def tighten_bounds(
    offsets: Ints, neighbours: Ints, rank: Ints, by_bound: Ints, bounds: Ints, place: Ints, work: int
) -> None:
    """Colour each vertex's later neighbours, while that can lower the largest bound and work is left."""
    largest = 0
    for vertex in by_bound:
        if bounds[vertex] <= largest or work < 0:
            return
        later = later_neighbours(offsets, neighbours, rank, vertex)
        sub_offsets, sub_neighbours = induce(offsets, neighbours, later, place)
        order, _ = peel(sub_offsets, sub_neighbours, False, 1)
        bounds[vertex] = min(bounds[vertex], 1 + count_colours(sub_offsets, sub_neighbours, False, order))
        largest = max(largest, bounds[vertex])
        work -= len(sub_neighbours) + 100
        for other in later:  # reading a list is cheaper than peeling it, but costs even where no edge is kept
            work -= min(offsets[other + 1] - offsets[other], _HUB * len(later)) // 8
