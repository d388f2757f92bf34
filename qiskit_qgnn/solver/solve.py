"""From graphs and options to results."""

import re
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from qiskit_qgnn.backends import Backend
from qiskit_qgnn.graphs import Graph, GraphLike, as_graphs
from qiskit_qgnn.ibm.cost import Estimate
from qiskit_qgnn.ibm.journal import FILE_NAME, Journal
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide, Settings, quantum_guide, run_searches
from qiskit_qgnn.search.recursion import Search
from qiskit_qgnn.simulator import check_state_fits
from qiskit_qgnn.solver import stored
from qiskit_qgnn.solver.options import Options, Progress
from qiskit_qgnn.solver.planning import forecast, settle
from qiskit_qgnn.solver.result import Baseline, Result, Step
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.seeds import resolve_seed, stream
from qiskit_qgnn.support.stored import PathName, validate


def solve(graph: GraphLike, **options: Any) -> Result:
    """Find a large clique. The keyword options are the fields of `Options`."""
    return solve_many([graph], **options)[0]


def solve_many(graphs: Iterable[GraphLike], **options: Any) -> list[Result]:
    """`solve` for many graphs at once. They advance in step, so each level is one batch of circuits."""
    converted, chosen, model, backend = _prepare(graphs, options)
    if chosen.guide != "quantum":
        guide = chosen.guide if isinstance(chosen.guide, Guide) else CLASSICAL_GUIDES[chosen.guide]
        return _search(converted, guide, settle(converted, chosen, model, backend), chosen, backend.shots)

    with backend.open_journal(lambda: stored.describe(converted, chosen, model)) as journal:
        if journal:
            journal.set_fact("names", stored.describe_names(converted))
            settings = Settings(
                **journal.remember("settings", lambda: asdict(settle(converted, chosen, model, backend)))
            )
        else:
            settings = settle(converted, chosen, model, backend)
        if backend.name in ("exact", "aer"):
            check_state_fits(min(settings.width, max((graph.num_vertices for graph in converted), default=0)))
        seed = resolve_seed(stream(settings.seed, 0))
        with backend.open_executor(
            journal, seed, lambda: forecast(converted, settings, model, backend), chosen.scheduler
        ) as executor:
            results = _search(converted, quantum_guide(model, executor), settings, chosen, backend.shots)
        if journal is None:
            return results
        folder = str(journal.folder) if journal.folder else None
        return [
            replace(each, jobs=journal.jobs_done(), qpu_seconds=journal.spent(), run_dir=folder)
            for each in results
        ]


def estimate(graphs: Iterable[GraphLike], **options: Any) -> Estimate:
    """What `solve_many` would cost on a real or fake device. Nothing is submitted or stored."""
    converted, chosen, model, backend = _prepare(graphs, options)
    if chosen.guide != "quantum":
        raise InputError("a classical guide runs no circuit, so there is no cost to estimate")
    return forecast(converted, settle(converted, chosen, model, backend), model, backend)


def resume(run_dir: PathName, **options: Any) -> list[Result]:
    """Carry on the search that a run folder holds, and return its results. No finished job runs again.

    The options may raise `max_qpu_seconds`, change `mode`, add callbacks, or pass the `backend` object
    that the run began with.
    """
    if not Path(run_dir, FILE_NAME).is_file():
        raise InputError(f"{run_dir} holds no {FILE_NAME}; give the folder that the run printed")
    with closing(Journal(Path(run_dir))) as journal:
        task, names, spending = (journal.fact(name) for name in ("task", "names", "spending"))
    if not task or task["kind"] != "solve" or names is None:
        raise InputError(f"{run_dir} holds no search; to carry on training, repeat its command")
    graphs, kept = stored.restore(task, names)
    where = task["where"]
    if "backend" not in options and not re.fullmatch(r"aer|(ibm|fake)_\w+", where["backend"]):
        raise InputError(
            f"{run_dir} began on the object {where['backend']}; in Python, pass the same one to resume as backend"
        )
    if where["profile"]:
        from qiskit_qgnn.transpile import Profile

        where["profile"] = validate(Profile, where["profile"], run_dir)
    return solve_many(
        graphs,
        **{**kept, **where, "mode": spending["mode"] if spending else "job", **options, "run_dir": run_dir},
    )


def _prepare(
    graphs: Iterable[GraphLike], options: dict[str, Any]
) -> tuple[list[Graph], Options, Model, Backend]:
    chosen = Options(**options)
    if chosen.seed is not None:
        chosen = replace(chosen, seed=resolve_seed(chosen.seed))
    backend = Backend(chosen)
    model = load_model(chosen.model or ("hardware" if backend.is_device else "default"))
    if model.observable != "bits":
        raise InputError(
            f"this is a {model.observable} model, which estimates a size; use it with clique-number"
        )
    return as_graphs(graphs), chosen, model, backend


def _search(
    graphs: list[Graph], guide: Guide, settings: Settings, options: Options, shots: int | None
) -> list[Result]:
    def report(searches: list[Search]) -> None:
        if options.progress:
            circuits = sum(len(search.asked) for search in searches) * guide.is_quantum
            done, best = (
                sum(search.finished for search in searches),
                max(len(search.best) for search in searches),
            )
            options.progress(Progress(done, len(searches), circuits, best))

    started = time.perf_counter()
    searches = run_searches(graphs, replace(guide, pick=options.pick or guide.pick), settings, report)
    seconds = (time.perf_counter() - started) / max(len(graphs), 1)
    baselines = run_searches(graphs, CLASSICAL_GUIDES["max-degree"], settings)
    pairs = zip(searches, baselines, strict=True)
    return [_result(search, baseline, shots or 0, seconds, settings.seed) for search, baseline in pairs]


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
        name=graph.name,
        problem="clique",
        num_vertices=graph.num_vertices,
        num_edges=graph.num_edges,
        vertices=_checked_answer(search),
        upper_bound=search.bound,
        guide=search.guide.name,
        width=search.width,
        circuits=circuits,
        shots=circuits * shots,
        quantum_picks=search.guided_picks * is_quantum,
        classical_picks=search.forced_picks + search.guided_picks * (not is_quantum),
        seconds=seconds,
        baseline=Baseline(_checked_answer(baseline)),
        stopped=search.stopped,
        seed=seed,
        notes=graph.notes,
        steps=tuple(
            Step(graph.labels[move.vertex], move.by, _labels(graph, move.window), move.scores)
            for move in search.best
        ),
    )
