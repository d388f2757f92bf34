"""Settle a search's defaults for its backend, and forecast what it will cost."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from qiskit_qgnn.backends import Backend
from qiskit_qgnn.circuits.templates import graph_pub
from qiskit_qgnn.graphs import BitGraph, Graph
from qiskit_qgnn.ibm.cost import DEFAULT_QPU_SECONDS, Estimate, Level
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import CLASSICAL_GUIDES, Guide, Settings, run_searches
from qiskit_qgnn.solver.options import SolveOptions
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.seeds import resolve_seed

DEFAULT_WIDTH = 16
# Rehearsals keep their lead far below this expected fidelity. The margin is for the errors that they leave out.
LEAST_FIDELITY = 0.1
_NARROWEST = 2


def settle(graphs: Sequence[Graph], options: SolveOptions, model: Model, backend: Backend) -> Settings:
    given = {name: value for name, value in options.deciding().items() if name != "pick"}
    width = options.width or max(min(DEFAULT_WIDTH, model.checked_width or DEFAULT_WIDTH), 2)
    settings = Settings(**{**given, "width": int(width), "seed": resolve_seed(options.seed)})
    if not backend.is_device:
        return settings
    if options.rounds is None and options.time_limit is None:
        settings = replace(settings, rounds=0)  # each round is several more jobs
    if options.width is None:
        largest = max((graph.num_vertices for graph in graphs), default=0)
        settings = replace(settings, width=_supported_width(max(min(width, largest), 2), model, backend))
    if options.runs is None:
        budget = DEFAULT_QPU_SECONDS if backend.budget is None else backend.budget
        for runs in (4, 2, 1):
            settings = replace(settings, runs=runs)
            if (
                runs == 1
                or backend.shots is None
                or forecast(graphs, settings, model, backend).qpu_seconds < 0.75 * budget
            ):
                break
    return settings


def _supported_width(most: int, model: Model, backend: Backend) -> int:
    device = backend.device
    assert device is not None

    def is_too_noisy(width: int) -> bool:
        skeleton = graph_pub(model.ansatz, model.angles, (0,) * width).skeleton
        try:
            return device.place(skeleton).fidelity < LEAST_FIDELITY
        except InputError:  # dead edges leave no part of the device this large
            return True

    most = min(most, device.backend.num_qubits)
    if most <= _NARROWEST or not is_too_noisy(most):
        return most
    return _NARROWEST + bisect_left(range(_NARROWEST + 1, most), True, key=is_too_noisy)


def forecast(graphs: Sequence[Graph], settings: Settings, model: Model, backend: Backend) -> Estimate:
    """Price the circuits that the same search asks for when a classical guide stands in for them."""
    levels: list[Level] = []

    def scores(windows: Sequence[BitGraph]) -> list[Floats]:
        levels.append(([graph_pub(model.ansatz, model.angles, window) for window in windows], 1))
        return CLASSICAL_GUIDES["max-triangles"].scores(windows)

    # Under a time limit the rounds have no end but the budget, so the forecast covers the passes.
    rounds = 0 if settings.rounds is None else settings.rounds
    *_, stop = run_searches(
        graphs, Guide("forecast", scores), replace(settings, rounds=rounds, time_limit=None)
    )
    if stop:  # only Ctrl-C can stop it, and half a forecast must not be approved
        raise KeyboardInterrupt
    return backend.estimate(levels)
