"""The exact chance that one pass of the paper's R(.) ends in a maximum clique, with no sampling noise.

A pass succeeds only if every pick lies in a maximum clique of what is left, so few subgraphs matter.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.graphs.exact import induced, members
from qiskit_qgnn.search.guides import Pick
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.training.example import Example

_TIE = 1e-6


@lru_cache(maxsize=2**17)
def _good_moves(graph: BitGraph) -> tuple[tuple[int, BitGraph], ...]:
    """Each good pick and the graph that it leaves. There are none where no pick can go wrong."""
    if len({row.bit_count() for row in graph}) <= 1 and (
        not graph or graph[0].bit_count() in (0, len(graph) - 1)
    ):
        return ()
    good = np.flatnonzero(Example.label(graph).good_picks).tolist()
    return tuple((vertex, induced(graph, members(graph[vertex]))) for vertex in good)


def subgraphs_met(graphs: Sequence[BitGraph]) -> list[BitGraph]:
    """All that a successful pass may ask its guide about, smallest first."""
    met: dict[BitGraph, None] = {}
    while graphs := [graph for graph in dict.fromkeys(graphs) if graph not in met and _good_moves(graph)]:
        met.update(dict.fromkeys(graphs))
        graphs = [rest for graph in graphs for _, rest in _good_moves(graph)]
    return sorted(met, key=len)


def success_chances(graphs: Sequence[BitGraph], scores: Mapping[BitGraph, Floats], pick: Pick) -> list[float]:
    """`scores` holds the guide's scores for `subgraphs_met(graphs)`, in that order."""
    chances: dict[BitGraph, float] = {}
    for graph, row in scores.items():
        values = row.tolist()
        least = max(values) - _TIE
        weights = (
            [float(value >= least) for value in values]
            if pick == "top"
            else [value + 1e-12 for value in values]
        )
        chances[graph] = sum(
            weights[vertex] * chances.get(rest, 1.0) for vertex, rest in _good_moves(graph)
        ) / sum(weights)
    return [chances.get(graph, 1.0) for graph in graphs]
