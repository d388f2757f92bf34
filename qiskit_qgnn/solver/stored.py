"""A search's input as its journal keeps it, so that `resume` needs neither the files nor the options."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.models import Model
from qiskit_qgnn.solver.options import SolveOptions


def _plain_label(label: Any) -> Any:
    if isinstance(label, tuple):
        return [_plain_label(part) for part in label]
    return int(label) if isinstance(label, Integral) else label if isinstance(label, str | float) else None


def _restored_label(label: Any) -> Any:
    return tuple(map(_restored_label, label)) if isinstance(label, list) else label


def describe(graphs: Sequence[Graph], options: SolveOptions, model: Model) -> dict[str, Any]:
    """What makes two calls the same problem. Labels are left out: an object's text may change between runs."""
    edges = [base64.b64encode(graph.edges().astype("<i4").tobytes()).decode() for graph in graphs]
    return {
        "kind": "solve",
        "graphs": [[graph.num_vertices, packed] for graph, packed in zip(graphs, edges, strict=True)],
        "model": {
            "ansatz": model.ansatz.model_dump(),
            "angles": model.angles.tolist(),
            "checked_width": model.checked_width,
        },
        "options": options.deciding(),
    }


def describe_names(graphs: Sequence[Graph]) -> list[dict[str, Any]]:
    """Labels that JSON cannot hold are kept as their text."""
    return [
        {
            "labels": [
                str(label) if (plain := _plain_label(label)) is None else plain for label in graph.labels
            ],
            "notes": graph.notes,
            "name": graph.name,
        }
        for graph in graphs
    ]


def restore(task: dict[str, Any], names: list[dict[str, Any]]) -> tuple[list[Graph], dict[str, Any]]:
    """The graphs and the options that `describe` and `describe_names` were given."""
    graphs = []
    for (_, packed), named in zip(task["graphs"], names, strict=True):
        edges = np.frombuffer(base64.b64decode(packed), "<i4")
        graph = Graph.from_edges([_restored_label(label) for label in named["labels"]], edges)
        graphs.append(replace(graph, notes=tuple(named["notes"]), name=named["name"]))
    model = Model.from_dict(task["model"])
    return graphs, {**task["options"], "model": model}
