"""What GML and GraphML share: a check of their size, and vertices and edges with named attributes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.attributes import Attributes, unused_numbers, value_named
from qiskit_qgnn.graphs.column_names import is_weight
from qiskit_qgnn.graphs.files.labels import spelled_number
from qiskit_qgnn.graphs.files.source import Source
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.text import plural

_BYTES_IN_MEMORY = 40  # for each byte of the file


def check_room(source: Source, kind: str) -> None:
    source.check_size(source.data.count(b"node") // 3, source.data.count(b"target"))
    check_memory(
        _BYTES_IN_MEMORY * len(source.data), f"reading {source.name} as {kind}", "save it as an edge list"
    )


def _edge_value(source: Source, value: Any) -> float:
    text = str(value).strip()
    number = spelled_number(text)
    if math.isnan(number):
        source.skip("edge values that are not plain numbers", [text])
    return number


def attributed_graph(
    source: Source,
    labels: Sequence[Any],
    ends: Sequence[Any],
    vertices: Sequence[Attributes],
    edges: Sequence[Attributes],
    *,
    directed: bool,
    groups: Sequence[int],
) -> Graph:
    """`vertices` and `edges` have the attributes of each label and of each pair of ends.

    `groups` are the positions of yEd's boxes around other vertices. One is a vertex only if an edge ends at it.
    """
    boxes = np.setdiff1d(groups, ends) if groups else ()
    if len(boxes):
        kept = np.delete(np.arange(len(labels)), boxes).tolist()
        labels = [labels[at] for at in kept]
        vertices = [vertices[at] for at in kept]
        ends = np.searchsorted(kept, ends).tolist()
    value_names = [name for name in dict.fromkeys(name for edge in edges for name in edge) if is_weight(name)]
    value_name = min(value_names, key=lambda name: name.lower() != "weight", default="")
    values = [_edge_value(source, value_named(edge, value_name)) for edge in edges] if value_name else None
    graph = source.graph(labels, ends, values, directed)
    notes = unused_numbers("edge", edges, [value_name, "id"])
    if len(boxes):
        notes += [f"left out {plural(len(boxes), 'group box', 'group boxes')}"]
    if weight_name := source.options.weight:
        graph = source.weighted(graph, [value_named(vertex, weight_name) for vertex in vertices])
        notes += unused_numbers("vertex", vertices, [weight_name, "label"])
    return replace(graph, notes=(*graph.notes, *notes))
