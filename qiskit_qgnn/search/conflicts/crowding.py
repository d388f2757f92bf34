"""Open windows by crowding. Each grows from one of the least crowded vertices, where a good pick is likeliest."""

import math
from functools import partial

import numpy as np

from qiskit_qgnn.graphs.features import (
    COST,
    CROWDING,
    MEAN_CROWDING,
    NUM_FEATURES,
    OUTSIDE_RIVALS,
    RIVAL_OVERLAP,
)
from qiskit_qgnn.search.conflicts.growing import LONGEST_LIST, grow_windows
from qiskit_qgnn.search.conflicts.moves import crowding_keys
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.conflicts.windows import cut_windows
from qiskit_qgnn.search.lists import listed_weights
from qiskit_qgnn.search.objective import Subgraph
from qiskit_qgnn.search.questions import Question, Shape
from qiskit_qgnn.search.window_features import centre, write_weights
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros

_OUTSIDE_COST, _MEAN_OUTSIDE_COST = OUTSIDE_RIVALS + 1, OUTSIDE_RIVALS + 2


@inlined
def _overlap(offsets: Ints, neighbours: Ints, vertex: int, place: Ints) -> float:
    """How many of a vertex's other rivals each one conflicts with, over the root of their number."""
    rivals = neighbours_of(offsets, neighbours, vertex)[:LONGEST_LIST]
    shared = 0
    for rival in rivals:
        place[rival] = 0
    for rival in rivals:
        for other in neighbours_of(offsets, neighbours, rival)[:LONGEST_LIST]:
            shared += place[other] == 0
    for rival in rivals:
        place[rival] = -1
    return shared / len(rivals) ** 1.5


@inlined
def _write_context(
    offsets: Ints,
    neighbours: Ints,
    weights: Ints,
    around: Ints,
    window: Ints,
    rows: Ints,
    unit: float,
    place: Ints,
    out: Floats,
) -> None:
    """A rival is taken to be chosen with the share of weight that it has among its own rivals."""
    for index in range(len(window)):
        vertex = window[index]
        outside = around[vertex]
        cost = 0.0
        for other in neighbours_of(offsets, neighbours, vertex):
            cost += weights[other] / unit * weights[other] / (weights[other] + around[other])
        outside_cost = cost
        for at in range(len(window)):
            if at != index and not rows[index] >> at & 1:
                other = window[at]
                outside -= weights[other]
                outside_cost -= weights[other] / unit * weights[other] / (weights[other] + around[other])
        out[index, CROWDING] = math.log1p(around[vertex] / weights[vertex])
        out[index, OUTSIDE_RIVALS] = math.sqrt(outside / unit)
        out[index, _OUTSIDE_COST] = min(outside_cost, 3.0)
        out[index, COST] = min(cost, 3.0) - 1
        out[index, RIVAL_OVERLAP] = _overlap(offsets, neighbours, vertex, place)
    mean_crowding = centre(out, CROWDING)
    mean_cost = centre(out, _OUTSIDE_COST)
    centre(out, OUTSIDE_RIVALS)
    centre(out, RIVAL_OVERLAP)
    for index in range(len(window)):
        out[index, MEAN_CROWDING] = mean_crowding
        out[index, _MEAN_OUTSIDE_COST] = mean_cost
        out[index, CROWDING] *= math.exp(mean_crowding / 2) / 2


@kernel
def _open_windows(
    offsets: Ints,
    neighbours: Ints,
    weights: Ints,
    seed: int,
    is_covered: Ints,
    width: int,
    most: int,
    place: Ints,
) -> tuple[Ints, Ints, Floats]:
    around = listed_weights(offsets, neighbours, weights)
    keys = crowding_keys(weights, around)
    sizes = empty(len(weights), np.float64)
    for vertex in range(len(weights)):
        sizes[vertex] = weights[vertex]
    members, rows = grow_windows(
        offsets, neighbours, keys, sizes, False, seed, is_covered, width, most, place
    )
    features = zeros((len(members), NUM_FEATURES), np.float64)
    for start in range(0, len(members), width):
        window = members[start : start + width]
        own_rows = rows[start : start + width]
        out = features[start : start + width]
        unit = write_weights(weights, window, own_rows, out)
        _write_context(offsets, neighbours, weights, around, window, own_rows, unit, place, out)
    return members, rows, features


def cut(
    objective: ConflictObjective, candidates: Ints, among: Subgraph, shape: Shape, seed: int, _: None
) -> tuple[Ints, Question | None]:
    return cut_windows(objective, candidates, among, shape, seed, partial(_open_windows, *among, seed))
