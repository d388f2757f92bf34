"""The classical ceiling for a window: a guide that lists all its answers, on the windows that the circuit gets."""

import numpy as np
from numba import njit

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.search import Guide

STRENGTH = 24.0  # for a window's heaviest vertex; the best of 8, 14 and 24 on the tuning graphs


@njit
def _marginals(rows: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Each vertex's chance, if a set without conflicts has a chance in proportion to the product of its factors."""
    sets = [0]
    chances = [1.0]
    for vertex in range(len(rows)):
        for at in range(len(sets)):
            if not sets[at] & ~rows[vertex]:
                sets.append(sets[at] | 1 << vertex)
                chances.append(chances[at] * factors[vertex])
    totals = np.zeros(len(rows))
    for at in range(len(sets)):
        for vertex in range(len(rows)):
            totals[vertex] += chances[at] * (sets[at] >> vertex & 1)
    return totals / sum(chances)


def _scores(window: Window) -> np.ndarray:
    weights = 1 + window.features[:, 0] if window.features.size else np.ones(len(window))
    return _marginals(np.array(window.rows), np.exp(STRENGTH * weights))


ENUMERATION = Guide("enumeration", lambda windows: list(map(_scores, windows)), context="beliefs")
