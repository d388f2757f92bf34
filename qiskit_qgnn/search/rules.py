"""The classical guides' rules, compiled. Each reads the same features as the circuit does.

`features` has no column where they are all zero.
"""

import math

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.features import (
    COST,
    CROWDING,
    LIGHTNESS,
    MEAN_CROWDING,
    OUTSIDE_RIVALS,
    POOL_STRENGTH,
    RIVAL_OVERLAP,
)
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty

_TIE_BREAK = 0.01  # far below one edge, and far above the noise that breaks the ties which remain


@inlined
def _feature(features: Floats, vertex: int, column: int) -> float:
    return features[vertex, column] if column < features.shape[1] else 0.0


@inlined
def _weight(features: Floats, vertex: int) -> float:
    return max(1 + _feature(features, vertex, LIGHTNESS), 1e-12)


@inlined
def _whole_degree(features: Floats, vertex: int) -> float:
    """Among sparse conflicts, the rivals in the whole graph decide, and then those that are crowded themselves."""
    mean = features[vertex, MEAN_CROWDING]
    crowding = mean + 2 * features[vertex, CROWDING] / math.exp(mean / 2)
    return len(features) - math.exp(crowding) - _TIE_BREAK * features[vertex, COST]


@kernel
def degrees(rows: Ints, features: Floats) -> Floats:
    """The most weight for that of its rivals. With equal weights, the score is the degree."""
    scores = empty(len(rows), np.float64)
    for vertex in range(len(rows)):
        if _feature(features, vertex, MEAN_CROWDING):
            scores[vertex] = _whole_degree(features, vertex)
            continue
        with_rivals = 0.0
        for other in range(len(rows)):
            with_rivals += (1 - (rows[vertex] >> other & 1)) * _weight(features, other)
        scores[vertex] = len(rows) - with_rivals / _weight(features, vertex)
        scores[vertex] += _TIE_BREAK * _feature(features, vertex, POOL_STRENGTH + 1)
    return scores


def listed_degrees(window: Window) -> Floats:
    """The same from a list of conflicts, with those that the window's edge cuts."""
    features = np.zeros((len(window), OUTSIDE_RIVALS + 1))
    given = window.features[:, : OUTSIDE_RIVALS + 1]
    features[:, : given.shape[1]] = given
    weights = np.maximum(1 + features[:, LIGHTNESS], 1e-12)
    pairs = window.conflicts
    inside = np.bincount(pairs.reshape(-1), weights[pairs[:, ::-1]].reshape(-1), len(window))
    return len(window) - inside / weights - np.exp(features[:, OUTSIDE_RIVALS])


@kernel
def triangles(rows: Ints, features: Floats) -> Floats:
    """The most triangles, each counted by the cube of its mean weight. Edges only break ties."""
    scores = empty(len(rows), np.float64)
    for vertex in range(len(rows)):
        if _feature(features, vertex, MEAN_CROWDING):
            # A pick loses the triangles of its rivals, and fewer where those conflict with each other.
            scores[vertex] = _whole_degree(features, vertex) + _TIE_BREAK * features[vertex, RIVAL_OVERLAP]
            continue
        own, score = _weight(features, vertex), 0.0
        for second in range(len(rows)):
            if rows[vertex] >> second & 1:
                pair, common = own + _weight(features, second), rows[vertex] & rows[second]
                score += (pair / 2) ** 3.0 / 128
                for third in range(second):
                    score += (common >> third & 1) * ((pair + _weight(features, third)) / 3) ** 3.0
        scores[vertex] = score + _TIE_BREAK * _feature(features, vertex, POOL_STRENGTH + 1)
    return scores
