"""Open windows by beliefs. Beliefs speak for the outside, and leave the short loops within to the guide.

A window grows from one of the likeliest vertices, along the conflicts that sway it most. A vertex's *cavity odds*
are its odds without the messages from within the window, and their logarithm stands in for its weight.
"""

import math

import numpy as np

from qiskit_qgnn.graphs.features import BELIEF, IS_OPEN, LARGEST_WEIGHT, NUM_WITH_BELIEFS, OUTSIDE_BELIEF
from qiskit_qgnn.search.beliefs import by_odds
from qiskit_qgnn.search.conflicts.windows import LONGEST_LIST
from qiskit_qgnn.search.heap import remove
from qiskit_qgnn.search.lists import compatible_rows, sort
from qiskit_qgnn.search.window_features import write_belief, write_weights
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros

_WEIGHT_PARTS = 2**30


@kernel
def _grow(offsets: Ints, rivals: Ints, odds: Floats, window: Ints, place: Ints) -> None:
    """Fill a window from its first vertex. A member passes its sway on to each rival that is likely to replace it."""
    frontier = empty(len(window) * LONGEST_LIST, np.int32)
    sway = empty(len(window) * LONGEST_LIST, np.float64)
    frontier[0] = window[0]
    place[window[0]] = 0
    sway[0] = 1.0
    size = 1
    for count in range(len(window)):
        best = 0
        for at in range(size):
            if sway[at] > sway[best]:
                best = at
        vertex = window[count] = frontier[best]
        own = min(sway[best], 1.0)
        sway[best] = -math.inf
        for other in neighbours_of(offsets, rivals, vertex)[: LONGEST_LIST - 1]:
            if place[other] < 0:
                frontier[size] = other
                sway[size] = 0.0
                place[other] = size
                size += 1
            replaces = min(odds[other] / (1 + odds[other]) * (1 + odds[vertex]), 1.0)
            sway[place[other]] += own * replaces * math.sqrt(replaces)
    for vertex in frontier[:size]:
        place[vertex] = -1


@kernel
def _describe(
    offsets: Ints,
    rivals: Ints,
    factors: Floats,
    messages: Floats,
    odds: Floats,
    window: Ints,
    rows: Ints,
    place: Ints,
    out: Floats,
) -> None:
    net_weights = empty(len(window), np.int64)
    places = empty(len(window), np.int32)
    for index in range(len(window)):
        places[index] = place[window[index]] = index
    for index in range(len(window)):
        vertex = window[index]
        cavity = factors[vertex]
        outside = 0.0
        for arc in range(offsets[vertex], offsets[vertex + 1]):
            if place[rivals[arc]] < 0:
                cavity *= messages[arc]
                outside += odds[rivals[arc]] / (1 + odds[rivals[arc]])
        net_weights[index] = 1 + int(_WEIGHT_PARTS * math.log1p(cavity))
        write_belief(out, index, BELIEF, odds[vertex])
        out[index, OUTSIDE_BELIEF] = min(outside, 2.0) - 0.3
    largest = write_weights(net_weights, places, rows, out) / _WEIGHT_PARTS
    for index in range(len(window)):
        place[window[index]] = -1
        out[index, LARGEST_WEIGHT] = min(largest, 10.0) / 7
        out[index, IS_OPEN] = 0.5


@kernel
def open_windows(
    offsets: Ints,
    rivals: Ints,
    factors: Floats,
    messages: Floats,
    odds: Floats,
    is_covered: Ints,
    width: int,
    most: int,
    place: Ints,
) -> tuple[Ints, Ints, Floats]:
    members = empty(most * width, np.int32)
    rows = empty(most * width, np.int64)
    features = zeros((most * width, NUM_WITH_BELIEFS), np.float64)
    end = 0
    queue, position, keys = by_odds(odds)
    left = len(odds)
    while left and end < len(members):
        first = queue[0]
        left = remove(queue, position, keys, left, first)
        if is_covered[first]:
            continue
        window = members[end : end + width]
        own_rows = rows[end : end + width]
        out = features[end : end + width]
        end += width
        window[0] = first
        _grow(offsets, rivals, odds, window, place)
        sort(window)
        for vertex in window:
            is_covered[vertex] = 1
        compatible_rows(offsets, rivals, window, place, own_rows)
        _describe(offsets, rivals, factors, messages, odds, window, own_rows, place, out)
    return members[:end], rows[:end], features[:end]
