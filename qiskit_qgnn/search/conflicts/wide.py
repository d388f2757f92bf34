"""The cut for a local ansatz: all the candidates in one window, or in as few as the width allows."""

import math

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.features import LOCAL_COLUMNS, OUTSIDE_RIVALS, weight_features
from qiskit_qgnn.search.conflicts.moves import crowding_keys
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.conflicts.windows import closed_windows
from qiskit_qgnn.search.heap import make_queue, remove, reorder
from qiskit_qgnn.search.lists import induce, listed_weights
from qiskit_qgnn.search.objective import Subgraph
from qiskit_qgnn.search.questions import USUAL_WIDTH, Question, Shape
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of

_MOST_RIVALS = 12  # of a mean vertex. With more, the phases of its conflicts add up to whole turns
_UNUSUAL_A_PICK = 4
_MOST_SLOWING = 16  # times as many levels, on a lattice


@kernel
def _grow(
    offsets: Ints, rivals: Ints, weights: Ints, is_covered: Ints, width: int, count: int, seed: int
) -> Ints:
    """`count` vertices that are not covered, `width` to a window.

    A window starts at the least crowded vertex, and adds the rival that leaves the least weight outside.
    """
    crowding = crowding_keys(weights, listed_weights(offsets, rivals, weights))
    outside = crowding.copy()
    keys = crowding.copy()
    left = len(keys)
    queue, place = make_queue(keys, shuffled(left, seed))
    members = empty(count, np.int32)
    size = 0
    while size < count:
        vertex = members[size] = queue[0]
        left = remove(queue, place, keys, left, vertex)
        if is_covered[vertex]:
            continue
        size += 1
        for rival in neighbours_of(offsets, rivals, vertex):
            if place[rival] >= 0:
                outside[rival] -= weights[vertex] / weights[rival]
                keys[rival] = -1 / (1 + abs(outside[rival]))  # below zero, so before any vertex further away
                reorder(queue, place, keys, left, rival)
        if size % width:
            continue
        for member in members[size - width : size]:
            for rival in neighbours_of(offsets, rivals, member):
                if place[rival] >= 0:
                    keys[rival] = outside[rival] = crowding[rival]
                    reorder(queue, place, keys, left, rival)
    return members


def _window(among: Subgraph, places: Ints, around: Ints, shape: Shape, scratch: Ints) -> Window:
    """`around` is the weight of each candidate's rivals."""
    offsets, rivals = induce(*among[:2], places, scratch)
    weights = among[2][places]
    sources = np.repeat(np.arange(len(places)), np.diff(offsets))
    pairs = np.column_stack([sources, rivals])[sources < rivals]
    outside = around[places] - listed_weights(offsets, rivals, weights)
    features = None
    if shape.has_features and (outside.any() or np.ptp(weights)):
        features = weight_features(weights / weights.max(), np.zeros(len(places)), LOCAL_COLUMNS[-1] + 1)
        features[:, OUTSIDE_RIVALS] = np.log1p(outside / weights)
        num_outside = among[0][places + 1] - among[0][places] - np.diff(offsets)
        features[:, OUTSIDE_RIVALS + 1] = np.minimum(num_outside, _MOST_RIVALS) / 4
        features[:, OUTSIDE_RIVALS + 2] = np.minimum(outside / weights.max(), _MOST_RIVALS) / 4
    return Window.of_pairs(len(places), pairs, are_conflicts=True, features=features)


def sparse_width(candidates: int, arcs: int) -> int:
    """How many of the candidates one window can hold, before a mean one has too many rivals in it."""
    return min(max(candidates**2 * _MOST_RIVALS // max(arcs, 1), USUAL_WIDTH), candidates)


def _picks(crowding: Floats, shape: Shape) -> int:
    """Fewer while nearly all vertices are alike, since picks far apart would then be blind guesses that clash."""
    most = 1 + len(crowding) // shape.vertices_a_pick
    unusual = int(np.count_nonzero(crowding != np.median(crowding)))
    return min(max(unusual // _UNUSUAL_A_PICK, 1 + most // _MOST_SLOWING), most)


def cut(
    objective: ConflictObjective, candidates: Ints, among: Subgraph, shape: Shape, seed: int, _: None
) -> tuple[Ints, Question | None]:
    """A small connected part is still a window of its own, since it gives a pick whatever the others do."""
    picked, level, is_covered = closed_windows(objective, candidates, among, shape.narrowed(), seed)
    rest = np.flatnonzero(is_covered == 0).astype(np.int32)
    if not len(rest):
        return picked, level if level.windows else None
    around = listed_weights(*among)
    picks = _picks(around[rest] / among[2][rest], shape)
    groups = [rest]
    in_windows = sparse_width(len(rest), int(np.diff(among[0])[rest].sum()))
    width = min(shape.width, in_windows)
    if len(rest) > width:
        count = min(round(in_windows / width), math.ceil(picks * shape.windows_a_pick))
        members = _grow(*among, is_covered, width, min(count * width, len(rest)), seed)
        groups = [np.sort(members[first : first + width]) for first in range(0, len(members), width)]
    for places in groups:
        level.members.append(candidates[places])
        level.windows.append(_window(among, places, around, shape, objective.scratch))
    return picked, level._replace(open_picks=picks, shares_scores=True)
