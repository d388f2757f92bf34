"""The compiled steps that both searches use to fill in a window's features."""

import math

from qiskit_qgnn.graphs.features import write_weight_features
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined


@inlined
def write_weights(weights: Ints, window: Ints, rows: Ints, features: Floats) -> float:
    """Write the features that the weights give, from the rows of compatible pairs. Returns the largest weight."""
    largest = 1.0
    for vertex in window:
        largest = max(largest, weights[vertex])
    for index in range(len(window)):
        rival_lightness = 0.0
        for other in range(len(window)):
            if other != index and not rows[index] >> other & 1:
                rival_lightness += weights[window[other]] / largest - 1
        write_weight_features(features[index], weights[window[index]] / largest, rival_lightness)
    return largest


@inlined
def centre(features: Floats, column: int) -> float:
    """Take a column's mean from it, and return that mean."""
    mean = 0.0
    for index in range(len(features)):
        mean += features[index, column] / len(features)
    for index in range(len(features)):
        features[index, column] -= mean
    return mean


@inlined
def write_belief(features: Floats, index: int, column: int, odds: float) -> None:
    """A vertex's chance, and in the next column its log odds."""
    features[index, column] = odds / (1 + odds) - 0.3
    features[index, column + 1] = min(max(math.log(odds) / 6, -1.0), 1.0)
