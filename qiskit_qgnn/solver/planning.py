"""Settle a search's width, rounds and runs for its model and backend."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from qiskit_qgnn.circuits.templates import Pub, window_pub
from qiskit_qgnn.execution import Backend
from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.jobs.budget import NOTHING, Cost
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import Settings
from qiskit_qgnn.solver.budgeting import Plan, fit_many_windows, fit_one_window
from qiskit_qgnn.solver.forecasting import likely_levels
from qiskit_qgnn.solver.options import SolveOptions
from qiskit_qgnn.support.seeds import resolve_seed

DEFAULT_WIDTH = 16
_ROUNDS_WHERE_FREE = 150
DEVICE_WIDTH = 12  # a wider window loses as much to noise as it gains, and leaves room for fewer beside it


def typical_pub(model: Model, size: int) -> Pub:
    """A window in which each vertex has about four rivals."""
    everyone = (1 << size) - 1
    rivals = [sum({1 << (vertex + gap) % size for gap in (0, 1, -1, 3, -3)}) for vertex in range(size)]
    return window_pub(model.ansatz, model.all_angles, Window(everyone ^ each for each in rivals))


def settle(
    graphs: Sequence[Graph],
    options: SolveOptions,
    model: Model | None,
    backend: Backend,
    spent: Cost = NOTHING,
) -> Plan:
    """`spent` is the part of the budget that this plan cannot use."""
    given = {name: value for name, value in options.deciding().items() if name != "pick"}
    width = options.width or max(min(DEFAULT_WIDTH, (model and model.checked_width) or DEFAULT_WIDTH), 2)
    settings = Settings(
        **{**given, "width": int(width), "seed": resolve_seed(options.seed)},
        stops_at_proof=options.check,
        may_narrow=options.width is None,
    )
    if backend.is_free:
        settings = replace(settings, usual_rounds=_ROUNDS_WHERE_FREE)
    if model is None or not backend.levels_are_dear:
        return Plan(settings)
    settings = replace(settings, spare_qubits=backend.qubits_side_by_side)
    if options.rounds is None and options.time_limit is None:
        settings = replace(settings, rounds=0)  # each round is several more jobs
    largest = max((graph.num_vertices for graph in graphs), default=0)
    if options.width is None:
        most = max(min(width, DEVICE_WIDTH, largest), 2)
        settings = replace(
            settings, width=backend.widest(most, lambda size: typical_pub(model, size).skeleton)
        )
    typical = typical_pub(model, max(min(settings.width, largest), 2))

    @cache
    def cost_of(trial: Settings) -> Cost:
        levels = likely_levels(graphs, replace(trial, spare_qubits=0), model)
        return backend.rough_cost(typical, [list(map(len, level)) for level in levels])

    if backend.place.bills_shots and backend.max_shots is None:  # only an estimate gets here
        settings = replace(settings, runs=settings.runs or 1)
    whole = backend.planned_budget
    budget = Cost(whole.seconds - spent.seconds, whole.shots - spent.shots)
    fit = fit_one_window if largest <= settings.width else fit_many_windows
    return fit(settings, budget, cost_of)
