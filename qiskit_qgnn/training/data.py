"""Data sets: graphs, and the examples that they give."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, product
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from qiskit_qgnn.graphs import BitGraph, Graph, as_graph, read_graphs
from qiskit_qgnn.graphs.families import FAMILIES, draw_weights
from qiskit_qgnn.graphs.features import Context
from qiskit_qgnn.graphs.isomorphism import GraphClasses
from qiskit_qgnn.graphs.problems import QUADRATIC, Problem
from qiskit_qgnn.graphs.quadratic_inputs import as_cut_graph, as_posed_graph
from qiskit_qgnn.search.questions import USUAL_WIDTH
from qiskit_qgnn.support.errors import InputError, check_type
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.support.stored import Record, optional
from qiskit_qgnn.training import quadratic_passes
from qiskit_qgnn.training.example import MAX_WHOLE_VERTICES, Example
from qiskit_qgnn.training.passes import examples_on_a_pass

_MAX_DRAWN_VERTICES = 400
_DRAWS_A_GRAPH = 50  # then a size has few classes left to find
_PASSES_A_GIVEN_GRAPH = 10


class DataSet(Record):
    """Graphs to train or test on.

    A graph is one example, unless it has weights, more than 28 vertices, a `width` or another `problem`.
    Then each window on a pass of the search is one, labelled by the whole graph.

    Attributes:
        family: A random family; "all" graphs of each size up to 7; or "files", the graphs in `files`.
        count: How many to draw for each size in `vertices` and each density in `densities`.
        distinct: Whether to drop isomorphic repeats, so that small sizes may give fewer than `count`.
        keep_easy: The share that is kept of the examples that are not `Example.is_hard`.
        problem: As for `solve`, as is `width`, which is 16 by default.
        weights: The kind of random weights to draw, if any: for the vertices, in max-cut for the edges, and in a
            QUBO for both.
    """

    family: Literal[*FAMILIES, "all", "files"] = "random"  # type: ignore[valid-type]
    vertices: list[Annotated[int, Field(ge=2, le=_MAX_DRAWN_VERTICES)]] = []
    densities: list[Annotated[float, Field(ge=0, le=1)]] = Field(default=[0.5], min_length=1)
    count: int = Field(default=100, ge=1, le=100_000)
    distinct: bool = False
    keep_easy: float = Field(default=1.0, ge=0, le=1)
    files: list[str] = []
    problem: Problem = optional("clique")
    weights: Literal["integers", "narrow", "log-normal", "few", "signs", "normal"] | None = optional(None)
    width: int | None = optional(None, ge=2, le=_MAX_DRAWN_VERTICES)

    @model_validator(mode="after")
    def _has_a_source(self) -> "DataSet":
        has_files = bool(self.files)
        if has_files != (self.family == "files") or has_files == bool(self.vertices):
            raise ValueError('give either vertices, or files with family = "files"')
        if self.family == "all" and max(self.vertices) > 7:
            raise ValueError('family "all" reaches 7 vertices')
        if self.files and self.weights:
            raise ValueError("files carry their own weights; leave out weights")
        return self

    def examples(
        self, rng: np.random.Generator, graphs: Sequence[Graph] = (), context: Context = "crowding"
    ) -> list[Example]:
        """The examples of the given `graphs`, or else of its own, cut for a `context`. `rng` makes every draw."""
        passes = _PASSES_A_GIVEN_GRAPH if graphs or self.files else 1
        source = graphs or self._graphs(rng)
        drawn = (example for graph in source for example in self._label(graph, passes, rng, context))
        return [example for example in drawn if rng.random() < self.keep_easy or example.is_hard]

    def _label(
        self, graph: Graph | BitGraph, passes: int, rng: np.random.Generator, context: Context
    ) -> list[Example]:
        wants_windows = self.weights or self.width or self.problem != "clique"
        if not isinstance(graph, Graph):
            if len(graph) <= MAX_WHOLE_VERTICES and not wants_windows:
                return [Example.label(graph)]
            graph = Graph.from_bits(graph)
        if is_whole(graph) and not wants_windows:
            return [Example.label(small_graph(graph))]
        if self.weights and self.problem != "max-cut":
            graph = replace(graph, weights=draw_weights(self.weights, graph.num_vertices, rng))
        if self.weights and self.problem in QUADRATIC:
            graph = replace(
                graph, edge_weights=draw_weights(self.weights, graph.num_edges, rng).astype(float)
            )
        width = self.width or USUAL_WIDTH
        if width > MAX_WHOLE_VERTICES and context != "local":
            raise InputError(
                f"width is {width}; only a local ansatz trains on more than {MAX_WHOLE_VERTICES}"
            )
        if self.problem in QUADRATIC:
            met = (quadratic_passes.examples_on_a_pass(graph, width, rng, context) for _ in range(passes))
        else:
            met = (examples_on_a_pass(graph, self.problem, width, rng, context) for _ in range(passes))
        return list(dict.fromkeys(chain.from_iterable(met)))

    def _graphs(self, rng: np.random.Generator) -> Iterator[Graph | BitGraph]:
        is_new = GraphClasses().add if self.distinct else lambda _: True
        if self.family == "files":
            read = (each for file in self.files for each in read_graphs(file, problem=self.problem))
            for graph in (as_training_graph(each, self.problem) for each in read):
                if self.problem in QUADRATIC or not is_whole(graph) or is_new(graph.to_bits()):
                    yield graph
        elif self.family == "all":
            from networkx import graph_atlas_g

            yield from (as_graph(graph).to_bits() for graph in graph_atlas_g() if len(graph) in self.vertices)
        else:
            for n, density in product(self.vertices, self.densities):
                draws = (FAMILIES[self.family](n, density, rng) for _ in range(_DRAWS_A_GRAPH * self.count))
                yield from islice(filter(is_new, draws), self.count)


def as_training_graph(given: Any, problem: Problem) -> Graph:
    if problem == "qubo":
        return as_posed_graph(given, may_be_conflicts=False)
    return as_cut_graph(given) if problem == "max-cut" else as_graph(given)


def is_whole(graph: Graph) -> bool:
    """Whether one circuit without fields takes all of the graph."""
    return graph.num_vertices <= MAX_WHOLE_VERTICES and graph.weights is None


def small_graph(graph: Graph) -> BitGraph:
    """The graph as one circuit's input, or a refusal that names it."""
    if not 1 <= graph.num_vertices <= MAX_WHOLE_VERTICES:
        raise InputError(
            f"{graph.name or 'a graph'} has {graph.num_vertices:,} vertices; "
            f"one circuit here takes 1 to {MAX_WHOLE_VERTICES}"
        )
    return graph.to_bits()


