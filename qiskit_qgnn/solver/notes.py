"""What a result says of its circuits: what they did not see, and where they were approximated."""

from collections.abc import Iterator

from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.search import Settings
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.conflicts.wide import sparse_width
from qiskit_qgnn.search.driver import Outcome
from qiskit_qgnn.support.text import plural


def _on_model(outcome: Outcome, settings: Settings, num_graphs: int) -> Iterator[str]:
    own = outcome.own
    model = own.guide.model
    if model is None:
        return
    graph = outcome.instance.graph
    if graph.weights is not None and not model.ansatz.reads_features:
        yield "the model has no field angles, so its circuits did not see the weights"
    if doubt := model.doubt_at(min(own.shape.width, graph.num_vertices)):
        yield doubt
    if model.ansatz.context == "local" and own.asked:
        yield from _on_width(outcome, settings, num_graphs)


def _on_width(outcome: Outcome, settings: Settings, num_graphs: int) -> Iterator[str]:
    objective = outcome.instance.objective
    width = outcome.own.shape.width
    if isinstance(objective, ConflictObjective):
        candidates = len(objective.undecided)
        is_dense = sparse_width(candidates, len(objective.rest[1])) < min(width, candidates)
    else:
        candidates = objective.size
        is_dense = width < min(settings.width, candidates)
    if is_dense:
        yield "the conflicts are too dense for one wide circuit, so it got narrower windows"
    elif settings.is_narrowed_for_signal and width < candidates:
        whose = "the couplings" if settings.problem in QUADRATIC else "the conflicts"
        whose += "" if num_graphs == 1 else " of one of these graphs"
        yield (
            f"{whose} are too dense to route in a wider circuit on this device and keep its signal, "
            f"so windows have up to {width:,} qubits"
        )


def _on_readings(outcome: Outcome) -> Iterator[str]:
    readings = [use.reply.reading for use in outcome.own.uses if use.reply.reading]
    if count := sum(not reading.is_readable.all() for reading in readings):
        yield f"in {plural(count, 'circuit')} a qubit could not be read, so its vertex got the window's mean score"
    if count := sum(reading.kind == "shares" for reading in readings):
        yield f"messages rehearsed {plural(count, 'circuit')}, which gives approximate marginals and no bit strings"


def notes_on(outcome: Outcome, settings: Settings, num_graphs: int) -> tuple[str, ...]:
    return *_on_model(outcome, settings, num_graphs), *_on_readings(outcome)
