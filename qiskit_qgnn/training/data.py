"""Graphs with exact labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from operator import or_
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.graphs.exact import maximum_cliques
from qiskit_qgnn.graphs.families import FAMILIES
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.support.stored import Record

MAX_TRAINING_VERTICES = 28


@dataclass(frozen=True)
class Example:
    """A graph and all its maximum cliques, each a bit mask and so also a basis state."""

    graph: BitGraph
    cliques: tuple[int, ...]

    @classmethod
    def label(cls, graph: BitGraph) -> "Example":
        return cls(graph, tuple(maximum_cliques(graph)))

    @property
    def clique_number(self) -> int:
        return self.cliques[0].bit_count()

    @cached_property
    def good_picks(self) -> Floats:
        """1 for each vertex that lies in some maximum clique, else 0."""
        return (reduce(or_, self.cliques) >> np.arange(len(self.graph)) & 1).astype(float)

    @property
    def is_hard(self) -> bool:
        """Whether picking a vertex of the largest degree can be wrong."""
        degrees = np.array([neighbours.bit_count() for neighbours in self.graph])
        return not self.good_picks[degrees == degrees.max()].all()


class DataSet(Record):
    """`count` draws from a family for each size and density.

    Every hard graph is kept, and the share `keep_easy` of the others.
    """

    family: Literal["random", "regular", "planted", "overlapping", "window"] = "random"
    vertices: list[Annotated[int, Field(ge=2, le=MAX_TRAINING_VERTICES)]] = Field(min_length=1)
    densities: list[Annotated[float, Field(ge=0, le=1)]] = Field(default=[0.5], min_length=1)
    count: int = Field(ge=1, le=100_000)
    keep_easy: float = Field(default=1.0, ge=0, le=1)

    def examples(self, rng: np.random.Generator) -> list[Example]:
        drawn = (
            Example.label(FAMILIES[self.family](n, density, rng))
            for n, density, _ in product(self.vertices, self.densities, range(self.count))
        )
        return [example for example in drawn if rng.random() < self.keep_easy or example.is_hard]


def make_examples(data: Sequence[DataSet], seed: int, *task: int) -> list[Example]:
    """The examples of several data sets, each drawn from its own stream."""
    return [
        example for index, part in enumerate(data) for example in part.examples(stream(seed, *task, index))
    ]
