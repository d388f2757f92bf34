"""The problems on a graph: a heaviest set without conflicts, what that set leaves out, or a heaviest cut."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.arrays import Ints

Problem = Literal["clique", "independent-set", "vertex-cover", "max-cut", "qubo"]
QUADRATIC = ("max-cut", "qubo")


class SetProblem(NamedTuple):
    """`pairs` makes a graph on the same vertices, whose edges are the conflicts or else all the other pairs."""

    edges_conflict: bool
    is_cover: bool = False
    pairs: Callable[[Graph], Graph] = lambda graph: graph

    def count_conflicts(self, pairs: int, edges: int) -> int:
        return edges if self.edges_conflict else pairs - edges


PROBLEMS: dict[Problem, SetProblem] = {
    "clique": SetProblem(edges_conflict=False),
    "independent-set": SetProblem(edges_conflict=True),
    "vertex-cover": SetProblem(edges_conflict=True, is_cover=True),
}


def complement(offsets: Ints, neighbours: Ints) -> tuple[Ints, Ints]:
    """The neighbour lists of the pairs that these lists leave out."""
    n = len(offsets) - 1
    degrees = np.diff(offsets)
    missing = ~np.eye(n, dtype=bool)
    missing[np.repeat(np.arange(n), degrees), neighbours] = False
    return np.append(0, np.cumsum(n - 1 - degrees)), np.nonzero(missing)[1].astype(np.int32)
