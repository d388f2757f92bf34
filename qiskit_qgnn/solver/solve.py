"""From graphs and options to results."""

import math
import time
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from qiskit_qgnn.execution import Backend, open_run
from qiskit_qgnn.graphs import Graph, GraphLike, as_graphs
from qiskit_qgnn.graphs.convert import is_one_graph
from qiskit_qgnn.jobs.budget import NOTHING, Budget, Cost
from qiskit_qgnn.jobs.journal import Journal
from qiskit_qgnn.jobs.records import Signal
from qiskit_qgnn.jobs.tariff import Estimate
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide, Oversight, Settings, quantum_guide, run_searches
from qiskit_qgnn.search.driver import Outcome
from qiskit_qgnn.search.guides import BASELINE, UNIFORM
from qiskit_qgnn.search.stopping import INTERRUPTED
from qiskit_qgnn.solver import stored
from qiskit_qgnn.solver.answers import make_result
from qiskit_qgnn.solver.budgeting import Plan
from qiskit_qgnn.solver.forecasting import forecast
from qiskit_qgnn.solver.model_choice import choose_model
from qiskit_qgnn.solver.options import EstimateOptions, SolveOptions
from qiskit_qgnn.solver.planning import settle
from qiskit_qgnn.solver.progress import with_progress
from qiskit_qgnn.solver.result import Result
from qiskit_qgnn.solver.trace import PickWriter, Trace
from qiskit_qgnn.solver.warm_up import warm_up_rehearsal, warm_up_search, warm_up_simulator
from qiskit_qgnn.support.deadline import TimeUpError, giving_up_after
from qiskit_qgnn.support.errors import InputError, Interrupted
from qiskit_qgnn.support.memory import collecting_later
from qiskit_qgnn.support.options import as_options, shows_options
from qiskit_qgnn.support.seeds import resolve_seed, stream
from qiskit_qgnn.support.text import plural

_MANY_GRAPHS = 2000
_LONGEST_FREE_TRACE = 1000  # circuits that cost nothing can run into the millions


@shows_options(SolveOptions)
def solve(graph: GraphLike, **options: Any) -> Result:
    """Find a heavy clique, a heavy independent set or a light vertex cover. Without weights, vertices are counted.

    Ctrl-C raises `Interrupted`, which holds the best answer so far.

    >>> import networkx as nx
    >>> solve(nx.bull_graph(), seed=1).vertices
    (0, 1, 2)
    """
    return solve_many([graph], **options)[0]


@shows_options(SolveOptions)
def solve_many(graphs: Iterable[GraphLike], **options: Any) -> list[Result]:
    """`solve` for many graphs at once. They advance in step, so each level is one batch of circuits."""
    request = _Request.of(graphs, options)
    if request.options.time_limit is not None:
        warm_up_search(lists=request.options.top > 1)
    with (
        collecting_later()
        if len(request.graphs) > _MANY_GRAPHS and request.backend.is_free
        else nullcontext()
    ):
        results, is_interrupted = request.solve_by_rule() if request.guide else request.solve_with_circuits()
    if is_interrupted:
        raise Interrupted(results)
    return results


@shows_options(EstimateOptions)
def estimate(graphs: GraphLike | Iterable[GraphLike], **options: Any) -> Estimate:
    """What `solve` or `solve_many` would cost on a real or fake device. Nothing is run, billed or stored."""
    validates = as_options(EstimateOptions, options).validate
    options.pop("validate", None)
    request = _Request.of([graphs] if is_one_graph(graphs) else graphs, options)
    if request.guide:
        raise InputError("this guide runs no circuit on the backend, so there is no cost to estimate")
    graphs, chosen, backend = request.graphs, request.options, request.backend
    model, _ = choose_model(graphs, chosen, backend)
    request.check_width(model)
    plan = settle(graphs, chosen, model, backend)
    levels = forecast(graphs, plan.settings, model)
    notes = plan.notes(backend)
    if validates:
        notes += (backend.validate(levels[0][0] if levels else []),)
    return backend.estimate(levels, notes)