def make_examples(
    data: Sequence[DataSet],
    seed: int,
    *task: int,
    graphs: Sequence[Graph] = (),
    context: Context = "crowding",
) -> list[Example]:
    """The labelled examples of several data sets, in one list.

    Args:
        data: The data sets, each drawn from a random stream of its own.
        seed: Fixes the graphs. Further whole numbers, `task`, give other streams of the same seed.
        graphs: Your own graphs. They are then the only ones, labelled as the first data set says.
        context: That of the ansatz which will read the windows.
    """
    if graphs:
        return data[0].model_copy(update={"weights": None}).examples(stream(seed, *task, 0), graphs, context)
    examples = []
    for index, part in enumerate(data):
        check_type("a data set", part, DataSet, "a DataSet; evaluate takes your own graphs as they are")
        # Sorting out isomorphic repeats is slow, and every fold of a cross-validation asks for the same graphs.
        if part.distinct and not part.files:
            examples += _remembered(part.model_dump_json(), context, seed, *task, index)
        else:
            examples += part.examples(stream(seed, *task, index), context=context)
    return examples


@lru_cache(maxsize=32)
def _remembered(part: str, context: Context, seed: int, *task: int) -> list[Example]:
    return DataSet.model_validate_json(part).examples(stream(seed, *task), context=context)


def paper_test_data(sizes: Sequence[int] = range(2, 17), count: int = 200) -> list[DataSet]:
    """A data set for each size, as in the clique paper's Table 2. Up to 6 vertices it holds every graph.

    Args:
        sizes: The numbers of vertices.
        count: How many distinct random graphs of density 0.5 each larger size gets.
    """
    return [
        DataSet(family="all" if n <= 6 else "random", vertices=[n], count=count, distinct=True) for n in sizes
    ]
