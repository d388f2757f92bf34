"""Turn the graphs that users already have into a `Graph`."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.attributes import Attributes, unused_numbers, value_named
from qiskit_qgnn.graphs.frames import from_frame
from qiskit_qgnn.graphs.graph import MAX_EDGES, Graph, check_size
from qiskit_qgnn.graphs.pair_values import (
    NeedsThresholdError,
    check_threshold,
    has_opposite_loops,
    matrix_graph,
)
from qiskit_qgnn.graphs.weights import USUAL, Weight, given_weights, named_weights
from qiskit_qgnn.support.errors import InputError

GraphLike = Any
"""A `Graph`, a networkx or rustworkx graph, a dense or sparse adjacency matrix, or a pandas DataFrame."""


def as_graph(graph: GraphLike, *, threshold: float | None = None, weight: Weight = USUAL) -> Graph:
    """The input as a simple undirected `Graph`, with the vertices in the input's own order.

    Args:
        graph: A `Graph`, a networkx or rustworkx graph, a dense or sparse [vertex, vertex] matrix, or a DataFrame.
            That is a matrix if its rows and columns have the same labels, and otherwise has an edge in each row.
        threshold: In a matrix or a DataFrame, a pair is an edge only if its value is at least this.
        weight: The vertices' weights: an attribute's name, a mapping from labels, a sequence in the vertices'
            order, or None for no weights. By default they are the input's own, if it has any.
    """
    converted = _edges_of(graph, threshold)
    if weight is None:
        weights = None
    elif not isinstance(weight, str):
        weights = given_weights(converted.labels, weight)
    elif graph is converted and weight == USUAL:
        if converted.weight_fault:
            raise InputError(converted.weight_fault)
        return converted
    else:
        records = _vertex_attributes(graph, weight)
        values = [value_named(record, weight) for record in records] if any(records) else []
        weights = named_weights(converted.labels, weight, values)
        if unused := unused_numbers("vertex", records, [weight]):
            converted = replace(converted, notes=(*converted.notes, *unused))
    if weights is converted.weights and not converted.weight_fault:
        return converted
    return replace(converted, weights=weights, weight_fault="")


def _payload_attributes(payload: Any, name: str) -> Attributes:
    if isinstance(payload, Mapping):
        return payload
    return {name: getattr(payload, name)} if hasattr(payload, name) else {"payload": payload}


def is_from(library: str, given: Any, *classes: str) -> bool:
    """A library that was never imported cannot have made the object, so none is imported to check."""
    module = sys.modules.get(library)
    return module is not None and any(isinstance(given, getattr(module, name)) for name in classes)


def _vertex_attributes(graph: GraphLike, name: str) -> list[Attributes]:
    if is_from("networkx", graph, "Graph"):
        return [attributes for _, attributes in graph.nodes(data=True)]
    if is_from("rustworkx", graph, "PyGraph", "PyDiGraph"):
        payloads = graph.nodes()
        are_indices = all(type(each) is int for each in payloads) and payloads == list(graph.node_indices())
        return [] if are_indices else [_payload_attributes(payload, name) for payload in payloads]
    if isinstance(graph, Graph):
        raise InputError(f"a Graph keeps no attribute {name!r}; give that name to read_graphs as weight")
    return []


def _edges_of(graph: GraphLike, threshold: float | None) -> Graph:
    check_threshold(threshold)
    if isinstance(graph, Graph):
        if graph.formulation:
            raise InputError(
                f"{graph.name or 'this'} is an optimisation model, and no graph; solve it as a qubo"
            )
        converted = graph
    elif is_from("networkx", graph, "Graph"):
        converted = _from_networkx(graph)
    elif is_from("rustworkx", graph, "PyGraph", "PyDiGraph"):
        converted = _from_rustworkx(graph)
    else:
        try:
            return from_table(graph, threshold)
        except NeedsThresholdError as error:
            raise InputError(error.with_remedy("qiskit_qgnn.graphs.as_graph(table, threshold={})")) from None
    if threshold is not None:
        raise InputError("a threshold applies to a matrix or a DataFrame; this graph already has its edges")
    return converted


def from_table(graph: GraphLike, threshold: float | None, problem: str | None = None) -> Graph:
    if is_from("pandas", graph, "DataFrame"):
        return from_frame(graph, threshold, problem)
    if hasattr(graph, "columns"):
        raise InputError(f"cannot read a graph from {type(graph).__name__}; convert it with to_pandas()")
    _refuse_path(graph)
    first = graph[0] if isinstance(graph, list) and graph else None
    if is_one_graph(first) and not isinstance(first, str):
        raise InputError(
            "expected one graph and got a list of them; take the first with [0], or use solve_many"
        )
    if isinstance(first, tuple) and len(first) == 2:
        raise InputError(
            "a list of pairs could be edges or a matrix; wrap it in networkx.Graph or numpy.array"
        )
    return _from_matrix(graph, threshold, problem)


def _refuse_path(given: Any) -> None:
    if isinstance(given, str | PathLike):
        raise InputError(f"expected a graph and got the path {str(given)!r}; load it with read_graphs first")


def is_one_graph(given: Any) -> bool:
    """Whether this is a graph or a path, and not a collection of them."""
    return isinstance(given, str | PathLike) or hasattr(given, "edges") or getattr(given, "ndim", 3) == 2


def as_graphs(graphs: Iterable[GraphLike], *, weight: Weight = USUAL) -> list[Graph]:
    """Each of `graphs` as `as_graph` converts it with this `weight`. The size limits hold for all together."""
    _refuse_path(graphs)
    if is_one_graph(graphs):
        raise InputError(
            f"expected several graphs and got a {type(graphs).__name__}; put the graph in a list"
        )
    converted = []
    vertices = edges = 0
    for given in graphs:
        graph = as_graph(given, weight=weight)
        converted.append(graph)
        vertices += graph.num_vertices
        edges += graph.num_edges
        check_size(vertices, edges, len(converted))
    return converted


def _from_networkx(graph: Any) -> Graph:
    check_size(len(graph), 0)
    if len(graph) ** 2 > MAX_EDGES or graph.is_multigraph():  # counting them takes as long as the rest
        check_size(0, graph.number_of_edges())
    position = {label: index for index, label in enumerate(graph)}
    edges: list[int] = []
    records = []
    for first, second, attributes in graph.edges(data=True):
        edges += position[first], position[second]
        if attributes:
            records.append(attributes)
    if records and any(vertex in around for vertex, around in graph.adjacency()):
        _refuse_objective(graph)
    return _with_edge_attributes(list(position), edges, records, directed=graph.is_directed())


def _refuse_objective(graph: Any) -> None:
    loops: list[float] = []
    others: list[float] = []
    for first, second, attributes in graph.edges(data=True):
        weight = value_named(attributes, USUAL)
        values = loops if first == second else others
        values.append(float(weight) if isinstance(weight, Real) else 1.0)
    if has_opposite_loops(np.array(loops), np.array(others)):
        raise InputError(
            "its loops and its other edges have opposite signs, so this may be a QUBO, whose matrix solve_qubo "
            "takes; if it is a graph, call graph.remove_edges_from(networkx.selfloop_edges(graph))"
        )


def _with_edge_attributes(
    labels: list[Any], edges: Any, records: list[Attributes], *, directed: bool
) -> Graph:
    if not records:
        return Graph.from_edges(labels, edges, directed=directed)
    weights = (value_named(record, USUAL) for record in records)
    is_weighted = any(each is not None and not (isinstance(each, Real) and each == 1) for each in weights)
    graph = Graph.from_edges(labels, edges, directed=directed, weighted=is_weighted)
    if unused := unused_numbers("edge", records, [USUAL]):
        return replace(graph, notes=(*graph.notes, *unused))
    return graph


def _from_rustworkx(graph: Any) -> Graph:
    # Payloads may repeat or be unhashable, so the labels are the node indices, as in rustworkx itself.
    check_size(graph.num_nodes(), graph.num_edges())
    indices = list(graph.node_indices())
    edges = np.searchsorted(indices, np.asarray(graph.edge_list()))
    payloads = [each for each in graph.edges() if isinstance(each, Mapping | Real)]
    records = [each if isinstance(each, Mapping) else {USUAL: each} for each in payloads]
    return _with_edge_attributes(indices, edges, records, directed=is_from("rustworkx", graph, "PyDiGraph"))


def _from_matrix(matrix: Any, threshold: float | None, problem: str | None) -> Graph:
    is_sparse = hasattr(matrix, "tocoo")
    try:
        array: Any = matrix if is_sparse else np.asarray(matrix)
    except ValueError:
        raise InputError("the matrix has rows of different lengths; give a square matrix") from None
    if array.dtype.kind not in "biuf":
        raise InputError(
            f"cannot read a graph from {type(matrix).__name__}; "
            "give a networkx or rustworkx graph, or a square matrix of real numbers"
        )
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise InputError(f"the matrix has shape {array.shape}; it must be square")
    check_size(array.shape[0], 0)
    if is_sparse:
        array = array.tocoo(copy=True).astype(float)
        array.sum_duplicates()  # which is what repeated entries mean to SciPy
    return matrix_graph(range(array.shape[0]), array, threshold, problem)