@dataclass(frozen=True)
class _Request:
    """One call's graphs and options. `guide` is None where the package runs the circuits."""

    graphs: list[Graph]
    options: SolveOptions
    backend: Backend
    guide: Guide | None

    @classmethod
    def of(cls, graphs: Iterable[GraphLike], given: dict[str, Any]) -> "_Request":
        options = as_options(SolveOptions, given)
        if options.seed is not None:
            options = replace(options, seed=resolve_seed(options.seed))
        backend = Backend.of(options)
        guide = options.guide if isinstance(options.guide, Guide) else CLASSICAL_GUIDES.get(options.guide)
        if guide:
            _refuse_unused(options, guide, backend)
        elif options.scheduler is not None:
            backend.check_shareable()
        return cls(as_graphs(graphs, weight=options.weight), options, backend, guide)

    def check_width(self, model: Model | None) -> None:
        if model and self.options.width:
            model.check_width(_widest_window(self.graphs, self.options.width))

    def solve_by_rule(self) -> tuple[list[Result], bool]:
        """A device or a model only lends its settings here, for a like-for-like comparison."""
        assert self.guide is not None
        self.check_width(self.guide.model)
        lends = self.options.model is not None or self.backend.levels_are_dear
        model = choose_model(self.graphs, self.options, self.backend)[0] if lends else self.guide.model
        plan = settle(self.graphs, self.options, model, self.backend)
        most_uses = _LONGEST_FREE_TRACE if self.guide.is_quantum else 0
        oversight = Oversight(most_uses=most_uses, amplitudes_between_checks=2**22)
        results, is_interrupted = self._search(self.guide, replace(plan.settings, spare_qubits=0), oversight)
        return _with_notes(results, plan.notes(self.backend)), is_interrupted

    def solve_with_circuits(self) -> tuple[list[Result], bool]:
        graphs, options = self.graphs, self.options
        model, model_name = choose_model(graphs, options, self.backend)
        self.check_width(model)
        if options.time_limit is not None and self.backend.is_rehearsal:
            warm_up_rehearsal(self.backend)
        started = time.monotonic()
        describe = partial(stored.describe, graphs, options, model)
        with open_run(self.backend, describe, counts_jobs=self.backend.is_rehearsal) as run:
            backend, guide_name = run.backend, str(options.guide)
            kept = run.journal if run.journal and run.journal.folder else None
            if kept:
                guide_name, model_name = kept.remember("guide", lambda: [guide_name, model_name])
                kept.set_fact("names", stored.describe_names(graphs))
            plan = self._plan(model, backend, kept)
            if kept:
                # A paid run that has begun keeps its old plan until the new one is approved, or needs no job.
                run.on_approval = partial(stored.keep_plan, kept, options, plan)
                if not (backend.spends and kept.jobs()):
                    run.on_approval()
            settings = plan.settings
            if settings.time_limit is not None:
                settings = replace(
                    settings, time_limit=max(settings.time_limit - (time.monotonic() - started), 0)
                )
            widest = _widest_window(graphs, settings.width)
            backend.check_width(widest)
            if options.time_limit is not None and backend.is_free:
                warm_up_simulator(model, widest, backend.shots)
            engine = run.engine(
                resolve_seed(stream(settings.seed, 0)),
                lambda: forecast(graphs, settings, model),
                scheduler=options.scheduler,
                precision="single",
                notes=plan.notes(backend, _spent(kept)),
            )
            guide = replace(quantum_guide(model, engine), name=guide_name)
            oversight = Oversight(
                after_level=PickWriter(kept, model).write if kept else lambda _: None,
                most_uses=_LONGEST_FREE_TRACE if backend.is_free else math.inf,
                amplitudes_between_checks=backend.amplitudes_between_checks,
            )
            with giving_up_after(
                None if backend.spends else settings.time_limit
            ):  # a paid job is never cut short
                results, is_interrupted = self._search(
                    guide, settings, oversight, model=model_name, engine=engine.name
                )
            run.stop_sending()  # a session's last seconds are billed as it closes
            results = _with_notes(results, plan.notes(backend, _spent(kept)))
            if run.journal:
                results = _with_spending(results, run.journal, is_paid=backend.spends)
            if kept and not any(each.stopped for each in results):
                stored.keep_plan(kept, options, plan)
            if kept:
                kept.set_fact("results", [each.to_dict() for each in results])
        return results, is_interrupted

    def _plan(self, model: Model, backend: Backend, kept: Journal | None) -> Plan:
        if kept:  # the journal will keep this plan, so the time limit does not cut it short
            return stored.plan_of_run(
                kept,
                self.options,
                backend.planned_budget,
                lambda options, spent: settle(self.graphs, options, model, backend, spent),
            )
        try:
            with giving_up_after(self.options.time_limit):
                return settle(self.graphs, self.options, model, backend)
        except TimeUpError:  # no circuit will run, so the device decides nothing
            return settle(self.graphs, self.options, None, backend)

    def _search(
        self, guide: Guide, settings: Settings, oversight: Oversight, **known: Any
    ) -> tuple[list[Result], bool]:
        """The results, and whether Ctrl-C cut them short."""
        is_noisy = self.guide is None and self.backend.is_noisy
        if self.options.pick:
            guide = replace(guide, pick=self.options.pick)
        if self.options.progress:
            oversight = replace(
                oversight, after_level=with_progress(oversight.after_level, self.options.progress)
            )
        started = time.perf_counter()
        baselines = (BASELINE, UNIFORM) if is_noisy else (BASELINE,)
        outcomes, reason = run_searches(self.graphs, guide, settings, baselines, oversight)
        known |= {
            "seconds": (time.perf_counter() - started) / max(len(self.graphs), 1),
            "seed": settings.seed,
        }

        def result_of(number: int, outcome: Outcome) -> Result:
            trace = Trace(number, outcome) if outcome.own.uses else ()
            notes = _notes_on_model(guide.model, outcome) + _notes_on_readout(outcome)
            return make_result(
                outcome, notes, trace=trace, signal=Signal.of(trace) if is_noisy else None, **known
            )

        with collecting_later():
            results = [result_of(*each) for each in enumerate(outcomes)]
        return results, reason == INTERRUPTED


