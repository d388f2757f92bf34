"""A square table of values, with or without labels along its top and its side."""

from dataclasses import replace

import numpy as np

from qiskit_qgnn.graphs.column_names import named_ends
from qiskit_qgnn.graphs.files.labels import typed_labels
from qiskit_qgnn.graphs.files.source import quoted
from qiskit_qgnn.graphs.files.tables.table import EMPTY, FRACTION, GAP, WHOLE, WORD, Table
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.graphs.pair_values import may_be_objective
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.text import plural

_MOST_TITLES = 20


def without_text_columns(table: Table) -> Table:
    """Where one column repeats the labels along the top, leave out the columns of text that are not labels."""
    if not 2 < len(table) < table.cells.shape[1] + _MOST_TITLES:
        return table
    top = int(np.argmax(np.count_nonzero(table.kinds, axis=1) >= np.count_nonzero(table.kinds[-1]) - 1))
    body = table[top + 1 :]
    for side in range(table.cells.shape[1]):
        if len(body) < 2 or not np.isin(body.cells[:, side], table.cells[top]).all() or not body.is_key(side):
            continue
        is_value = np.isin(table.cells[top], body.cells[:, side])
        others = [at for at in np.flatnonzero(~is_value) if at != side]
        has_numbers = np.isin(body.kinds[:, others], (WHOLE, FRACTION)).any()
        has_text = (body.kinds[:, others] >= WORD).any()
        if is_value[side] or has_numbers or not has_text:
            return table
        table.source.skip(
            "a column of text beside the matrix", list(map(body.text, body.cells[:, others].ravel().tolist()))
        )
        kept = [side, *np.flatnonzero(is_value)]
        widths = np.minimum(table.widths, len(kept))
        rest = replace(table, cells=table.cells[:, kept], kinds=table.kinds[:, kept], widths=widths)[top:]
        return replace(rest, comments=table.comments + top)
    return table


def _split(table: Table) -> tuple[list[str], list[str], Table]:
    """The labels along the top and down the side, if any, and the values."""
    used = min(table.widths[-1], table.cells.shape[1]) - (table.separator != " ")
    while len(table) > 1 and table.kinds[0].max() >= WORD:
        if max(used - 1, 2) <= np.count_nonzero(table.kinds[0]) <= table.widths[-1]:
            break
        table = table[1:]  # a title
    width = np.flatnonzero(table.kinds.any(axis=0))[-1] + 1
    if table[1:].holds_numbers(0) and table[1:].kind(width - 1) == WORD and not table.kinds[0, width - 1]:
        order = np.roll(np.arange(width), 1)  # the labels are down the right side
        table = replace(table, cells=table.cells[:, order], kinds=table.kinds[:, order])
    top, has_top = table.row(0)[:width], table.source.options.header
    if has_top is None:
        has_corner = table.kinds[0, 0] in (EMPTY, WORD) or table.widths[0] < table.widths[-1]
        is_numbered = len(table) - 1 == width == len(set(top)) > 2 and not table.cells[1:].diagonal().any()
        has_top = bool(is_numbered or table.kinds[0, 1:].max() >= WORD)
        has_top |= bool(len(table) == width and has_corner and table.kinds[1:, 0].all())
    body = table[int(has_top) :]
    has_side = len(body) == width - 1 if body.holds_numbers(0) else body.kind(0) == WORD
    side = list(map(body.text, body.cells[:, 0].tolist())) if has_side else []
    top = top[:-1] if has_side and not top[-1] else top[int(has_side) :]  # R leaves out the corner
    values = np.s_[:, int(has_side) : width]
    return top if has_top else [], side, replace(body, cells=body.cells[values], kinds=body.kinds[values])


def _is_objective(matrix: Floats, could_be_edges: bool) -> bool:
    """A few edges with signed values are a square table too, but their vertices are seldom negative."""
    if could_be_edges and len(matrix) < 5 and (matrix[:, :2] >= 0).all():
        return False
    if len(matrix) == 2 and matrix[1, 0] not in (0, matrix[0, 1]):  # neither triangular nor symmetric
        return False
    return may_be_objective(matrix.diagonal(), matrix[~np.eye(len(matrix), dtype=bool)])


