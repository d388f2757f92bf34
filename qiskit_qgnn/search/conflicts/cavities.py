"""Open windows by beliefs. Beliefs speak for the outside, and leave the short loops within to the guide.

A window grows from one of the likeliest vertices, along the conflicts that sway it most. A vertex's *cavity odds*
are its odds without the messages from within the window, and their logarithm stands in for its weight.
"""

import math

import numpy as np

from qiskit_qgnn.graphs.features import BELIEF, IS_OPEN, LARGEST_WEIGHT, NUM_WITH_BELIEFS, OUTSIDE_BELIEF
from qiskit_qgnn.search.beliefs import WEIGHT_PARTS, odds_keys
from qiskit_qgnn.search.conflicts.growing import grow_windows
from qiskit_qgnn.search.window_features import write_belief, write_weights
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros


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
        net_weights[index] = 1 + int(WEIGHT_PARTS * math.log1p(cavity))
        write_belief(out, index, BELIEF, odds[vertex])
        out[index, OUTSIDE_BELIEF] = min(outside, 2.0) - 0.3
    largest = write_weights(net_weights, places, rows, out) / WEIGHT_PARTS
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
    keys = odds_keys(odds)
    members, rows = grow_windows(offsets, rivals, keys, odds, True, 1, is_covered, width, most, place)
    features = zeros((len(members), NUM_WITH_BELIEFS), np.float64)
    for start in range(0, len(members), width):
        end = start + width
        window = members[start:end]
        _describe(
            offsets, rivals, factors, messages, odds, window, rows[start:end], place, features[start:end]
        )
    return members, rows, features
