"""Graphs with exact labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import islice, product
from operator import or_
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from qiskit_qgnn.graphs import BitGraph, Graph, as_graph, read_graphs
from qiskit_qgnn.graphs.exact import all_cliques, maximum_cliques
from qiskit_qgnn.graphs.families import FAMILIES
from qiskit_qgnn.graphs.isomorphism import GraphClasses
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError, check_type
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.support.stored import Record

MAX_TRAINING_VERTICES = 28
_DRAWS_A_GRAPH = 50  # then a size has few classes left to find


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

    @cached_property
    def all_cliques(self) -> Ints:
        return np.array(all_cliques(self.graph))

    @property
    def is_hard(self) -> bool:
        """Whether picking a vertex of the largest degree can be wrong."""
        degrees = np.array([neighbours.bit_count() for neighbours in self.graph])
        return not self.good_picks[degrees == degrees.max()].all()


class DataSet(Record):
    """`count` graphs of a random family for each size and density, or "all" graphs of each size, or "files".

    With `distinct`, no two are isomorphic, so small sizes may give fewer than `count`. Every hard graph
    is kept, and the share `keep_easy` of the others.
    """

    family: Literal[
        "random", "regular", "planted", "overlapping", "communities", "window", "all", "files"
    ] = "random"
    vertices: list[Annotated[int, Field(ge=2, le=MAX_TRAINING_VERTICES)]] = []
    densities: list[Annotated[float, Field(ge=0, le=1)]] = Field(default=[0.5], min_length=1)
    count: int = Field(default=100, ge=1, le=100_000)
    distinct: bool = False
    keep_easy: float = Field(default=1.0, ge=0, le=1)
    files: list[str] = []

    @model_validator(mode="after")
    def _has_a_source(self) -> "DataSet":
        if (self.family == "files") != bool(self.files) or bool(self.files) == bool(self.vertices):
            raise ValueError('give either vertices, or files with family = "files"')
        if self.family == "all" and max(self.vertices) > 7:
            raise ValueError('family "all" reaches 7 vertices')
        return self

    def examples(self, rng: np.random.Generator) -> list[Example]:
        drawn = map(Example.label, self._graphs(rng))
        return [example for example in drawn if rng.random() < self.keep_easy or example.is_hard]

    def _graphs(self, rng: np.random.Generator) -> Iterator[BitGraph]:
        is_new = GraphClasses().add if self.distinct else lambda _: True
        if self.family == "files":
            yield from filter(
                is_new, (small_graph(graph) for file in self.files for graph in read_graphs(file))
            )
        elif self.family == "all":
            from networkx import graph_atlas_g

            yield from (as_graph(graph).to_bits() for graph in graph_atlas_g() if len(graph) in self.vertices)
        else:
            for n, density in product(self.vertices, self.densities):
                draws = (FAMILIES[self.family](n, density, rng) for _ in range(_DRAWS_A_GRAPH * self.count))
                yield from islice(filter(is_new, draws), self.count)


def small_graph(graph: Graph, most: int = MAX_TRAINING_VERTICES) -> BitGraph:
    """The graph as one circuit's input, or a refusal that names it."""
    if not 1 <= graph.num_vertices <= most:
        raise InputError(
            f"{graph.name or 'a graph'} has {graph.num_vertices:,} vertices; one circuit here takes 1 to {most}"
        )
    return graph.to_bits()


def make_examples(data: Sequence[DataSet], seed: int, *task: int) -> list[Example]:
    """The examples of several data sets, each drawn from its own stream."""
    examples = []
    for index, part in enumerate(data):
        check_type("a data set", part, DataSet, "a DataSet; evaluate takes your own graphs as they are")
        # Sorting out isomorphic repeats is slow, and every fold of a cross-validation asks for the same graphs.
        if part.distinct and not part.files:
            examples += _remembered(part.model_dump_json(), seed, *task, index)
        else:
            examples += part.examples(stream(seed, *task, index))
    return examples


@lru_cache(maxsize=32)
def _remembered(part: str, seed: int, *task: int) -> list[Example]:
    return DataSet.model_validate_json(part).examples(stream(seed, *task))


def paper_test_data(sizes: Sequence[int] = range(2, 17), count: int = 200) -> list[DataSet]:
    """The paper's Table 2: every graph of up to 6 vertices, and distinct random ones of density 0.5 above."""
    return [
        DataSet(family="all" if n <= 6 else "random", vertices=[n], count=count, distinct=True) for n in sizes
    ]
