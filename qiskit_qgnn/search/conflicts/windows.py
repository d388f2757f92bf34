"""Windows among sparse conflicts, and what the rest of the graph says about their vertices.

A connected part that fits is a closed window. In a larger part, an open window grows outwards from one of the
least crowded vertices, since that is where a good pick is likeliest.
"""

import math
from itertools import pairwise

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.features import COST, CROWDING, FEATURES, MEAN_CROWDING, RIVAL_OVERLAP
from qiskit_qgnn.search.beliefs import beliefs, likeliest
from qiskit_qgnn.search.conflicts.moves import crowding_keys
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.heap import make_queue, remove
from qiskit_qgnn.search.lists import bit_rows, listed_by, listed_weights
from qiskit_qgnn.search.objective import NO_PICKS, Subgraph
from qiskit_qgnn.search.questions import Question, Shape
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.search.window_features import centre, write_weights
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros

# Above this many candidates a pass needs thousands of circuits, so each is kept cheap.
_MOST_VERTICES_FOR_CARE = 2000
_HASTY_WIDTH = 10
_HASTY_VERTICES_A_PICK = 64
_NUM_FEATURES = len(FEATURES)
_OUTSIDE_RIVALS, _OUTSIDE_COST, _MEAN_OUTSIDE_COST = CROWDING + 1, CROWDING + 2, CROWDING + 3
_LONGEST_LIST = 256  # of a hub's rivals, only so many are read for one window
_LINK_BONUS = 1.5  # a rival inside the window counts for this many fewer, so that windows stay compact


@kernel
def connected_parts(offsets: Ints, neighbours: Ints) -> tuple[Ints, Ints]:
    """The vertices part by part, and where each part starts and ends."""
    count = len(offsets) - 1
    members = empty(count, np.int32)
    ends = zeros(count + 1, np.int64)
    is_seen = zeros(count, np.int32)
    parts = read = end = 0
    for first in range(count):
        if is_seen[first]:
            continue
        members[end] = first
        is_seen[first] = 1
        end += 1
        while read < end:
            for other in neighbours_of(offsets, neighbours, members[read]):
                if not is_seen[other]:
                    members[end] = other
                    is_seen[other] = 1
                    end += 1
            read += 1
        parts += 1
        ends[parts] = end
    return members, ends[: parts + 1]


@inlined
def _sort(window: Ints) -> None:
    for end in range(1, len(window)):
        at = end
        while at and window[at - 1] > window[at]:
            window[at - 1], window[at] = window[at], window[at - 1]
            at -= 1


@kernel
def _grow(offsets: Ints, neighbours: Ints, weights: Ints, keys: Floats, window: Ints, place: Ints) -> None:
    """Fill a window from its first vertex, each time with the rival that leaves the least outside."""
    frontier = empty(len(window) * _LONGEST_LIST, np.int32)
    cost = empty(len(window) * _LONGEST_LIST, np.float64)
    frontier[0] = window[0]
    place[window[0]] = 0
    cost[0] = 0.0
    size = 1
    for count in range(len(window)):
        best = 0
        for at in range(size):
            if cost[at] < cost[best]:
                best = at
        window[count] = frontier[best]
        cost[best] = math.inf
        vertex = window[count]
        for other in neighbours_of(offsets, neighbours, vertex)[: _LONGEST_LIST - 1]:
            if place[other] < 0:
                frontier[size] = other
                cost[size] = keys[other]
                place[other] = size
                size += 1
            cost[place[other]] -= _LINK_BONUS * weights[vertex] / weights[other]
    for vertex in frontier[:size]:
        place[vertex] = -1


@kernel
def choose_windows(
    offsets: Ints, neighbours: Ints, weights: Ints, width: int, most_open: int, seed: int, place: Ints
) -> tuple[Ints, Ints, Ints, int]:
    """The heaviest vertex of each part whose pairs all conflict, which needs no guide; and the windows.

    Those are given by their vertices, their ends, and how many of them, from the first, are closed.
    """
    count = len(weights)
    parts, part_ends = connected_parts(offsets, neighbours)
    members = empty(count + most_open * width, np.int32)
    ends = zeros(count + most_open + 1, np.int64)
    plain = empty(count, np.int32)
    is_covered = zeros(count, np.int32)
    num_plain = windows = 0
    for part in range(len(part_ends) - 1):
        own = parts[part_ends[part] : part_ends[part + 1]]
        if len(own) > width:
            continue
        arcs = 0
        heaviest = own[seed % len(own)]
        for index in range(len(own)):
            vertex = own[index]
            members[ends[windows] + index] = vertex
            is_covered[vertex] = 1
            arcs += offsets[vertex + 1] - offsets[vertex]
            if weights[vertex] > weights[heaviest]:
                heaviest = vertex
        if arcs == len(own) * (len(own) - 1):
            plain[num_plain] = heaviest
            num_plain += 1
        else:
            ends[windows + 1] = ends[windows] + len(own)
            windows += 1
    closed = windows

    keys = crowding_keys(weights, listed_weights(offsets, neighbours, weights))
    queue, position = make_queue(keys, shuffled(count, seed))
    while count and windows < closed + most_open:
        first = queue[0]
        count = remove(queue, position, keys, count, first)
        if not is_covered[first]:
            window = members[ends[windows] : ends[windows] + width]
            window[0] = first
            _grow(offsets, neighbours, weights, keys, window, place)
            for vertex in window:
                is_covered[vertex] = 1
            ends[windows + 1] = ends[windows] + width
            windows += 1
    for at in range(windows):
        _sort(members[ends[at] : ends[at + 1]])
    return plain[:num_plain], members[: ends[windows]], ends[: windows + 1], closed


