"""One call's search: choose the model, plan once, open the engine, and make the results."""

import math
import time
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from qiskit_qgnn.execution import Consent, engine_for
from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.jobs.budget import NOTHING, Budget
from qiskit_qgnn.jobs.records import Signal
from qiskit_qgnn.jobs.tariff import Estimate
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide, Oversight, Settings, quantum_guide, run_searches
from qiskit_qgnn.search.driver import Outcome
from qiskit_qgnn.search.guides import MAX_DEGREE, MAX_TRIANGLES, UNIFORM
from qiskit_qgnn.search.stopping import INTERRUPTED
from qiskit_qgnn.solver import stored
from qiskit_qgnn.solver.answers import make_result
from qiskit_qgnn.solver.budgeting import Plan
from qiskit_qgnn.solver.forecasting import forecast
from qiskit_qgnn.solver.model_choice import choose_model
from qiskit_qgnn.solver.notes import notes_on
from qiskit_qgnn.solver.options import SolveOptions
from qiskit_qgnn.solver.planning import settle, usual_width
from qiskit_qgnn.solver.progress import with_progress
from qiskit_qgnn.solver.result import Result
from qiskit_qgnn.solver.trace import PickWriter, Trace
from qiskit_qgnn.solver.warm_up import warm_up_search
from qiskit_qgnn.support.deadline import TimeUpError, giving_up_after
from qiskit_qgnn.support.errors import InputError, Interrupted
from qiskit_qgnn.support.memory import collecting_later
from qiskit_qgnn.support.seeds import resolve_seed, stream

_OBJECTS_A_GRAPH = 200  # that its searches and its result keep
_LONGEST_CHEAP_TRACE = 1000  # cheap circuits can run into the millions


