"""Pairs with values, read for a problem that uses those: as the weights of a cut, or as the terms of a QUBO."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs.formulation import Formulation, Terms, check_numbers
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.text import plural


def summed(n: int, pairs: Ints, values: Floats) -> tuple[Ints, Floats]:
    """Each pair once, with the smaller vertex first and in increasing order, and its total unless that is 0."""
    places = np.minimum(*pairs.T) * np.int64(n) + np.maximum(*pairs.T)
    if n * n <= 4 * len(places):  # a table of all pairs spares the sorting
        keys = np.arange(n * n)
    else:
        keys, places = np.unique(places, return_inverse=True)
    totals = np.bincount(places, values, len(keys)).astype(float)
    return np.column_stack(np.divmod(keys[totals != 0], max(n, 1))), totals[totals != 0]


def is_listed_both_ways(pairs: Ints, values: Floats) -> bool:
    """Whether the pairs of two different vertices come in mirrored twins of equal value."""
    sides = []
    for is_side in (pairs[:, 0] < pairs[:, 1], pairs[:, 0] > pairs[:, 1]):
        rows = np.column_stack([np.sort(pairs[is_side]), values[is_side]])
        sides.append(rows[np.lexsort(rows.T)])
    return (
        np.allclose(sides[0], sides[1], rtol=1e-12, atol=0) if len(sides[0]) == len(sides[1]) > 0 else False
    )


def cut_graph(
    labels: Sequence[Hashable], edges: ArrayLike, values: ArrayLike | None, *, is_simple: bool = False
) -> Graph:
    """A list that has every pair both ways, as a symmetric matrix does, has each edge once. Other repeats add up.

    With `is_simple`, each pair is known to be an edge of its own.
    """
    if values is None:
        return Graph.from_edges(labels, edges)
    pairs, weights = np.asarray(edges, np.int64).reshape(-1, 2), np.asarray(values, float)
    check_numbers(weights)
    is_loop = pairs[:, 0] == pairs[:, 1]
    loops = int(np.count_nonzero(weights[is_loop]))
    is_mirrored = not is_simple and is_listed_both_ways(pairs, weights)
    is_kept = (pairs[:, 0] < pairs[:, 1] if is_mirrored else ~is_loop) & (weights != 0)
    distinct, totals = summed(len(labels), pairs[is_kept], weights[is_kept])
    notes = []
    if loops:
        notes.append(f"dropped {plural(loops, 'loop')}, which no cut holds")
    if len(totals) < is_kept.sum():
        notes.append("added up the weights of repeated or opposite edges")
    return replace(Graph.from_edges(labels, distinct), edge_weights=totals, notes=tuple(notes))


def quadratic_graph(problem: str, labels: Sequence[Hashable], edges: ArrayLike, values: Any) -> Graph:
    if problem == "max-cut":
        return cut_graph(labels, edges, values)
    if values is None:
        raise InputError(
            "a QUBO has a number for each pair, and this has none; give a matrix, or rows of i, j, value"
        )
    rows, columns = np.asarray(edges).reshape(-1, 2).T
    return Formulation.of_qubo(labels, Terms.of(rows, columns, values)).as_graph()
