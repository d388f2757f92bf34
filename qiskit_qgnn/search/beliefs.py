"""Belief propagation: each candidate's chance of being in a set that is drawn with a taste for weight.

A set without conflicts has a chance in proportion to exp(strength * its weight / a typical weight). Along each
conflict, a vertex tells its rival its chance of staying out if that rival were not there. A vertex's odds are its
own factor times all such chances. That is exact on a tree, and goes wrong where there are short loops.
"""

import math

import numpy as np

from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.graphs.features import LIGHTNESS
from qiskit_qgnn.search.lists import bit_rows
from qiskit_qgnn.search.objective import SetObjective
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of

# Chosen on generated graphs, sparse and dense, with and without weights. From about 6 the messages swing.
STRENGTH = 3.4
_SWEEPS = 25
_DAMPING = 0.5
_LARGEST_EXPONENT = 200.0
_WEIGHT_PARTS = 2**30


@kernel
def beliefs(offsets: Ints, rivals: Ints, weights: Ints, seed: int) -> Floats:
    """[vertex]: its chance. The conflicts are updated one by one, in an order that the seed gives."""
    count = len(weights)
    squares = 0.0
    for weight in weights:
        squares += float(weight) * float(weight)
    typical = math.sqrt(squares / count)
    odds = empty(count, np.float64)
    ends = empty((len(rivals) // 2, 2), np.int32)
    messages = empty((len(rivals) // 2, 2), np.float64)  # to each end, from the other
    conflicts = 0
    for vertex in shuffled(count, seed):
        odds[vertex] = math.exp(min(STRENGTH * weights[vertex] / typical, _LARGEST_EXPONENT))
        for other in neighbours_of(offsets, rivals, vertex):
            if other > vertex:
                ends[conflicts, 0] = vertex
                ends[conflicts, 1] = other
                messages[conflicts, 0] = messages[conflicts, 1] = 1.0
                conflicts += 1
    for _ in range(_SWEEPS):
        for at in range(conflicts):
            first_alone = odds[ends[at, 0]] / messages[at, 0]
            second_alone = odds[ends[at, 1]] / messages[at, 1]
            messages[at, 0] = _DAMPING * messages[at, 0] + (1 - _DAMPING) / (1 + second_alone)
            messages[at, 1] = _DAMPING * messages[at, 1] + (1 - _DAMPING) / (1 + first_alone)
            odds[ends[at, 0]] = first_alone * messages[at, 0]
            odds[ends[at, 1]] = second_alone * messages[at, 1]
    for vertex in range(count):
        odds[vertex] /= 1 + odds[vertex]
    return odds


def chances_in(window: Window) -> Floats:
    """[vertex]: those that the window carries or, for any other window, the beliefs within it alone."""
    features = window.search_features
    if features.shape[1] == 1:
        return features[:, 0]
    weights = np.ones(len(window), np.int64)
    if features.size:
        weights += np.rint(_WEIGHT_PARTS * (1 + features[:, LIGHTNESS])).astype(np.int64)
    conflicts = Graph.from_edges(range(len(window)), window.conflicts)
    return beliefs(conflicts.offsets, conflicts.neighbours, weights, 1)


def likeliest(
    objective: SetObjective, candidates: Ints, chances: Floats, *, width: int, picks: int, of_rivals: bool
) -> tuple[list[Ints], list[Window]]:
    """A window for each pick, with the chances as its only feature. The likeliest vertices are dealt out among them."""
    ranked = np.argsort(-chances, kind="stable")[: picks * width]
    members = []
    windows = []
    for first in range(picks):
        places = np.sort(ranked[first::picks])
        rows = bit_rows(*objective.lists, candidates[places], objective.scratch)
        if of_rivals:
            rows ^= ((1 << len(places)) - 1) ^ (1 << np.arange(len(places)))
        members.append(candidates[places])
        windows.append(Window.unchecked(rows, chances[places, None]))
    return members, windows
