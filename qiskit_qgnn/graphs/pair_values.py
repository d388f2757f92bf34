"""Which pairs are edges, when the input gives each a number."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs.edge_weights import quadratic_graph
from qiskit_qgnn.graphs.graph import Graph, check_size, distinct
from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.text import plural


class NeedsThresholdError(InputError):
    """The numbers do not say which pairs are edges. The caller adds its own way to give a threshold."""

    def __init__(self, cause: str, threshold: str = "X") -> None:
        super().__init__(cause)
        self.threshold = threshold

    def with_remedy(self, option: str) -> str:
        """`option` has {} in the threshold's place."""
        return f"{self}; {option.format(self.threshold)} joins the pairs with a value of at least {self.threshold}"


def check_threshold(threshold: object) -> None:
    is_number = isinstance(threshold, Real) and not isinstance(threshold, bool)
    if threshold is not None and not (is_number and math.isfinite(threshold)):  # type: ignore[arg-type]
        raise InputError(f"threshold is {threshold!r}; give a finite number")


def _refuse_measurements(n: int, pairs: Ints, values: Any, has_unit_diagonal: bool) -> None:
    is_given = (pairs[:, 0] != pairs[:, 1]) & (values != 0) & ~np.isnan(values)
    given = values[is_given]
    if np.isinf(given).any():
        raise NeedsThresholdError("a pair has the value inf; write 0 where there is no edge")
    all_pairs = n * (n - 1) // 2
    # Rounding leaves a few zeros among correlations.
    is_correlations = has_unit_diagonal and (given % 1).any()
    least = all_pairs // 2 + 1 if is_correlations else all_pairs
    if n < 3 or len(given) < least or given.min() == given.max():
        return
    if len(distinct(pairs.min(axis=1)[is_given] * np.int64(n) + pairs.max(axis=1)[is_given])) >= least:
        raise NeedsThresholdError(
            f"{'most' if is_correlations else 'all'} pairs have a value, from {given.min():g} to {given.max():g}, "
            "as correlations or distances do, so the edges are not clear"
        )


def may_be_objective(diagonal: Any, others: Any) -> bool:
    """Whether these values may be a QUBO's. Plain loops are positive, and so are the edges beside them."""
    return bool((diagonal < 0).any() or ((diagonal > 0).any() and (others < 0).any()))


def has_opposite_loops(loops: Any, others: Any) -> bool:
    """Whether all loops have one sign and all other pairs the other, as a penalty QUBO's rewards and penalties do."""
    loop_signs, other_signs = (set(np.unique(np.sign(each)).tolist()) - {0} for each in (loops, others))
    return (loop_signs, other_signs) in (({-1}, {1}), ({1}, {-1}))


def _refuse_objective(pairs: Ints, values: Any, least_loops: float = 1) -> None:
    """Read as a graph, an objective would lose its diagonal and its signs, and get a proof of the wrong answer."""
    is_loop = pairs[:, 0] == pairs[:, 1]
    if not is_loop.any():
        return
    diagonal, others = values[is_loop], values[~is_loop]
    is_like_matrix = len(diagonal) >= least_loops and may_be_objective(diagonal, others)
    if is_like_matrix or has_opposite_loops(diagonal, others):
        given = others[np.isfinite(others) & (others != 0)]
        raise NeedsThresholdError(
            "with a diagonal and negative values, this may be a QUBO, which solve_qubo and --problem qubo "
            "solve, or else a graph with loops",
            repr(given.min().item()).removesuffix(".0") if len(given) else "1",
        )


def valued_graph(
    labels: Sequence[Hashable],
    edges: ArrayLike,
    values: ArrayLike | None,
    threshold: float | None,
    directed: bool = False,
    *,
    objective_loops: float = math.inf,
    problem: str | None = None,
) -> Graph:
    """The graph of the pairs whose value is not 0, and reaches the threshold. NaN stands for no value.

    With at least `objective_loops` loops, the list may be the entries of an objective's matrix. For a `problem` of
    max-cut or a QUBO, the values are kept.
    """
    if problem in QUADRATIC:
        return quadratic_graph(problem, labels, edges, values)
    if values is None:
        if threshold is not None:
            raise InputError("a threshold needs a value on each pair, and there is none; leave it out")
        return Graph.from_edges(labels, edges, directed=directed)
    pairs, numbers = np.asarray(edges).reshape(-1, 2), np.asarray(values, dtype=float)
    if threshold is None:
        _refuse_objective(pairs, numbers, objective_loops)
    is_edge = _is_edge(len(labels), pairs, numbers, threshold, False)
    is_weighted = threshold is None and bool((np.nan_to_num(numbers[is_edge], nan=1) != 1).any())
    graph = Graph.from_edges(labels, pairs[is_edge], directed=directed, weighted=is_weighted)
    dropped = len(pairs) - int(is_edge.sum())
    zeros = [f"took {plural(dropped, 'pair')} of weight 0 as no edge"] if dropped else []
    return replace(graph, notes=(*(_threshold_notes(threshold) or zeros), *graph.notes))


def _is_edge(n: int, pairs: Ints, values: Any, threshold: float | None, has_unit_diagonal: bool) -> Any:
    if threshold is not None:
        return (values != 0) & (values >= threshold)
    _refuse_measurements(n, pairs, values, has_unit_diagonal)
    return values != 0


def _threshold_notes(threshold: float | None) -> list[str]:
    return [] if threshold is None else [f"joined the pairs with a value of at least {threshold:g}"]


def matrix_graph(
    labels: Sequence[Hashable], matrix: Any, threshold: float | None, problem: str | None = None
) -> Graph:
    """The same for a square matrix, dense or in SciPy's COO form. A pair and its mirror are one edge."""
    n = len(labels)
    is_dense = isinstance(matrix, np.ndarray)
    if is_dense and threshold is not None:
        matrix = np.where(matrix >= threshold, matrix, 0)
    check_size(n, int(np.count_nonzero(matrix) if is_dense else matrix.nnz) // 2)
    places = matrix.nonzero() if is_dense else matrix.coords
    pairs = np.column_stack(places).astype(np.int64)
    values = np.asarray(matrix[places] if is_dense else matrix.data, dtype=float)
    if problem in QUADRATIC:
        return quadratic_graph(problem, labels, pairs, values)
    if threshold is None and np.isnan(values).any():
        raise NeedsThresholdError("the matrix holds NaN; write 0 where there is no edge")
    has_unit_diagonal = bool((matrix.diagonal() == 1).all())
    could_be_correlations = has_unit_diagonal and np.abs(values).max(initial=0) <= 1
    if threshold is None and not could_be_correlations:
        _refuse_objective(pairs, values)
    is_edge = _is_edge(n, pairs, values, threshold, has_unit_diagonal)
    if threshold is None and could_be_correlations:  # they would have got their own message by now
        _refuse_objective(pairs, values)
    rows, columns = pairs[is_edge].T
    is_symmetric = np.array_equal(distinct(rows * n + columns), distinct(columns * n + rows))
    keys = distinct(np.minimum(rows, columns) * n + np.maximum(rows, columns))
    graph = Graph.from_edges(
        labels,
        np.column_stack(np.divmod(keys, max(n, 1))),
        directed=not is_symmetric,
        weighted=threshold is None and bool((values[is_edge] != 1).any()),
    )
    return replace(graph, notes=(*_threshold_notes(threshold), *graph.notes))
