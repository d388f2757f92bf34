"""Guides score the vertices of small graphs. One search serves them all, so comparisons are like for like."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from qiskit_qgnn.execution import Executor
from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.graphs.exact import members
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.arrays import Floats

Pick = Literal["top", "sample"]
PICKS = ("top", "sample")


@dataclass(frozen=True)
class Guide:
    """A way to score vertices, and the pick that goes with it.

    Attributes:
        name: What results call it.
        scores: For a batch of graphs, a non-negative score for every vertex.
        pick: "top" takes the highest score, and "sample" draws in proportion to the scores.
        is_quantum: Whether each graph scored is a circuit run.
        work_between_checks: Under a time limit, a level is cut into calls of about this many amplitudes.
    """

    name: str
    scores: Callable[[Sequence[BitGraph]], list[Floats]]
    pick: Pick = "top"
    is_quantum: bool = False
    work_between_checks: float = math.inf


def quantum_guide(model: Model, executor: Executor) -> Guide:
    """Scores each vertex by its probability of reading 1 after the model's circuit."""
    return Guide("quantum", lambda graphs: executor.marginals(model, graphs), is_quantum=True)


def _equal(graphs: Sequence[BitGraph]) -> list[Floats]:
    return [np.ones(len(graph)) for graph in graphs]


def _degrees(graphs: Sequence[BitGraph]) -> list[Floats]:
    return [np.array([row.bit_count() for row in graph], dtype=float) for graph in graphs]


def _triangles(graphs: Sequence[BitGraph]) -> list[Floats]:
    # The degree only breaks ties, which keeps an isolated vertex last in a graph without triangles.
    return [
        np.array(
            [
                sum((row & graph[v]).bit_count() for v in members(row)) / 2 + row.bit_count() / 128
                for row in graph
            ]
        )
        for graph in graphs
    ]


CLASSICAL_GUIDES = {
    guide.name: guide
    for guide in (
        Guide("max-degree", _degrees),
        Guide("max-triangles", _triangles),
        Guide("degree", _degrees, "sample"),
        Guide("uniform", _equal, "sample"),
    )
}
BASELINE = CLASSICAL_GUIDES["max-degree"]
