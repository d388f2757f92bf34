"""A file of two columns: a vertex, and its weight."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from qiskit_qgnn.graphs.convert import as_graph
from qiskit_qgnn.graphs.files.labels import spelled_weight, typed_labels
from qiskit_qgnn.graphs.files.options import ReadOptions
from qiskit_qgnn.graphs.files.source import Totals, read_source
from qiskit_qgnn.graphs.files.tables.parsing import parse_table
from qiskit_qgnn.graphs.files.tables.table import MARKED
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.stored import PathName


def with_weights_from(path: PathName, graph: Graph) -> Graph:
    """The graph with the file's weights. Rows above the first vertex that hold no number are titles or a header."""
    source = read_source(path, ReadOptions(), Totals())
    table = parse_table(source)
    places: dict[Hashable, int] = {str(label): at for at, label in enumerate(graph.labels)}
    weights: list[Any] = [None] * graph.num_vertices
    has_begun = False
    for at in range(len(table)):
        name, text, *rest = [*filter(None, table.row(at)), ""]  # a sheet may have empty columns
        place, weight = places.get(name, places.get(str(typed_labels([name])[0]))), spelled_weight(text)
        is_number = isinstance(weight, int | float)
        if place is None and (table.kinds[at, 0] == MARKED or not (has_begun or is_number)):
            continue
        if any(rest):
            table.refuse([at], "has more than two cells; keep only the vertex and its weight")
        if place is None:
            table.refuse(
                [at],
                "names no vertex of the graph; use the graph's own labels, the vertex first, "
                "and list a vertex without edges in the graph's file too",
            )
        elif weights[place] not in (None, weight):
            table.refuse([at], "gives its vertex a second, different weight; keep one")
        else:
            weights[place], has_begun = weight, True
    if not has_begun:
        raise source.error(
            "no row names a vertex of the graph; give a vertex and its weight in each row, in that order"
        )
    return as_graph(source.weighted(replace(graph, weights=None, weight_fault=""), weights))
