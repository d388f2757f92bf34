"""The problems on a graph. In all but the clique, the pairs that can both be chosen are those without an edge."""

from typing import Literal

import numpy as np

from qiskit_qgnn.support.arrays import Ints

Problem = Literal["clique", "independent-set", "vertex-cover"]
PROBLEMS = ("clique", "independent-set", "vertex-cover")


def complement(offsets: Ints, neighbours: Ints) -> tuple[Ints, Ints]:
    """The neighbour lists of the pairs that these lists leave out."""
    n = len(offsets) - 1
    degrees = np.diff(offsets)
    missing = ~np.eye(n, dtype=bool)
    missing[np.repeat(np.arange(n), degrees), neighbours] = False
    return np.append(0, np.cumsum(n - 1 - degrees)), np.nonzero(missing)[1].astype(np.int32)
