"""A square table of values, with or without labels along its top and its side."""

from dataclasses import replace

import numpy as np

from qiskit_qgnn.graphs.column_names import named_ends
from qiskit_qgnn.graphs.files.labels import typed_labels
from qiskit_qgnn.graphs.files.source import quoted
from qiskit_qgnn.graphs.files.tables.table import EMPTY, FRACTION, GAP, WHOLE, WORD, Table
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.graphs.pair_values import may_be_objective
from qiskit_qgnn.graphs.problems import QUADRATIC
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


def _counts(labels: list[str]) -> bool:
    """Whether they run up in ones, from 0 or from 1."""
    return labels in ([str(first + at) for at in range(len(labels))] for first in (0, 1))


def _split(table: Table) -> tuple[list[str], list[str], Table]:
    """The labels along the top and down the side, if any, and the values."""
    used = min(table.widths[-1], table.cells.shape[1]) - (table.separator != " ")
    while len(table) > 1 and table.kinds[0].max() >= WORD:
        filled = np.count_nonzero(table.kinds[0])
        is_over_labels = np.count_nonzero(table.kinds[1] >= WORD) > filled
        if max(used - 1, 2) <= filled <= table.widths[-1] and not is_over_labels:
            break
        table = table[1:]  # a title
    width = np.flatnonzero(table.kinds.any(axis=0))[-1] + 1
    if table[1:].holds_numbers(0) and table[1:].kind(width - 1) == WORD and not table.kinds[0, width - 1]:
        order = np.roll(np.arange(width), 1)  # the labels are down the right side
        table = replace(table, cells=table.cells[:, order], kinds=table.kinds[:, order])
    top, has_top = table.row(0)[:width], table.source.options.header
    is_qubo = table.source.options.problem == "qubo"
    if has_top is None:
        has_corner = table.kinds[0, 0] in (EMPTY, WORD) or table.widths[0] < table.widths[-1]
        is_numbered = len(table) - 1 == width == len(set(top)) > 2 and not table.cells[1:].diagonal().any()
        if is_qubo:  # its diagonal is in use, so only a count tells labels from values
            is_numbered = len(table) - 1 == width and _counts(top)
        has_top = bool(is_numbered or table.kinds[0, 1:].max() >= WORD)
        has_top |= bool(len(table) == width and has_corner and table.kinds[1:, 0].all())
    body = table[int(has_top) :]
    has_side = len(body) == width - 1 if body.holds_numbers(0) else body.kind(0) == WORD
    side = list(map(body.text, body.cells[:, 0].tolist())) if has_side else []
    if is_qubo and not has_top and body.holds_numbers(0) and not _counts(side):
        has_side, side = False, []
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
    problem = table.source.options.problem
    has_places = (body.kinds[:, :2] == WHOLE).all() and (matrix[:, :2] >= 0).all()
    if problem == "qubo" and not (top or side) and (n > 3 or not has_places):
        return True  # it is no list of terms. If it is not square, the matrix's reader says so
    if len(matrix) != n:
        return bool(n > 2 and len(matrix) > 1 and is_binary and not side and not named_ends(top))
    is_symmetric, is_even = (matrix == matrix.T).all(), (matrix.diagonal() == matrix[0, 0]).all()
    could_be_edges = (body.kinds[:, :2] == WHOLE).all() and (matrix[:, 0] != matrix[:, 1]).all()
    if problem in QUADRATIC and not named_ends(top):
        could_be_terms = n == 3 and has_places
        if n > 3 or (problem == "qubo" and (is_symmetric or not could_be_terms)):
            return True
        if problem == "qubo":
            body.refuse([0], "starts a matrix (--format adjacency) or a list of terms (--format edge-list)")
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
    if top and side and not (_counts(side) and set(top) != set(side)):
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
    is_unknown = (body.kinds == GAP) & (source.options.threshold is None)
    if source.options.problem != "qubo":  # a graph has no use for the diagonal
        is_unknown &= ~np.eye(n, dtype=bool)[order]
    for row, column in np.argwhere(is_unknown | (body.kinds >= WORD))[:1]:
        remedy = ""
        if is_unknown[row, column] and source.options.problem not in QUADRATIC:
            remedy = ", or pass --threshold X to join the pairs with at least X"
        cause = f"{quoted(body.row(row)[column])} is not a number; write 0 where there is no edge{remedy}"
        raise source.error(cause, body.lines[row])
    matrix = np.where(body.kinds > GAP, body.numbers(body.cells), 0)[np.argsort(order)]
    graph = source.matrix_graph(typed_labels(labels) if labels else range(n), matrix)
    skipped = plural(table.comments + len(table) - n - bool(top), "row")
    taken = f"read a {n:,} by {n:,} matrix {'with' if labels else 'without'} labels; skipped {skipped}"
    return replace(graph, notes=(taken, *graph.notes))
