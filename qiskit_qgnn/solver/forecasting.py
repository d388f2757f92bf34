"""The levels that a search will ask for, foreseen by running it with a classical guide in the circuit's place."""

from collections.abc import Sequence
from dataclasses import replace

from qiskit_qgnn.execution.pub_engine import plain_pubs
from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.jobs.tariff import Repeated
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import Guide, Settings, run_searches
from qiskit_qgnn.search.guides import foretell
from qiskit_qgnn.search.stopping import INTERRUPTED
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.deadline import TimeUpError, check_deadline


def likely_levels(graphs: Sequence[Graph], settings: Settings, model: Model) -> list[Sequence[Window]]:
    levels: list[Sequence[Window]] = []

    def scores(windows: Sequence[Window]) -> Sequence[Floats]:
        check_deadline()
        levels.append(windows)
        return foretell(windows)

    # Under a time limit the rounds have no end but the budget, so the forecast covers the passes. A proof
    # can only end the search sooner, so the check is left out.
    plain = replace(settings, rounds=settings.rounds or 0, time_limit=None, check=False, stops_at_proof=False)
    guide = Guide("forecast", scores, model=model, context=model.ansatz.context)
    _, stop = run_searches(graphs, guide, plain, baselines=())
    if stop:  # half a forecast must not be approved
        raise KeyboardInterrupt if stop == INTERRUPTED else TimeUpError
    return levels


def forecast(graphs: Sequence[Graph], settings: Settings, model: Model) -> list[Repeated]:
    return [(plain_pubs(model, windows), 1) for windows in likely_levels(graphs, settings, model)]
