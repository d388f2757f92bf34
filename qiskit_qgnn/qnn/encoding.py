"""A graph as one row of numbers, and back."""

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs import GraphLike, as_graph
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_count

MAX_VERTICES = 63
_PADDING = -1.0


def encode(graph: GraphLike, num_vertices: int | None = None, features: ArrayLike | None = None) -> Floats:
    """A graph as `GraphQNN`'s input: an entry for each pair in `numpy.triu_indices` order, then the features.

    A pair is 1 for an edge, 0 for none, and -1 if one of its vertices is padding.

    Args:
        graph: Any graph. Its weights play no part unless you give them as a feature.
        num_vertices: The network's size, up to which a smaller graph is padded. By default the graph's own.
        features: [vertex, feature], in the graph's order of vertices.

    >>> import networkx as nx
    >>> encode(nx.path_graph(2), num_vertices=3, features=[[0.5], [2.0]]).tolist()
    [1.0, -1.0, -1.0, 0.5, 2.0, 0.0]
    """
    converted = as_graph(graph, weight=None)
    n = converted.num_vertices
    size = n if num_vertices is None else num_vertices
    check_count("num_vertices", size, 1, MAX_VERTICES)
    if not 1 <= n <= size:
        raise InputError(
            f"{converted.name or 'the graph'} has {n:,} vertices, and the network takes 1 to {size}"
        )
    matrix = np.full((size, size), _PADDING)
    matrix[:n, :n] = 0
    matrix[tuple(converted.edges().T)] = 1
    values = np.zeros((n, 0)) if features is None else np.asarray(features, float)
    if values.ndim != 2 or len(values) != n or not np.isfinite(values).all():
        raise InputError(
            f"the features have shape {values.shape}; give finite numbers, [vertex, feature], for {n} vertices"
        )
    return np.append(matrix[np.triu_indices(size, 1)], np.pad(values, [(0, size - n), (0, 0)]))


def decode(row: Floats, size: int) -> tuple[list[int], Floats]:
    """The bit rows and the features of the graph without its padding."""
    first, second = np.triu_indices(size, 1)
    pairs, features = np.split(np.asarray(row, float), [len(first)])
    n = 1 + int(np.count_nonzero(pairs[: size - 1] != _PADDING))
    if not np.where(second < n, (pairs == 0) | (pairs == 1), pairs == _PADDING).all():
        raise InputError(
            "GraphQNN needs an input of 0 or 1 for each pair, or -1 for padding; make it with encode(graph)"
        )
    matrix = np.zeros((size, size), np.int64)
    matrix[first, second] = matrix[second, first] = pairs == 1
    return (matrix[:n] @ (1 << np.arange(size))).tolist(), features.reshape(size, len(features) // size)[:n]
