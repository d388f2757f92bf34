"""Settle a search's width, rounds and runs for its model and engine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from qiskit_qgnn.circuits.templates import Pub, window_pub
from qiskit_qgnn.execution import Engine
from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.jobs.budget import NOTHING, Cost
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import Guide, Settings
from qiskit_qgnn.search.lists import MAX_WIDTH
from qiskit_qgnn.search.quadratic.windows import USUAL_PACE
from qiskit_qgnn.search.questions import USUAL_WIDTH
from qiskit_qgnn.solver.budgeting import Plan, fit_many_windows, fit_one_window
from qiskit_qgnn.solver.forecasting import likely_levels
from qiskit_qgnn.solver.options import SolveOptions
from qiskit_qgnn.solver.wide_planning import hardest_window, widest_borne
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.seeds import resolve_seed

_ROUNDS_WHERE_CHEAP = 150
DEVICE_WIDTH = 12  # a wider window loses as much to noise as it gains, and leaves room for fewer beside it


def typical_pub(model: Model, size: int) -> Pub:
    """A window in which each vertex has about four rivals."""
    everyone = (1 << size) - 1
    rivals = [sum({1 << (vertex + gap) % size for gap in (0, 1, -1, 3, -3)}) for vertex in range(size)]
    return window_pub(model.ansatz, model.all_angles, Window(everyone ^ each for each in rivals))


def usual_width(model: Model | None) -> int:
    checked = model.checked_width if model else None
    return max(min(USUAL_WIDTH, checked or USUAL_WIDTH), 2)


def _is_local(options: SolveOptions, model: Model | None) -> bool:
    if isinstance(options.guide, Guide) and options.guide.context == "local":
        return True
    return model is not None and model.ansatz.context == "local"


def settle(
    graphs: Sequence[Graph], options: SolveOptions, model: Model | None, engine: Engine, spent: Cost = NOTHING
) -> Plan:
    """`spent` is the part of the budget that this plan cannot use."""
    given = options.deciding()
    del given["pick"]
    largest = max((graph.num_vertices for graph in graphs), default=0)
    is_local = _is_local(options, model)
    width = options.width or (max(largest, 2) if is_local and engine.takes_any_width else usual_width(model))
    if width > MAX_WIDTH and not is_local:
        raise InputError(f"width is {width:,}; give at most {MAX_WIDTH}, or use a local model such as wide")
    given.update(width=width, seed=resolve_seed(options.seed))
    settings = Settings(
        **given, stops_at_proof=options.check, may_narrow=options.width is None, is_local=is_local
    )
    is_quadratic = options.problem in QUADRATIC
    if is_quadratic:
        settings = replace(settings, vertices_a_pick=USUAL_PACE)
    if engine.is_cheap:
        settings = replace(settings, usual_rounds=_ROUNDS_WHERE_CHEAP)
    pricing = engine.pricing
    if model is None or pricing is None:
        return Plan(settings)
    if options.rounds is None and options.time_limit is None:
        settings = replace(settings, rounds=0)  # each round is several more jobs
    if is_local or is_quadratic:
        if options.width is None:
            settings = widest_borne(graphs, settings, model, pricing)
        window = hardest_window(graphs, settings, model) or Window([0, 0])
        typical = window_pub(model.ansatz, model.all_angles, window)
    else:
        settings = replace(settings, spare_qubits=pricing.qubits_side_by_side)
        if options.width is None:
            most = max(min(settings.width, DEVICE_WIDTH, largest), 2)
            width = pricing.widest(most, lambda size: typical_pub(model, size).skeleton)
            settings = replace(settings, width=width)
        typical = typical_pub(model, max(min(settings.width, largest), 2))

    @cache
    def cost_of(trial: Settings) -> Cost:
        levels = likely_levels(graphs, replace(trial, spare_qubits=0), model)
        return pricing.rough_cost(typical, [list(map(len, level)) for level in levels])

    if engine.is_paid and not pricing.has_budget:  # only an estimate gets here
        settings = replace(settings, runs=settings.runs or 1)
    fit = fit_one_window if largest <= settings.narrow_width else fit_many_windows
    return fit(settings, pricing.budget.less(spent), cost_of)