@inlined
def _overlap(offsets: Ints, neighbours: Ints, vertex: int, place: Ints) -> float:
    """How many of a vertex's other rivals each one conflicts with, over the root of their number."""
    rivals = neighbours_of(offsets, neighbours, vertex)[:_LONGEST_LIST]
    shared = 0
    for rival in rivals:
        place[rival] = 0
    for rival in rivals:
        for other in neighbours_of(offsets, neighbours, rival)[:_LONGEST_LIST]:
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
        out[index, _OUTSIDE_RIVALS] = math.sqrt(outside / unit)
        out[index, _OUTSIDE_COST] = min(outside_cost, 3.0)
        out[index, COST] = min(cost, 3.0) - 1
        out[index, RIVAL_OVERLAP] = _overlap(offsets, neighbours, vertex, place)
    mean_crowding = centre(out, CROWDING)
    mean_cost = centre(out, _OUTSIDE_COST)
    centre(out, _OUTSIDE_RIVALS)
    centre(out, RIVAL_OVERLAP)
    for index in range(len(window)):
        out[index, MEAN_CROWDING] = mean_crowding
        out[index, _MEAN_OUTSIDE_COST] = mean_cost
        out[index, CROWDING] *= math.exp(mean_crowding / 2) / 2


@kernel
def describe_windows(
    offsets: Ints, neighbours: Ints, weights: Ints, members: Ints, ends: Ints, closed: int, place: Ints
) -> tuple[Ints, Floats]:
    """For all the windows' vertices in turn, the rows of compatible pairs and the features."""
    rows = empty(len(members), np.int64)
    features = zeros((len(members), _NUM_FEATURES), np.float64)
    around = listed_weights(offsets, neighbours, weights)
    for at in range(len(ends) - 1):
        start = ends[at]
        end = ends[at + 1]
        window = members[start:end]
        own_rows = rows[start:end]
        out = features[start:end]
        conflicts = bit_rows(offsets, neighbours, window, place)
        for index in range(len(window)):
            others = ((1 << len(window)) - 1) ^ (1 << index)
            own_rows[index] = others & ~conflicts[index]
        unit = write_weights(weights, window, own_rows, out)
        if at >= closed:
            _write_context(offsets, neighbours, weights, around, window, own_rows, unit, place, out)
    return rows, features


def usual_width(objective: ConflictObjective, most: int) -> int:
    return min(most, _HASTY_WIDTH) if len(objective.undecided) > _MOST_VERTICES_FOR_CARE else most


def cut(
    objective: ConflictObjective, candidates: Ints, among: Subgraph, shape: Shape, seed: int
) -> tuple[Ints, Question | None]:
    if len(candidates) > _MOST_VERTICES_FOR_CARE:
        vertices_a_pick = min(shape.vertices_a_pick, _HASTY_VERTICES_A_PICK)
        shape = shape._replace(vertices_a_pick=vertices_a_pick, windows_a_pick=1)
    picks = 1 + len(candidates) // shape.vertices_a_pick
    most_open = picks * shape.windows_a_pick
    plain, members, ends, closed = choose_windows(*among, shape.width, most_open, seed, objective.scratch)
    picked = candidates[plain]
    if not len(members):
        return picked, None
    rows, features = describe_windows(*among, members, ends, closed, objective.scratch)
    members = candidates[members]
    spans = [slice(*span) for span in pairwise(ends.tolist())]
    if len(picked):
        candidates = listed_by(*objective.lists, candidates, picked, 0, objective.scratch)
    made = [Window.unchecked(rows[span], features[span] if shape.has_features else None) for span in spans]
    return picked, Question(candidates, [members[span] for span in spans], made, closed, picks)


def cut_by_beliefs(
    objective: ConflictObjective, candidates: Ints, among: Subgraph, shape: Shape, seed: int
) -> tuple[Ints, Question]:
    picks = 1 + len(candidates) // shape.vertices_a_pick
    chances = beliefs(*among, seed)
    members, windows = likeliest(
        objective, candidates, chances, width=shape.width, picks=picks, of_rivals=True
    )
    return NO_PICKS, Question(candidates, members, windows, open_picks=picks)
