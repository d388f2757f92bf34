"""A window with its exact labels."""

from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_

import numpy as np

from qiskit_qgnn.graphs import BitGraph, Window
from qiskit_qgnn.graphs.exact import all_cliques, maximum_cliques
from qiskit_qgnn.search.guides import MAX_DEGREE
from qiskit_qgnn.support.arrays import Floats, Ints

MAX_WHOLE_VERTICES = 28


@dataclass(frozen=True)
class Example:
    """A small graph with its exact labels. A set of vertices is a bit mask, and so also a basis state.

    Attributes:
        graph: What the circuit sees.
        cliques: All its maximum cliques. Empty for a window that a search met.
        good: For such a window, the vertices that lie in a best answer for all the search's candidates.
        source: Shared by the windows of one graph, so that they stay in one fold.
        is_compared: Whether the search compares its scores with those of other windows. It may have no good pick.
        has_sides: Whether a pick sets a vertex to either side, as in max-cut. `good` and `good_picks` are then twice
            as long: first for setting each vertex to 1, and then to 0.
    """

    graph: Window
    cliques: tuple[int, ...]
    good: int = 0
    source: object = field(default=None, compare=False, repr=False)
    is_compared: bool = False
    has_sides: bool = False

    @classmethod
    def label(cls, graph: BitGraph) -> "Example":
        """The example of a whole `graph`, given as bit rows, with its maximum cliques found exactly."""
        return cls(Window(graph), tuple(maximum_cliques(graph)))

    @property
    def clique_number(self) -> int:
        return self.cliques[0].bit_count()

    @cached_property
    def good_picks(self) -> Floats:
        """1 for each vertex that lies in some best answer, else 0."""
        mask = reduce(or_, self.cliques, self.good)
        count = 2 * len(self.graph) if self.has_sides else len(self.graph)
        return np.array([mask >> pick & 1 for pick in range(count)], float)

    @cached_property
    def all_cliques(self) -> Ints:
        """The mask of every clique, of any size."""
        return np.array(all_cliques(self.graph))

    @property
    def is_hard(self) -> bool:
        """Whether picking a vertex of the largest degree can be wrong, or with sides, following the largest field."""
        if self.has_sides:
            fields = self.graph.features[:, 0]
            return not self.good_picks[np.append(fields, -fields).argmax()]
        (scores,) = MAX_DEGREE.scores([self.graph])
        return not self.good_picks[scores >= scores.max() - 1e-9].all()
