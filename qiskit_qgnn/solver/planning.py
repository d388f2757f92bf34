"""Settle a search's model and defaults for its backend."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from qiskit_qgnn.circuits.templates import Pub, window_pub
from qiskit_qgnn.execution import Backend
from qiskit_qgnn.execution.opening import has_begun
from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.jobs.budget import NOTHING, Cost
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.search import Settings
from qiskit_qgnn.solver import stored
from qiskit_qgnn.solver.budgeting import Plan, fit_many_windows, fit_one_window
from qiskit_qgnn.solver.forecasting import likely_levels
from qiskit_qgnn.solver.options import MODEL_GUIDES, SolveOptions
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.seeds import resolve_seed

DEFAULT_WIDTH = 16
_ROUNDS_WHERE_FREE = 150
_DEVICE_WIDTH = 12  # a wider window loses as much to noise as it gains, and leaves room for fewer beside it
# Full coupling pays where conflicts are common, since it then has few more gates, if the device can bear it.
_DENSE_CONFLICTS, _LEAST_DENSE_FIDELITY = 0.35, 0.1


def _typical_pub(model: Model, size: int) -> Pub:
    """A window in which each vertex has about four rivals."""
    everyone = (1 << size) - 1
    rivals = [sum({1 << (vertex + gap) % size for gap in (0, 1, -1, 3, -3)}) for vertex in range(size)]
    return window_pub(model.ansatz, model.all_angles, Window(everyone ^ each for each in rivals))


def _usual_model(graphs: Sequence[Graph], options: SolveOptions, backend: Backend) -> str:
    earlier = "hardware-0.1" if backend.levels_are_dear else "default-0.1"
    # A run that began with an earlier release's model carries on with it, and so keeps what it paid for.
    known = [earlier, "hardware", "hardware-dense"] if backend.levels_are_dear else [earlier]
    for name in known:
        if backend.keeps_journal and has_begun(backend, stored.describe(graphs, options, load_model(name))):
            return name
    if not backend.levels_are_dear:
        return "default"
    largest = max((graph.num_vertices for graph in graphs), default=0)
    pairs = sum(graph.num_vertices * (graph.num_vertices - 1) // 2 for graph in graphs)
    edges = sum(graph.num_edges for graph in graphs)
    conflicts = pairs - edges if options.problem == "clique" else edges
    if (
        not 2 < largest <= min(options.width or _DEVICE_WIDTH, DEFAULT_WIDTH)
        or conflicts < _DENSE_CONFLICTS * pairs
    ):
        return "hardware"
    fidelity = backend.fidelity(_typical_pub(load_model("hardware-dense"), largest).skeleton)
    return "hardware-dense" if fidelity >= _LEAST_DENSE_FIDELITY else "hardware"


def choose_model(graphs: Sequence[Graph], options: SolveOptions, backend: Backend) -> tuple[Model, str]:
    """The model, and what the result calls it."""
    given = options.model
    if isinstance(options.guide, str) and options.guide in MODEL_GUIDES:
        if given is not None:
            raise InputError(
                f"the guide {options.guide} has its own model; leave out model, or use the quantum guide"
            )
        given = options.guide
    if given is None:
        given = _usual_model(graphs, options, backend)
    model = load_model(given)
    if model.observable != "bits":
        raise InputError(
            f"this is a {model.observable} model, which estimates a size; use it with clique-number"
        )
    return model, model.ansatz.title if isinstance(given, Model) else str(given)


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
        most = max(min(width, _DEVICE_WIDTH, largest), 2)
        settings = replace(
            settings, width=backend.widest(most, lambda size: _typical_pub(model, size).skeleton)
        )
    typical = _typical_pub(model, max(min(settings.width, largest), 2))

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
