"""From graphs and options to results."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from qiskit_qgnn.execution import make_executor
from qiskit_qgnn.graphs import Graph, GraphLike, as_graph
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide, quantum_guide
from qiskit_qgnn.search.guides import PICKS, Pick
from qiskit_qgnn.search.lockstep import drive, in_step
from qiskit_qgnn.search.recursion import MAX_WIDTH, Search
from qiskit_qgnn.solver.result import Baseline, Result, Step
from qiskit_qgnn.support.errors import check_choice, check_count
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream
from qiskit_qgnn.support.stored import PathName

DEFAULT_WIDTH = 16
MAX_RUNS = 100_000


@dataclass(frozen=True)
class Progress:
    """Where a search stands after a level."""

    graphs_done: int
    graphs: int
    circuits: int
    best_size: int


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keyword options of `solve` and `solve_many`."""

    problem: str = "clique"
    model: PathName | Model = "default"
    backend: Any = "exact"
    guide: str | Guide = "quantum"
    pick: Pick | None = None
    runs: int = 8
    width: int | None = None
    shots: int | None = None
    seed: Seed = None
    progress: Callable[[Progress], None] | None = None

    def __post_init__(self) -> None:
        check_choice("problem", self.problem, ["clique"])
        if not isinstance(self.guide, Guide):
            check_choice("guide", self.guide, ["quantum", *CLASSICAL_GUIDES])
        if self.pick is not None:
            check_choice("pick", self.pick, PICKS)
        check_count("runs", self.runs, 1, MAX_RUNS)
        if self.width is not None:
            check_count("width", self.width, 2, MAX_WIDTH)


def solve(graph: GraphLike, **options: Any) -> Result:
    """Find a large clique. The options are the fields of `Options`."""
    return solve_many([graph], **options)[0]


def solve_many(graphs: Iterable[GraphLike], **options: Any) -> list[Result]:
    """`solve` for many graphs at once. They advance in step, so each level is one batch of circuits."""
    chosen = Options(**options)
    converted = [as_graph(graph) for graph in graphs]
    seed, model = resolve_seed(chosen.seed), load_model(chosen.model)
    width = chosen.width or min(DEFAULT_WIDTH, model.checked_width or DEFAULT_WIDTH)
    executor = make_executor(chosen.backend, shots=chosen.shots, seed=stream(seed, 0))
    if chosen.guide == "quantum":
        executor.check_width(min(width, max((graph.num_vertices for graph in converted), default=0)))
        guide = quantum_guide(model, executor)
    else:
        guide = chosen.guide if isinstance(chosen.guide, Guide) else CLASSICAL_GUIDES[chosen.guide]
    guide = replace(guide, pick=chosen.pick or guide.pick)

    def search_with(guide: Guide, report: Callable[[Progress], None] | None) -> list[Search]:
        searches = [
            Search(graph, guide, width, stream(seed, 1, index)) for index, graph in enumerate(converted)
        ]
        task = in_step([search.run(chosen.runs) for search in searches])
        drive(task, guide, lambda: report(_progress(searches)) if report else None)
        return searches

    started = time.perf_counter()
    searches = search_with(guide, chosen.progress)
    seconds = (time.perf_counter() - started) / max(len(converted), 1)
    baselines = search_with(CLASSICAL_GUIDES["max-degree"], None)
    return [
        _result(search, baseline, executor.shots or 0, seconds, seed)
        for search, baseline in zip(searches, baselines, strict=True)
    ]


def _progress(searches: list[Search]) -> Progress:
    circuits = sum(len(search.asked) for search in searches if search.guide.is_quantum)
    done = sum(search.finished for search in searches)
    return Progress(done, len(searches), circuits, max(len(search.best) for search in searches))


def _labels(graph: Graph, vertices: Iterable[int]) -> tuple[Any, ...]:
    return tuple(graph.labels[vertex] for vertex in vertices)


def _checked_answer(search: Search) -> tuple[Any, ...]:
    vertices = sorted(move.vertex for move in search.best)
    if not search.graph.is_clique(vertices):
        raise RuntimeError("the search returned a set that is not a clique; please report this graph")
    return _labels(search.graph, vertices)


def _result(search: Search, baseline: Search, shots: int, seconds: float, seed: int) -> Result:
    graph, is_quantum = search.graph, search.guide.is_quantum
    circuits = len(search.asked) * is_quantum
    return Result(
        problem="clique",
        num_vertices=graph.num_vertices,
        num_edges=graph.num_edges,
        vertices=_checked_answer(search),
        upper_bound=search.bound,
        guide=search.guide.name,
        circuits=circuits,
        shots=circuits * shots,
        quantum_picks=search.guided_picks * is_quantum,
        classical_picks=search.forced_picks + search.guided_picks * (not is_quantum),
        seconds=seconds,
        baseline=Baseline(_checked_answer(baseline)),
        seed=seed,
        notes=graph.notes,
        steps=tuple(
            Step(graph.labels[move.vertex], move.by, _labels(graph, move.window), move.scores)
            for move in search.best
        ),
    )
