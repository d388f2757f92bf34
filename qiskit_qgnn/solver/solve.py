"""From graphs and options to results."""

import math
import re
import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from qiskit_qgnn.backends import Backend, open_executor, open_journal
from qiskit_qgnn.graphs import Graph, GraphLike, as_graphs
from qiskit_qgnn.graphs.convert import is_one_graph
from qiskit_qgnn.ibm.cost import Estimate
from qiskit_qgnn.ibm.journal import FILE_NAME, Journal
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide, Settings, quantum_guide, run_searches
from qiskit_qgnn.search.brake import INTERRUPTED
from qiskit_qgnn.search.recursion import Search
from qiskit_qgnn.simulator import check_state_fits
from qiskit_qgnn.solver import stored
from qiskit_qgnn.solver.options import SolveOptions, SolveProgress
from qiskit_qgnn.solver.planning import forecast, settle
from qiskit_qgnn.solver.result import Result, make_result
from qiskit_qgnn.solver.warm_up import warm_up
from qiskit_qgnn.support.errors import InputError, Interrupted, as_options
from qiskit_qgnn.support.seeds import resolve_seed, stream
from qiskit_qgnn.support.stored import PathName, validate

_SECONDS_BETWEEN_REPORTS = 0.1


def solve(graph: GraphLike, **options: Any) -> Result:
    """Find a large clique, a large independent set or a small vertex cover.

    The keyword options are the fields of `qiskit_qgnn.solver.SolveOptions`, such as `problem`, `backend`,
    `model`, `guide`, `runs`, `rounds`, `time_limit`, `shots` and `seed`. Ctrl-C raises `Interrupted`, which
    holds the best answer so far.
    """
    return solve_many([graph], **options)[0]


def solve_many(graphs: Iterable[GraphLike], **options: Any) -> list[Result]:
    """`solve` for many graphs at once. They advance in step, so each level is one batch of circuits."""
    converted, chosen, model, backend = _prepare(graphs, options)
    if chosen.time_limit is not None:
        warm_up(chosen, model, backend)
    if chosen.guide == "quantum":
        results, is_interrupted = _solve_with_circuits(converted, chosen, model, backend)
    else:
        guide = chosen.guide if isinstance(chosen.guide, Guide) else CLASSICAL_GUIDES[chosen.guide]
        results, is_interrupted = _search(
            converted, guide, settle(converted, chosen, model, backend), chosen, backend.shots
        )
    if is_interrupted:
        raise Interrupted(results)
    return results


def _solve_with_circuits(
    converted: list[Graph], chosen: SolveOptions, model: Model, backend: Backend
) -> tuple[list[Result], bool]:
    with open_journal(backend, lambda: stored.describe(converted, chosen, model)) as journal:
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
        with open_executor(
            backend, journal, seed, lambda: forecast(converted, settings, model, backend), chosen.scheduler
        ) as executor:
            # A journalled level stays one job, whatever the clock says.
            work = math.inf if journal else 2**22 if backend.is_exact else 2**16
            guide = replace(quantum_guide(model, executor), work_between_checks=work)
            results, is_interrupted = _search(converted, guide, settings, chosen, backend.shots)
        if journal is None:
            return results, is_interrupted
        folder = str(journal.folder) if journal.folder else None
        return [
            replace(each, jobs=journal.jobs_done(), qpu_seconds=journal.spent(), run_dir=folder)
            for each in results
        ], is_interrupted


def estimate(graphs: GraphLike | Iterable[GraphLike], **options: Any) -> Estimate:
    """What `solve` or `solve_many` would cost on a real or fake device. Nothing is submitted or stored."""
    converted, chosen, model, backend = _prepare([graphs] if is_one_graph(graphs) else graphs, options)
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
) -> tuple[list[Graph], SolveOptions, Model, Backend]:
    chosen = as_options(SolveOptions, options)
    if chosen.seed is not None:
        chosen = replace(chosen, seed=resolve_seed(chosen.seed))
    backend = Backend(chosen)
    usual_model = "hardware" if backend.is_device else "default"
    model = load_model(usual_model if chosen.model is None else chosen.model)
    if model.observable != "bits":
        raise InputError(
            f"this is a {model.observable} model, which estimates a size; use it with clique-number"
        )
    return as_graphs(graphs), chosen, model, backend


def _search(
    graphs: list[Graph], guide: Guide, settings: Settings, options: SolveOptions, shots: int | None
) -> tuple[list[Result], bool]:
    """The results, and whether Ctrl-C cut them short."""
    next_report = 0.0

    def report(searches: list[Search]) -> None:
        nonlocal next_report
        if options.progress and time.monotonic() >= next_report:
            circuits = sum(len(search.asked) for search in searches) * guide.is_quantum
            done = sum(search.finished for search in searches)
            best = max(len(search.best) for search in searches)
            if settings.problem == "vertex-cover" and best:
                best = min(search.space.size - len(search.best) for search in searches)
            options.progress(SolveProgress(done, len(searches), circuits, best))
            next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS

    started = time.perf_counter()
    searches, baselines, reason = run_searches(
        graphs, replace(guide, pick=options.pick or guide.pick), settings, report
    )
    seconds = (time.perf_counter() - started) / max(len(graphs), 1)
    pairs = zip(searches, baselines, strict=True)
    return [make_result(*pair, settings, shots or 0, seconds) for pair in pairs], reason == INTERRUPTED
