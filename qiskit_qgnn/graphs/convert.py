"""Turn the graphs that users already have into a `Graph`."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.graph import MAX_EDGES, Graph, check_size, distinct
from qiskit_qgnn.support.errors import InputError

GraphLike = Any
"""A `Graph`, a networkx or rustworkx graph, or a dense or sparse adjacency matrix."""


def as_graph(graph: GraphLike) -> Graph:
    """The simple undirected graph, with the vertices in the input's own order."""
    if isinstance(graph, Graph):
        return graph
    # A library that was never imported cannot have made the object, so none is imported to check.
    if (nx := sys.modules.get("networkx")) and isinstance(graph, nx.Graph):
        return _from_networkx(graph)
    if (rx := sys.modules.get("rustworkx")) and isinstance(graph, rx.PyGraph | rx.PyDiGraph):
        return _from_rustworkx(graph, directed=isinstance(graph, rx.PyDiGraph))
    _refuse_path(graph)
    if isinstance(graph, list) and graph and is_one_graph(graph[0]) and not isinstance(graph[0], str):
        raise InputError(
            "expected one graph and got a list of them; take the first with [0], or use solve_many"
        )
    if isinstance(graph, list) and graph and isinstance(graph[0], tuple) and len(graph[0]) == 2:
        raise InputError(
            "a list of pairs could be edges or a matrix; wrap it in networkx.Graph or numpy.array"
        )
    return _from_matrix(graph)


def _refuse_path(given: Any) -> None:
    if isinstance(given, str | PathLike):
        raise InputError(f"expected a graph and got the path {str(given)!r}; load it with read_graphs first")


def is_one_graph(given: Any) -> bool:
    """Whether this is a graph or a path, and not a collection of them."""
    return isinstance(given, str | PathLike) or hasattr(given, "edges") or getattr(given, "ndim", 3) == 2


def as_graphs(graphs: Iterable[GraphLike]) -> list[Graph]:
    _refuse_path(graphs)
    if is_one_graph(graphs):
        raise InputError(
            f"expected several graphs and got a {type(graphs).__name__}; put the graph in a list"
        )
    return [as_graph(graph) for graph in graphs]


def _from_networkx(graph: Any) -> Graph:
    check_size(len(graph), 0)
    if len(graph) ** 2 > MAX_EDGES or graph.is_multigraph():  # counting them takes as long as the rest
        check_size(0, graph.number_of_edges())
    position = {label: index for index, label in enumerate(graph)}
    edges: list[int] = []
    weighted = False
    for first, second, attributes in graph.edges(data=True):
        edges += position[first], position[second]
        if attributes and not (isinstance(weight := attributes.get("weight", 1), Real) and weight == 1):
            weighted = True
    return Graph.from_edges(list(position), edges, directed=graph.is_directed(), weighted=weighted)


def _from_rustworkx(graph: Any, directed: bool) -> Graph:
    # Payloads may repeat or be unhashable, so the labels are the node indices, as in rustworkx itself.
    check_size(graph.num_nodes(), graph.num_edges())
    indices = list(graph.node_indices())
    edges = np.searchsorted(indices, np.asarray(graph.edge_list()))
    weighted = any(isinstance(payload, int | float) and payload != 1 for payload in graph.edges())
    return Graph.from_edges(indices, edges, directed=directed, weighted=weighted)


def _from_matrix(matrix: Any) -> Graph:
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
        raise InputError(f"the matrix has shape {array.shape}; an adjacency matrix must be square")
    n = array.shape[0]
    check_size(n, int(array.nnz if is_sparse else np.count_nonzero(array)) // 2)
    rows, columns = (np.asarray(axis, dtype=np.int64) for axis in array.nonzero())
    values = array.tocoo().data if is_sparse else array[rows, columns]
    if np.isnan(values).any():
        raise InputError("the matrix holds NaN; write 0 where there is no edge")
    arcs = distinct(rows * n + columns)
    symmetric = np.array_equal(arcs, distinct(columns * n + rows))
    rows, columns = np.divmod(arcs, max(n, 1))
    pairs = distinct(np.minimum(rows, columns) * n + np.maximum(rows, columns))
    graph = Graph.from_edges(
        range(n),
        np.column_stack(np.divmod(pairs, max(n, 1))),
        directed=not symmetric,
        weighted=bool(((values != 1) & (values != 0)).any()),
    )
    if hasattr(matrix, "columns"):  # a pandas table names its vertices
        if list(matrix.index) != list(matrix.columns):
            raise InputError("the table's rows and columns have different labels; give both in one order")
        return replace(graph, labels=list(matrix.columns))
    return graph
