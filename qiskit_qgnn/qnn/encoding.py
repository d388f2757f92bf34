"""A graph as one row of numbers, and back."""

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs import GraphLike, Window, as_graph
from qiskit_qgnn.graphs.own_numbers import edge_weights
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, check_count

MAX_VERTICES = 63
_PADDING = -1.0
_UNKNOWN_WEIGHT = -1.5
_SHIFT = 2.0


def encode(graph: GraphLike, num_vertices: int | None = None, features: ArrayLike | None = None) -> Floats:
    """A graph as `GraphQNN`'s input: an entry for each pair in `numpy.triu_indices` order, then the features.

    A pair is 0 without an edge, and -1 if one of its vertices is padding. An edge is its weight, or 1 without
    one. To tell them from those marks, weights of 0 or less are written 2 lower, and one that is not known as
    -1.5. Only your own ansatz reads the weights.

    Args:
        graph: Any graph. Its vertices' weights play no part unless you give them as a feature.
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
    weights = edge_weights(graph, converted)
    entries = np.where(weights > 0, weights, weights - _SHIFT)
    matrix[tuple(converted.edges().T)] = np.where(np.isfinite(entries), entries, _UNKNOWN_WEIGHT)
    values = np.zeros((n, 0)) if features is None else np.asarray(features, float)
    if values.ndim != 2 or len(values) != n or not np.isfinite(values).all():
        raise InputError(
            f"the features have shape {values.shape}; give finite numbers, [vertex, feature], for {n} vertices"
        )
    return np.append(matrix[np.triu_indices(size, 1)], np.pad(values, [(0, size - n), (0, 0)]))


def decode(row: Floats, size: int) -> Window:
    """The graph without its padding."""
    pairs = np.column_stack(np.triu_indices(size, 1))
    entries, features = np.split(np.asarray(row, float), [len(pairs)])
    n = 1 + int(np.count_nonzero(entries[: size - 1] != _PADDING))
    is_pair = (entries >= 0) | (entries <= -_SHIFT) | (entries == _UNKNOWN_WEIGHT)
    if not np.where(pairs[:, 1] < n, is_pair, entries == _PADDING).all():
        raise InputError(
            "GraphQNN needs an entry for each pair, or -1 for padding; make it with encode(graph)"
        )
    is_edge = (entries != 0) & (entries != _PADDING)
    weights = np.where(entries > 0, entries, entries + _SHIFT)
    weights[entries == _UNKNOWN_WEIGHT] = np.nan
    own_features = features.reshape(size, len(features) // size)[:n]
    return Window.of_pairs(n, pairs[is_edge], pair_values=weights[is_edge], own_features=own_features)
