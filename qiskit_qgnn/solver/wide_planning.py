"""How wide a local or a quadratic model's circuits may be on a device, by the windows that a search would cut."""

from collections.abc import Sequence
from dataclasses import replace

from qiskit_qgnn.circuits.templates import Skeleton
from qiskit_qgnn.execution.pricing import Pricing
from qiskit_qgnn.graphs import Graph, Window
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import Settings
from qiskit_qgnn.solver.budgeting import LOCAL_PACES
from qiskit_qgnn.solver.forecasting import likely_levels

_NARROWING = 0.8  # from one try to the next, each of which routes a circuit
_NARROWEST = 4


def hardest_window(graphs: Sequence[Graph], settings: Settings, model: Model) -> Window | None:
    """That with the most conflicts on a quick pass over each graph. None if no circuit is needed."""
    quick = replace(settings, runs=1, rounds=0, spare_qubits=0, vertices_a_pick=LOCAL_PACES[-1][0])
    windows = (window for level in likely_levels(graphs, quick, model) for window in level)
    return max(windows, key=lambda window: len(window.conflicts), default=None)


def _keeps_signal(window: Window, model: Model, pricing: Pricing) -> bool:
    if description := model.ansatz.layered():  # one layer transpiles sooner, and rules out most widths
        one_layer = description._replace(layers=description.layers[:1])
        if not pricing.keeps_signal(
            Skeleton.of(len(window), one_layer.gates(window)), len(description.layers)
        ):
            return False
    return pricing.keeps_signal(Skeleton.of(len(window), model.ansatz.gates(window)))


def widest_borne(graphs: Sequence[Graph], settings: Settings, model: Model, pricing: Pricing) -> Settings:
    """With as many qubits as the device has to give, or fewer if their routing would lose the signal."""
    largest = max((graph.num_vertices for graph in graphs), default=0)
    most = pricing.most_qubits or settings.width
    settings = replace(
        settings, width=max(min(largest, most, most if settings.is_local else settings.width), 2)
    )
    while window := hardest_window(graphs, settings, model):
        if len(window) <= _NARROWEST or _keeps_signal(window, model, pricing):
            break
        settings = replace(settings, width=int(_NARROWING * len(window)), is_narrowed_for_signal=True)
    return settings