def _spent(journal: Journal | None) -> Cost:
    return Budget(journal).spent() if journal else NOTHING


def _with_notes(results: list[Result], notes: tuple[str, ...]) -> list[Result]:
    return [replace(result, notes=result.notes + notes) for result in results] if notes else results


def _with_spending(results: list[Result], journal: Journal, *, is_paid: bool) -> list[Result]:
    spent = _spent(journal)
    spending: dict[str, Any] = {
        "jobs": len(journal.jobs("state = 'done'")),
        "qpu_seconds": spent.seconds,
        "total_shots": spent.shots,
        "is_billed": is_paid,
        "run_dir": journal.folder and str(journal.folder),
    }
    return [replace(result, **spending) for result in results]


def _widest_window(graphs: list[Graph], width: int) -> int:
    return min(width, max((graph.num_vertices for graph in graphs), default=0))


def _notes_on_model(model: Model | None, outcome: Outcome) -> tuple[str, ...]:
    if model is None:
        return ()
    graph, notes = outcome.instance.graph, []
    if graph.weights is not None and not model.ansatz.reads_features:
        notes.append("the model has no field angles, so its circuits did not see the weights")
    if doubt := model.doubt_at(min(outcome.own.shape.width, graph.num_vertices)):
        notes.append(doubt)
    return tuple(notes)


def _notes_on_readout(outcome: Outcome) -> tuple[str, ...]:
    readings = (use.reply.reading for use in outcome.own.uses)
    count = sum(not reading.is_readable.all() for reading in readings if reading)
    if not count:
        return ()
    return (
        f"in {plural(count, 'circuit')} a qubit could not be read, so its vertex got the window's mean score",
    )


def _refuse_unused(options: SolveOptions, guide: Guide, backend: Backend) -> None:
    is_given = {
        "run_dir": options.run_dir is not None,
        "scheduler": options.scheduler is not None,
        "mode": options.mode != "job",
        "shots": options.shots is not None and not backend.levels_are_dear,
        "backend": not (backend.is_free or backend.levels_are_dear),
    }
    if unused := [name for name in is_given if is_given[name]]:
        raise InputError(
            f"the guide {guide.name!r} sends no circuit to the backend, so {unused[0]} has no effect; leave it out"
        )
