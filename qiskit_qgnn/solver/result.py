"""What a search found, and what it cost."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.search import Settings
from qiskit_qgnn.search.guides import BASELINE
from qiskit_qgnn.search.recursion import Search
from qiskit_qgnn.support.text import plural, printable, readable


def _plain(labels: tuple[Hashable, ...]) -> list[Any]:
    return [label.item() if isinstance(label, np.generic) else label for label in labels]


@dataclass(frozen=True)
class Step:
    """How one vertex of the answer was chosen. A guide's pick keeps its window and the scores."""

    vertex: Hashable
    by: Literal["guide", "classical"]
    window: tuple[Hashable, ...] = ()
    scores: tuple[float, ...] = ()


@dataclass(frozen=True)
class Baseline:
    """What the same search, with the same settings, finds with the max-degree guide."""

    vertices: tuple[Hashable, ...]

    @property
    def size(self) -> int:
        return len(self.vertices)


@readable
@dataclass(frozen=True, kw_only=True)
class Result:
    """The answer for one graph.

    Attributes:
        name: The file that the graph came from, if any.
        vertices: The chosen guide's own answer, by label, checked against the graph.
        upper_bound: No clique or independent set is larger, by a colouring. None for a cover.
        lower_bound: No vertex cover is smaller. None for the other problems.
        width: The most qubits that a circuit was allowed.
        circuits: Distinct circuits that this graph's search needed.
        shots: Their shots in total, or 0 where none were taken.
        quantum_picks: Picks made from a circuit's output, over all runs.
        classical_picks: All other picks: forced moves, and those of a classical guide.
        seconds: The wall time of both searches, shared equally among graphs solved together.
        jobs: Those that the whole run has completed, if it keeps a journal.
        qpu_seconds: What the whole run has spent: billed on hardware, and forecast on a fake device.
        run_dir: The folder of its journal.
        stopped: Why the search or its baseline ended early, if so. Classical picks finished the passes under way.
        seed: Repeats this result. With shots, solve the same graphs together again.
        notes: What was changed or ignored in the input.
        steps: How each vertex of the answer was chosen; for a cover, each vertex left out.
    """

    name: str
    problem: str
    num_vertices: int
    num_edges: int
    vertices: tuple[Hashable, ...]
    upper_bound: int | None
    lower_bound: int | None
    guide: str
    width: int
    circuits: int
    shots: int
    quantum_picks: int
    classical_picks: int
    seconds: float = field(compare=False)
    baseline: Baseline
    jobs: int = 0
    qpu_seconds: float = field(default=0.0, compare=False)
    run_dir: str | None = field(default=None, compare=False)
    stopped: str | None = None
    seed: int
    notes: tuple[str, ...]
    steps: tuple[Step, ...] = field(repr=False)

    @property
    def size(self) -> int:
        return len(self.vertices)

    @property
    def optimal(self) -> bool:
        """True only when the bound proves it. False means unknown."""
        return self.size in (self.upper_bound, self.lower_bound)

    def to_dict(self) -> dict[str, Any]:
        """What `qgnn solve --json` prints."""
        shown = {name: value for name, value in vars(self).items() if name != "steps"}
        del shown["lower_bound" if self.lower_bound is None else "upper_bound"]
        baseline = {
            "guide": BASELINE.name,
            "size": self.baseline.size,
            "vertices": _plain(self.baseline.vertices),
        }
        return {
            "size": self.size,
            "optimal": self.optimal,
            **shown,
            "vertices": _plain(self.vertices),
            "baseline": baseline,
        }

    def __str__(self) -> str:
        bound = (
            f"at most {self.upper_bound:,}" if self.lower_bound is None else f"at least {self.lower_bound:,}"
        )
        proof = "proved optimal" if self.optimal else f"not proved optimal ({bound})"
        names = ", ".join(printable(label) for label in self.vertices[:100])
        widest = f" of up to {min(self.width, self.num_vertices)} qubits" if self.circuits else ""
        lines = {
            "file": printable(self.name),
            "graph": f"{plural(self.num_vertices, 'vertex', 'vertices')}, {plural(self.num_edges, 'edge')}",
            self.problem: f"size {self.size:,}, {proof}",
            "vertices": names + (f" and {self.size - 100:,} more" if self.size > 100 else ""),
            "baseline": f"size {self.baseline.size:,} with the {BASELINE.name} guide in the same search",
            "picks": f"{self.quantum_picks:,} quantum, {self.classical_picks:,} classical ({self.guide} guide)",
            "cost": f"{plural(self.circuits, 'circuit')}{widest}, {self.shots:,} shots, {self.seconds:.2f} s, "
            f"seed {self.seed}",
            "jobs": f"{self.jobs:,}, {self.qpu_seconds:.1f} QPU seconds" if self.jobs else "",
            "journal": printable(self.run_dir or ""),
            "stopped": self.stopped,
            "notes": "; ".join(self.notes),
        }
        width = max(map(len, lines))
        return "\n".join(f"{name:<{width}}  {text}" for name, text in lines.items() if text)


def _labels(graph: Graph, vertices: Iterable[int]) -> tuple[Any, ...]:
    return tuple(map(graph.labels.__getitem__, vertices))


def _checked_answer(search: Search, problem: str) -> tuple[Any, ...]:
    graph, vertices = search.space.graph, sorted(search.best)
    pairs = len(vertices) * (len(vertices) - 1) // 2
    if graph.edges_among(vertices) != (pairs if problem == "clique" else 0):
        raise RuntimeError(f"the search returned a set that is no {problem}; please report this graph")
    if problem == "vertex-cover":
        vertices = [vertex for vertex in range(graph.num_vertices) if vertex not in search.best]
    return _labels(graph, vertices)


def make_result(search: Search, baseline: Search, settings: Settings, shots: int, seconds: float) -> Result:
    graph = search.space.graph
    is_quantum = search.guide.is_quantum
    is_cover = settings.problem == "vertex-cover"
    circuits = len(search.asked) * is_quantum
    return Result(
        name=graph.name,
        problem=settings.problem,
        num_vertices=graph.num_vertices,
        num_edges=graph.num_edges,
        vertices=_checked_answer(search, settings.problem),
        upper_bound=None if is_cover else search.space.bound,
        lower_bound=graph.num_vertices - search.space.bound if is_cover else None,
        guide=search.guide.name,
        width=search.width,
        circuits=circuits,
        shots=circuits * shots,
        quantum_picks=search.guided_picks * is_quantum,
        classical_picks=search.classical_picks + search.guided_picks * (not is_quantum),
        seconds=seconds,
        baseline=Baseline(_checked_answer(baseline, settings.problem)),
        stopped=search.stopped or baseline.stopped,
        seed=settings.seed,
        notes=graph.notes,
        steps=tuple(
            Step(
                graph.labels[vertex],
                "guide",
                _labels(graph, choice.window.tolist()),
                tuple(choice.scores.tolist()),
            )
            if choice
            else Step(graph.labels[vertex], "classical")
            for vertex, choice in search.best.items()
        ),
    )
