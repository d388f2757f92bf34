"""Windows among sparse conflicts. A connected part that fits is a closed window, and a larger part gets open ones."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.features import NUM_FEATURES
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.lists import compatible_rows, listed_by, sort
from qiskit_qgnn.search.objective import Subgraph
from qiskit_qgnn.search.questions import Question, Shape
from qiskit_qgnn.search.window_features import write_weights
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros

# Above this many candidates a pass needs thousands of circuits, so each is kept cheap.
_MOST_VERTICES_FOR_CARE = 2000
_HASTY_WIDTH = 10
_HASTY_VERTICES_A_PICK = 64


OpenWindows = Callable[[Ints, int, int, Ints], tuple[Ints, Ints, Floats]]
"""From marks on the vertices at which no window may start, a width, the most windows and the scratch array: for all
the windows' vertices in turn, their places, their rows of compatible pairs and their features."""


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


@kernel
def _small_parts(
    offsets: Ints, neighbours: Ints, weights: Ints, width: int, seed: int
) -> tuple[Ints, Ints, Ints, Ints]:
    """The heaviest vertex of each part whose pairs all conflict, which needs no guide; and the closed windows.

    Those are given by their vertices and their ends. Last comes a mark on each vertex of either kind of part.
    """
    count = len(weights)
    parts, part_ends = connected_parts(offsets, neighbours)
    members = empty(count, np.int32)
    ends = zeros(len(part_ends), np.int64)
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
            sort(members[ends[windows] : ends[windows + 1]])
            windows += 1
    return plain[:num_plain], members[: ends[windows]], ends[: windows + 1], is_covered


@kernel
def _describe_closed(
    offsets: Ints, neighbours: Ints, weights: Ints, members: Ints, ends: Ints, place: Ints
) -> tuple[Ints, Floats]:
    rows = empty(len(members), np.int64)
    features = zeros((len(members), NUM_FEATURES), np.float64)
    for at in range(len(ends) - 1):
        start = ends[at]
        end = ends[at + 1]
        compatible_rows(offsets, neighbours, members[start:end], place, rows[start:end])
        write_weights(weights, members[start:end], rows[start:end], features[start:end])
    return rows, features


def usual_width(objective: ConflictObjective, most: int) -> int:
    return min(most, _HASTY_WIDTH) if len(objective.undecided) > _MOST_VERTICES_FOR_CARE else most


def picks_among(candidates: int, shape: Shape) -> int:
    """How many picks a level makes from its open windows."""
    if candidates > _MOST_VERTICES_FOR_CARE:
        return 1 + candidates // min(shape.vertices_a_pick, _HASTY_VERTICES_A_PICK)
    return 1 + candidates // shape.vertices_a_pick


def _add_windows(
    level: Question, vertices: Ints, rows: Ints, features: Floats | None, ends: Iterable[int]
) -> None:
    for start, end in pairwise(ends):
        level.members.append(vertices[start:end])
        level.windows.append(
            Window.unchecked(rows[start:end], None if features is None else features[start:end])
        )


def closed_windows(
    objective: ConflictObjective, candidates: Ints, among: Subgraph, shape: Shape, seed: int
) -> tuple[Ints, Question, Ints]:
    """The moves and the windows of the parts that fit the width, and a mark on each of their candidates."""
    scratch = objective.scratch
    plain, places, ends, is_covered = _small_parts(*among, shape.width, seed)
    picked = candidates[plain]
    left = listed_by(*objective.lists, candidates, picked, 0, scratch) if len(picked) else candidates
    level = Question(left, [], [], len(ends) - 1, picks_among(len(candidates), shape))
    if len(places):
        rows, features = _describe_closed(*among, places, ends, scratch)
        _add_windows(level, candidates[places], rows, features if shape.has_features else None, ends.tolist())
    return picked, level, is_covered


def cut_windows(
    objective: ConflictObjective,
    candidates: Ints,
    among: Subgraph,
    shape: Shape,
    seed: int,
    open_windows: OpenWindows,
) -> tuple[Ints, Question | None]:
    """A `Cut`, but for the way in which open windows are chosen."""
    picked, level, is_covered = closed_windows(objective, candidates, among, shape, seed)
    if not is_covered.all():
        is_hasty = len(candidates) > _MOST_VERTICES_FOR_CARE
        windows_a_pick = min(shape.windows_a_pick, 1) if is_hasty else shape.windows_a_pick
        most = math.ceil(level.open_picks * windows_a_pick)
        places, rows, features = open_windows(is_covered, shape.width, most, objective.scratch)
        ends = range(0, len(places) + 1, shape.width)
        _add_windows(level, candidates[places], rows, features if shape.has_features else None, ends)
    return picked, level if level.windows else None
