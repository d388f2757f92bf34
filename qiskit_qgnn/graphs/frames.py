"""A pandas DataFrame: a labelled matrix, or one edge in each row."""

from dataclasses import replace
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.attributes import ignored_note
from qiskit_qgnn.graphs.column_names import is_weight, named_ends
from qiskit_qgnn.graphs.graph import Graph, check_size
from qiskit_qgnn.graphs.pair_values import matrix_graph, valued_graph
from qiskit_qgnn.support.errors import InputError


def from_frame(frame: Any, threshold: float | None, problem: str | None = None) -> Graph:
    rows, columns = frame.index, frame.columns
    is_square = len(rows) == len(columns) and rows.is_unique and columns.is_unique
    names = list(map(str, columns))
    # The default labels of two edges are those of a 2 by 2 matrix too.
    if is_square and names == ["0", "1"] and list(rows) == [0, 1]:
        raise InputError(
            "this table may be a matrix or two edges; pass frame.to_numpy(), or name its columns"
        )
    if is_square and _holds_numbers(frame) and set(map(str, rows)) == set(names):
        row_of = {str(label): at for at, label in enumerate(rows)}
        values = frame.to_numpy(dtype=float, na_value=np.nan)[[row_of[name] for name in names]]
        return matrix_graph(rows[[row_of[name] for name in names]].tolist(), values, threshold, problem)
    weights = [at for at, name in enumerate(names) if is_weight(name)]
    others = [at for at in range(len(names)) if at not in weights]
    pairs = named_ends(names, others)
    if not pairs and len(others) == 2 and rows.dtype.kind in "iu":
        pairs = [(others[0], others[1])]
    if len(pairs) != 1:
        raise InputError(
            f"the table with the columns {', '.join(map(repr, names[:6]))} is no matrix, since its row and column "
            "labels differ, and its ends are not clear; choose them as in frame[['a', 'b']]"
        )
    if weights and not _holds_numbers(frame.iloc[:, weights[:1]]):
        raise InputError(
            f"the column {names[weights[0]]!r} holds more than numbers; convert it or leave it out"
        )
    values = frame.iloc[:, weights[0]].to_numpy(dtype=float, na_value=np.nan) if weights else None
    graph = _from_edges(frame.iloc[:, list(pairs[0])], values, threshold, problem)
    used = {*pairs[0], *weights[:1]}
    unused = [names[at] for at, dtype in enumerate(frame.dtypes) if at not in used and dtype.kind in "iuf"]
    return replace(graph, notes=(*graph.notes, *ignored_note("column", unused)))


def _holds_numbers(frame: Any) -> bool:
    return all(dtype.kind in "biuf" for dtype in frame.dtypes)


def _from_edges(ends: Any, values: Any, threshold: float | None, problem: str | None) -> Graph:
    """A row with one end missing is a vertex with no edge."""
    import pandas as pd

    check_size(0, len(ends))
    is_uniform = ends.dtypes.nunique() == 1  # else pandas would make floats of large integers
    positions, labels = pd.factorize(ends.to_numpy(dtype=None if is_uniform else object).reshape(-1))
    pairs = positions.reshape(-1, 2)
    is_edge = pairs.min(axis=1) >= 0
    return valued_graph(
        labels.tolist(),
        pairs[is_edge],
        None if values is None else values[is_edge],
        threshold,
        objective_loops=len(labels) // 2 + 1,
        problem=problem,
    )