class Request:
    """One call's graphs and options."""

    def __init__(self, graphs: list[Graph], options: SolveOptions) -> None:
        if options.seed is not None:
            options = replace(options, seed=resolve_seed(options.seed))
        self._options = options
        # A guide that is ready, and sends no circuit to the engine.
        self._rule = (
            options.guide if isinstance(options.guide, Guide) else CLASSICAL_GUIDES.get(options.guide)
        )
        self._engine = engine_for(options, precision="single", scheduler=options.scheduler)
        if self._rule:
            self._refuse_unused(self._rule)
        self._graphs = graphs
        self._is_interrupted = False

    @property
    def has_limits(self) -> bool:
        """Whether it has a budget, a journal or a time limit, which two searches could not share."""
        options = self._options
        limits = options.run_dir, options.max_shots, options.time_limit
        return self._engine.pricing is not None or any(each is not None for each in limits)

    def estimate(self, *, validate: bool) -> Estimate:
        if self._rule:
            raise InputError("this guide runs no circuit on the backend, so there is no cost to estimate")
        model, _ = choose_model(self._graphs, self._options, self._engine)
        self._check_width(model)
        plan = settle(self._graphs, self._options, model, self._engine)
        levels = forecast(self._graphs, plan.settings, model)
        return self._engine.estimate(levels, self._notes(plan), validate)

    def solve(self) -> list[Result]:
        if self._options.time_limit is not None:
            warm_up_search(self._options.problem, lists=self._options.top > 1)
        with (
            collecting_later(_OBJECTS_A_GRAPH * len(self._graphs)) if self._engine.is_cheap else nullcontext()
        ):
            results = self._solve_by_rule(self._rule) if self._rule else self._solve_with_circuits()
        if self._is_interrupted:
            raise Interrupted(results)
        return results

    def _widest_window(self, width: int) -> int:
        return min(width, max((graph.num_vertices for graph in self._graphs), default=0))

    def _check_width(self, model: Model | None) -> None:
        if model and self._options.width:
            model.check_width(self._widest_window(self._options.width))

    def _solve_by_rule(self, guide: Guide) -> list[Result]:
        """A device or a model only lends its settings here, for a like-for-like comparison."""
        model = guide.model
        self._check_width(model)
        if self._options.model is not None or self._engine.pricing:
            model, _ = choose_model(self._graphs, self._options, self._engine)
        plan = settle(self._graphs, self._options, model, self._engine)
        most_uses = _LONGEST_CHEAP_TRACE if guide.is_quantum else 0
        oversight = Oversight(most_uses=most_uses, amplitudes_between_checks=2**22)
        results = self._search(guide, replace(plan.settings, spare_qubits=0), oversight)
        return _completed(results, self._notes(plan))

    def _solve_with_circuits(self) -> list[Result]:
        options = self._options
        engine = self._engine
        model, model_name = choose_model(self._graphs, options, engine)
        self._check_width(model)
        widest = self._widest_window(options.width or usual_width(model))
        engine.check_width(widest)
        if options.time_limit is not None:
            engine.warm_up(model, widest)
        started = time.monotonic()
        with engine.open(partial(stored.describe, self._graphs, options, model), counts_jobs=True):
            journal = engine.journal
            guide_name = str(options.guide)
            if journal:
                guide_name, model_name = journal.remember("guide", lambda: [guide_name, model_name])
                journal.set_fact("names", stored.describe_names(self._graphs))
            plan = self._plan(model)
            settings = plan.settings
            if settings.time_limit is not None:
                seconds_left = max(settings.time_limit - (time.monotonic() - started), 0)
                settings = replace(settings, time_limit=seconds_left)
            keep_plan = partial(stored.keep_plan, journal, options, plan) if journal else lambda: None
            consent = Consent(partial(forecast, self._graphs, settings, model), self._notes(plan), keep_plan)
            engine.begin(resolve_seed(stream(settings.seed, 0)), consent)
            guide = replace(quantum_guide(model, engine), name=guide_name)
            oversight = Oversight(
                after_level=PickWriter(journal, model).write if journal else lambda _: None,
                most_uses=_LONGEST_CHEAP_TRACE if engine.is_cheap else math.inf,
                amplitudes_between_checks=engine.amplitudes_between_checks,
            )
            # A paid job is never cut short.
            with giving_up_after(None if engine.is_paid else settings.time_limit):
                results = self._search(guide, settings, oversight, model=model_name, engine=engine.name)
            spending = engine.finish()
            notes = self._notes(plan) + spending.pop("notes", ())
            results = _completed(results, notes, **spending)
            if journal:
                if not any(each.stopped for each in results):
                    keep_plan()
                journal.set_fact("results", [each.to_dict() for each in results])
        return results

    def _plan(self, model: Model) -> Plan:
        engine = self._engine
        if engine.journal:  # it will keep this plan, so the time limit does not cut it short
            return stored.plan_of_run(
                engine.journal,
                self._options,
                engine.pricing,
                lambda options, spent: settle(self._graphs, options, model, engine, spent),
            )
        try:
            with giving_up_after(self._options.time_limit):
                return settle(self._graphs, self._options, model, engine)
        except TimeUpError:  # no circuit will run, so the device decides nothing
            return settle(self._graphs, self._options, None, engine)

    def _notes(self, plan: Plan) -> tuple[str, ...]:
        journal = self._engine.journal
        return plan.notes(self._engine.pricing, Budget(journal).spent() if journal else NOTHING)

    def _search(self, guide: Guide, settings: Settings, oversight: Oversight, **known: Any) -> list[Result]:
        options = self._options
        is_noisy = self._rule is None and self._engine.is_noisy
        if options.pick:
            guide = replace(guide, pick=options.pick)
        if options.progress:
            oversight = replace(oversight, after_level=with_progress(oversight.after_level, options.progress))
        started = time.perf_counter()
        # Equal scores in the guide's own windows, so that what the beliefs find is not taken for signal.
        no_signal = replace(UNIFORM, pick=guide.pick, context=guide.context)
        baselines = (None, no_signal) if is_noisy else (None,)
        outcomes, reason = run_searches(self._graphs, guide, settings, baselines, oversight)
        self._is_interrupted = reason == INTERRUPTED
        known.update(seconds=(time.perf_counter() - started) / max(len(self._graphs), 1), seed=settings.seed)

        def result_of(number: int, outcome: Outcome) -> Result:
            trace = Trace(number, outcome) if outcome.own.uses else ()
            notes = notes_on(outcome, settings, len(outcomes))
            return make_result(
                outcome, notes, trace=trace, signal=Signal.of(trace) if is_noisy else None, **known
            )

        with collecting_later(_OBJECTS_A_GRAPH * len(outcomes)):
            return [result_of(*each) for each in enumerate(outcomes)]

    def _refuse_unused(self, guide: Guide) -> None:
        options = self._options
        if options.problem in QUADRATIC and guide in (MAX_DEGREE, MAX_TRIANGLES, CLASSICAL_GUIDES["degree"]):
            raise InputError(
                f"the guide {guide.name} knows only sets; for {options.problem}, choose beliefs or uniform"
            )
        unused = {"run_dir": None, "scheduler": None, "mode": "job"}
        if not self._engine.pricing:
            unused |= {"shots": None, "backend": "exact"}
        for name, default in unused.items():
            if getattr(options, name) != default:
                raise InputError(
                    f"the guide {guide.name!r} sends no circuit to the backend, so {name} has no effect; leave it out"
                )


def _completed(results: list[Result], notes: tuple[str, ...], **spending: Any) -> list[Result]:
    if not (notes or spending):
        return results
    return [replace(result, notes=result.notes + notes, **spending) for result in results]
