"""The guide that picks by beliefs alone, and its windows, which hold the likeliest vertices."""

import math

import numpy as np

from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.graphs.features import LIGHTNESS
from qiskit_qgnn.search.beliefs import WEIGHT_PARTS, Beliefs, beliefs_among, odds_keys
from qiskit_qgnn.search.heap import make_queue, remove
from qiskit_qgnn.search.lists import compatible_rows, sort
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty


def chances_in(window: Window) -> Floats:
    """[vertex]: those that the window carries or, for any other window, the beliefs within it alone."""
    features = window.search_features
    if features.shape[1] == 1:
        return features[:, 0]
    weights = np.ones(len(window), np.int64)
    if features.size:
        weights += np.rint(WEIGHT_PARTS * (1 + features[:, LIGHTNESS])).astype(np.int64)
    conflicts = Graph.from_edges(range(len(window)), window.conflicts)
    everything = np.arange(len(window), dtype=np.int32)
    return beliefs_among(everything, (conflicts.offsets, conflicts.neighbours, weights), 1).chances


@kernel
def _top(
    offsets: Ints, rivals: Ints, odds: Floats, width: int, count: int, place: Ints
) -> tuple[Ints, Ints, Floats]:
    """The `count` likeliest vertices, `width` to a window, with their rows and their chances."""
    members = empty(count, np.int32)
    rows = empty(count, np.int64)
    chances = empty((count, 1), np.float64)
    keys = odds_keys(odds)
    queue, position = make_queue(keys, shuffled(len(odds), 1))
    for index in range(count):
        members[index] = queue[0]
        remove(queue, position, keys, len(odds) - index, queue[0])
    for first in range(0, count, width):
        sort(members[first : first + width])
        compatible_rows(offsets, rivals, members[first : first + width], place, rows[first : first + width])
    for index in range(count):
        chances[index, 0] = odds[members[index]] / (1 + odds[members[index]])
    return members, rows, chances


def likeliest(beliefs: Beliefs, width: int, least: int, place: Ints) -> tuple[list[Ints], list[Window]]:
    """Windows that hold at `least` so many of the likeliest vertices, with the chances as their only feature."""
    count = min(math.ceil(least / width) * width, len(beliefs.odds))
    places, rows, chances = _top(beliefs.offsets, beliefs.rivals, beliefs.odds, width, count, place)
    members = beliefs.candidates[places]
    spans = [slice(first, first + width) for first in range(0, count, width)]
    return [members[span] for span in spans], [Window.unchecked(rows[span], chances[span]) for span in spans]