def is_matrix(table: Table) -> bool:
    if len(table) > table.cells.shape[1] + _MOST_TITLES:
        return False
    top, side, body = _split(table)
    if not body.cells.size or 4 * np.count_nonzero(body.kinds >= WORD) > body.cells.size:
        return False
    shared = set(map(str.casefold, top)) & set(map(str.casefold, side))
    if 2 * len(shared) > len(top) > 1 and (len(top) > 3 or not all(map(str.isdigit, shared))):
        return True  # even with a flaw, which the matrix's reader then names
    matrix = np.nan_to_num(body.numbers(body.cells))
    n, is_binary = matrix.shape[1], np.isin(matrix, (0, 1)).all()
    if body.kinds.max() >= WORD or n < 2 or body.widths.min() < n:
        return False
    if len(matrix) != n:
        return bool(n > 2 and len(matrix) > 1 and is_binary and not side and not named_ends(top))
    is_symmetric, is_even = (matrix == matrix.T).all(), (matrix.diagonal() == matrix[0, 0]).all()
    could_be_edges = (body.kinds[:, :2] == WHOLE).all() and (matrix[:, 0] != matrix[:, 1]).all()
    if not named_ends(top) and _is_objective(matrix, could_be_edges):
        return True  # which the matrix's reader then refuses
    if n > 2 + bool(named_ends(top)) and (is_binary or is_symmetric or (is_even and not could_be_edges)):
        return True
    if is_even if n > 2 else (is_symmetric and not matrix.diagonal().any() and not named_ends(top)):
        body.refuse([0], "starts a matrix (--format adjacency) or a list of edges (--format edge-list)")
    return False


def matrix_graph(table: Table) -> Graph:
    source = table.source
    top, side, body = _split(table)
    n, labels, order = body.cells.shape[1], top or side, list(range(len(body)))
    if len(set(top)) < len(top) or len(set(side)) < len(side):
        raise source.error("two rows or two columns of the matrix have the same label")
    is_numbered = side in ([str(first + at) for at in order] for first in (0, 1))
    if top and side and not (is_numbered and set(top) != set(side)):
        spelling = {name.casefold(): name for name in side}
        labels = [name if name in side else spelling.get(name.casefold(), name) for name in top]
        if strays := [quoted(name) for name in side if name not in labels]:
            raise source.error(f"the row and column labels differ: the row {strays[0]} has no column")
        if len(side) > 1 and (spare := [quoted(name) for name in labels if name not in side]):
            raise source.error(f"the column {spare[0]} has no row; delete it, unless the file is cut short")
        order = list(map(labels.index, side))
    if len(body) != n:
        cause = f"a matrix of {n:,} columns has {n:,} rows, not {len(body):,}"
        raise source.error(f"{cause}; the file is cut short, or has a column too many")
    body.refuse(body.widths < n + bool(side), f"is too short for a matrix of {n:,} columns")
    is_unknown = (body.kinds == GAP) & (source.options.threshold is None) & ~np.eye(n, dtype=bool)[order]
    for row, column in np.argwhere(is_unknown | (body.kinds >= WORD))[:1]:
        remedy = ", or pass --threshold X to join the pairs with at least X" * int(is_unknown[row, column])
        cause = f"{quoted(body.row(row)[column])} is not a number; write 0 where there is no edge{remedy}"
        raise source.error(cause, body.lines[row])
    matrix = np.where(body.kinds > GAP, body.numbers(body.cells), 0)[np.argsort(order)]
    graph = source.matrix_graph(typed_labels(labels) if labels else range(n), matrix)
    skipped = plural(table.comments + len(table) - n - bool(top), "row")
    taken = f"read a {n:,} by {n:,} matrix {'with' if labels else 'without'} labels; skipped {skipped}"
    return replace(graph, notes=(taken, *graph.notes))
