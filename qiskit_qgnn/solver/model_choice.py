"""Which model guides a search: the one that its run began with, the user's, or the usual one for its backend."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from qiskit_qgnn.execution import Engine
from qiskit_qgnn.execution.folders import is_of_first_format
from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.problems import PROBLEMS, QUADRATIC
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.search import Guide
from qiskit_qgnn.search.questions import USUAL_WIDTH
from qiskit_qgnn.solver import stored
from qiskit_qgnn.solver.options import MODEL_GUIDES, SolveOptions
from qiskit_qgnn.solver.planning import DEVICE_WIDTH, typical_pub
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import shipped_names

_USUAL_NAME = re.compile(
    r"(default|hardware|quadratic)(-dense|-hardware|-0\.1)?"
)  # under which any release has chosen one
_UNNAMED = "of the stored run"  # early journals hold the model, and not its name
# Full coupling pays where conflicts are common, since it then has few more gates, if the device can bear it.
_DENSE_CONFLICTS = 0.35

_QUADRATIC_TWINS = {
    "default": "quadratic",
    **{name: f"quadratic-{name}" for name in ("control", "hardware", "wide", "wide-control")},
}


def _for_problem(given: Any, options: SolveOptions) -> Any:
    """A shipped name says a model's role, and each search has its own model for that."""
    return (
        _QUADRATIC_TWINS.get(given, given)
        if options.problem in QUADRATIC and isinstance(given, str)
        else given
    )


def names_quadratic_model(options: SolveOptions) -> bool:
    """Whether the user chose a model that only the quadratic search can use."""
    model = options.guide.model if isinstance(options.guide, Guide) and options.guide.model else options.model
    return model is not None and load_model(model).ansatz.problems == "quadratic"


def _usual_model(graphs: Sequence[Graph], options: SolveOptions, engine: Engine) -> str:
    if not engine.pricing:
        return "wide" if engine.takes_any_width else "default"
    if options.problem in QUADRATIC:
        return "hardware"
    largest = max((graph.num_vertices for graph in graphs), default=0)
    pairs = sum(graph.num_vertices * (graph.num_vertices - 1) // 2 for graph in graphs)
    edges = sum(graph.num_edges for graph in graphs)
    conflicts = PROBLEMS[options.problem].count_conflicts(pairs, edges)
    fits_a_window = 2 < largest <= min(options.width or DEVICE_WIDTH, USUAL_WIDTH)
    if not fits_a_window or conflicts < _DENSE_CONFLICTS * pairs:
        return "hardware"
    dense = typical_pub(load_model("hardware-dense"), largest)
    return "hardware-dense" if engine.pricing.bears(dense.skeleton) else "hardware"


def _model_of_run(
    graphs: Sequence[Graph], options: SolveOptions, engine: Engine, name: str | None
) -> tuple[Model, str] | None:
    """A run owns its model. So it keeps what it paid for, though the shipped model of that name is retrained."""
    for facts in engine.begun_runs(lambda: stored.describe_problem(graphs, options)):
        _, stored_name = facts.get("guide", [None, _UNNAMED])
        was_usual = (
            stored_name == _UNNAMED or is_of_first_format(facts["task"]) or _USUAL_NAME.fullmatch(stored_name)
        )
        if stored_name == name or (name is None and was_usual):
            with suppress(InputError):  # one with the user's own ansatz cannot have been chosen by name
                return Model.from_dict(facts["task"]["model"]), stored_name
    return None


def choose_model(graphs: Sequence[Graph], options: SolveOptions, engine: Engine) -> tuple[Model, str]:
    """The model, and what the result calls it."""
    given = options.model
    if isinstance(options.guide, str) and options.guide in MODEL_GUIDES:
        if given is not None:
            raise InputError(
                f"the guide {options.guide} has its own model; leave out model, or use the quantum guide"
            )
        given = options.guide
    given = _for_problem(given, options)
    is_ours = given is None or (
        isinstance(given, str) and given in shipped_names("qiskit_qgnn.models.shipped", ".json")
    )
    if is_ours and (earlier := _model_of_run(graphs, options, engine, given and str(given))):
        return earlier
    if given is None:
        given = _for_problem(_usual_model(graphs, options, engine), options)
    model = load_model(given)
    if model.observable != "bits":
        raise InputError(
            f"this is a {model.observable} model, which estimates a size; use it with clique-number"
        )
    model.ansatz.check_problem(options.problem)
    return model, model.ansatz.title if isinstance(given, Model) else str(given)
