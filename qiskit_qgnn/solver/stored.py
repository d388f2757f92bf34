"""A search's input as its journal keeps it, so that `resume` needs neither the files nor the options."""

import base64
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.execution.pricing import Pricing
from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.formulation import Formulation
from qiskit_qgnn.jobs.budget import NOTHING, Budget, Cost
from qiskit_qgnn.jobs.journal import Journal
from qiskit_qgnn.jobs.storage import FILE_NAME, reporting_damage
from qiskit_qgnn.models import Model
from qiskit_qgnn.search import Settings
from qiskit_qgnn.solver.budgeting import Plan, Shortfall
from qiskit_qgnn.solver.options import SolveOptions
from qiskit_qgnn.solver.result import plain_label
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import PathName


def _restored_label(label: Any) -> Any:
    return tuple(map(_restored_label, label)) if isinstance(label, list) else label


def _described_extras(graph: Graph) -> list[dict[str, Any]]:
    extras = {}
    if graph.edge_weights is not None:
        extras["edge_weights"] = graph.edge_weights.tolist()
    if graph.formulation:
        extras["formulation"] = graph.formulation.stored()
    return [extras] if extras else []


def _with_extras(graph: Graph, extras: dict[str, Any], named: dict[str, Any]) -> Graph:
    if "edge_weights" in extras:
        graph = replace(graph, edge_weights=np.array(extras["edge_weights"], float))
    if "formulation" in extras:
        variables = list(map(_restored_label, named["variables"]))
        graph = replace(graph, formulation=Formulation.from_stored(variables, extras["formulation"]))
    return graph


def describe_problem(graphs: Sequence[Graph], options: SolveOptions) -> dict[str, Any]:
    """What makes two calls the same problem. Labels are left out: an object's text may change between runs."""
    described = []
    for graph in graphs:
        edges = base64.b64encode(graph.edges().astype("<i4").tobytes()).decode()
        weights = [] if graph.weights is None else [graph.weights.tolist()]
        described.append([graph.num_vertices, edges, *weights, *_described_extras(graph)])
    return {"kind": "solve", "graphs": described, "options": options.deciding()}


def describe(graphs: Sequence[Graph], options: SolveOptions, model: Model) -> dict[str, Any]:
    """The problem, with the model that the run will keep."""
    kept = {
        "ansatz": model.ansatz.describe(),
        "angles": model.angles.tolist(),
        "checked_width": model.checked_width,
    }
    if model.field_angles is not None:
        kept["field_angles"] = model.field_angles.tolist()
    return {**describe_problem(graphs, options), "model": kept}


def describe_names(graphs: Sequence[Graph]) -> list[dict[str, Any]]:
    return [
        {
            "labels": list(map(plain_label, graph.labels)),
            "notes": graph.notes,
            "name": graph.name,
            "variables": graph.formulation and list(map(plain_label, graph.formulation.variables)),
        }
        for graph in graphs
    ]


def restored_labels(names: list[dict[str, Any]]) -> list[list[Any]]:
    return [[_restored_label(label) for label in named["labels"]] for named in names]


def restore(
    task: dict[str, Any], names: list[dict[str, Any]], ansatz: Ansatz | None
) -> tuple[list[Graph], Model]:
    """The graphs and the model that `describe` and `describe_names` were given."""
    graphs = []
    for (_, packed, *weights), named, labels in zip(
        task["graphs"], names, restored_labels(names), strict=True
    ):
        graph = Graph.from_edges(labels, np.frombuffer(base64.b64decode(packed), "<i4"))
        if weights and isinstance(weights[-1], dict):
            graph = _with_extras(graph, weights.pop(), named)
        own = np.array(weights[0]) if weights else None
        graphs.append(replace(graph, notes=tuple(named["notes"]), name=named["name"], weights=own))
    return graphs, Model.from_dict(task["model"], ansatz)


def last_options(journal: Journal) -> dict[str, Any]:
    """Those of the latest call. Format version 1 had neither `top` nor `check`."""
    return {"top": 1, "check": True, **(journal.fact("options") or journal.fact("task")["options"])}


def plan_of_run(
    journal: Journal,
    options: SolveOptions,
    pricing: Pricing | None,
    settle: Callable[[SolveOptions, Cost], Plan],
) -> Plan:
    """The run's own plan, so that a recalibrated device keeps its width.

    It is made anew if no job was sent, the options have changed, or the budget now covers a search that it made
    coarser. `settle` gets the options, and what is to count as spent.
    """
    with reporting_damage(journal.folder):
        stored = journal.fact("settings")
        shortfall = journal.fact("shortfall")
        earlier = stored and Plan(_stored_settings(stored), shortfall and Shortfall.from_stored(**shortfall))
        is_same_call = bool(earlier and journal.jobs() and last_options(journal) == options.deciding())
    spent = Budget(journal).spent() if is_same_call else NOTHING
    if is_same_call:
        can_be_finer = (
            pricing and earlier.shortfall and earlier.shortfall.is_met_by(pricing.budget.less(spent))
        )
        if not can_be_finer:
            return earlier
    # The seed and the rounding stay, so that the search meets the circuits which were already paid for.
    keeps_seed = earlier and options.seed is None
    plan = settle(replace(options, seed=earlier.settings.seed) if keeps_seed else options, spent)
    if earlier:
        plan = plan._replace(settings=replace(plan.settings, weight_parts=earlier.settings.weight_parts))
    return plan


def keep_plan(journal: Journal, options: SolveOptions, plan: Plan) -> None:
    journal.set_fact("settings", asdict(plan.settings))
    journal.set_fact("shortfall", plan.shortfall and asdict(plan.shortfall))
    journal.set_fact("options", options.deciding())


def _stored_settings(stored: dict[str, Any]) -> Settings:
    """A setting that the run's release did not record gets the value under which it asks for the same circuits."""
    return Settings(**{"check": True, "weight_parts": 2**40, "may_narrow": True, **stored})


@contextmanager
def reading_run(run_dir: PathName) -> Iterator[Journal]:
    """A copy of a run folder's journal, so that the folder may be read-only or in use."""
    folder = Path(run_dir)
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{run_dir} holds no {FILE_NAME}; give the folder that the run printed")
    with closing(Journal.copy_of(folder)) as journal, reporting_damage(folder):
        yield journal
