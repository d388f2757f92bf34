"""Grow open windows among sparse conflicts, each from the best vertex that no earlier window holds."""

import math

import numpy as np

from qiskit_qgnn.search.heap import make_queue, remove
from qiskit_qgnn.search.lists import compatible_rows, sort
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of

LONGEST_LIST = 256  # of a hub's rivals, only so many are read for one window
_LINK_BONUS = 1.5  # a rival inside the window counts for this many fewer, so that windows stay compact


@kernel
def _grow(
    offsets: Ints, rivals: Ints, keys: Floats, sizes: Floats, are_odds: bool, window: Ints, place: Ints
) -> None:
    """Fill a window from its first vertex, each time with the rival of least cost.

    By weights, that is the one that leaves the least outside. By odds, a cost is minus a vertex's sway on the
    first one, which a member passes on to each rival that is likely to replace it.
    """
    frontier = empty(len(window) * LONGEST_LIST, np.int32)
    cost = empty(len(window) * LONGEST_LIST, np.float64)
    frontier[0] = window[0]
    place[window[0]] = 0
    cost[0] = -1.0
    size = 1
    for count in range(len(window)):
        best = 0
        for at in range(size):
            if cost[at] < cost[best]:
                best = at
        vertex = window[count] = frontier[best]
        sway = min(-cost[best], 1.0)
        cost[best] = math.inf
        for other in neighbours_of(offsets, rivals, vertex)[: LONGEST_LIST - 1]:
            if place[other] < 0:
                frontier[size] = other
                cost[size] = 0.0 if are_odds else keys[other]
                place[other] = size
                size += 1
            if are_odds:
                replaces = min(sizes[other] / (1 + sizes[other]) * (1 + sizes[vertex]), 1.0)
                cost[place[other]] -= sway * replaces * math.sqrt(replaces)
            else:
                cost[place[other]] -= _LINK_BONUS * sizes[vertex] / sizes[other]
    for vertex in frontier[:size]:
        place[vertex] = -1


@kernel
def grow_windows(
    offsets: Ints,
    rivals: Ints,
    keys: Floats,
    sizes: Floats,
    are_odds: bool,
    seed: int,
    is_covered: Ints,
    width: int,
    most: int,
    place: Ints,
) -> tuple[Ints, Ints]:
    """The vertices and the rows of up to `most` windows in turn, which start at the least `keys`.

    `sizes` are the vertices' weights, or their odds.
    """
    members = empty(most * width, np.int32)
    rows = empty(most * width, np.int64)
    left = len(keys)
    queue, position = make_queue(keys, shuffled(left, seed))
    end = 0
    while left and end < len(members):
        first = queue[0]
        left = remove(queue, position, keys, left, first)
        if is_covered[first]:
            continue
        window = members[end : end + width]
        window[0] = first
        _grow(offsets, rivals, keys, sizes, are_odds, window, place)
        sort(window)
        for vertex in window:
            is_covered[vertex] = 1
        compatible_rows(offsets, rivals, window, place, rows[end : end + width])
        end += width
    return members[:end], rows[:end]
