"""A table with one edge in each row."""

import re
from dataclasses import replace

import numpy as np

from qiskit_qgnn.graphs.attributes import ignored_note
from qiskit_qgnn.graphs.files.banners import as_declared, find_banner, is_directed
from qiskit_qgnn.graphs.files.labels import case_notes, whole_numbers
from qiskit_qgnn.graphs.files.source import quoted
from qiskit_qgnn.graphs.files.tables.columns import Pair, choose_ends, choose_values
from qiskit_qgnn.graphs.files.tables.header import TOP_ROWS, find_header, without_comments
from qiskit_qgnn.graphs.files.tables.table import EMPTY, FRACTION, GAP, WHOLE, WORD, Table
from qiskit_qgnn.graphs.graph import Graph, numbered_by_first_use
from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.text import plural

_RAGGED = "does not fit the other rows; give one edge in each, or pass --format neighbour-list"


def _find_layout(table: Table) -> tuple[list[str], Table, tuple[int, ...]]:
    """The header, the rows below it, and the columns that the user chose."""
    at, given = table.source.find_columns([table.row(at) for at in range(min(len(table), TOP_ROWS))])
    at, start = find_header(table, given[:2]) if at is None else (at, at + 1)
    header, body = [] if at is None else table.row(at), table[start:]
    if not len(body) or (len(table) == 1 and not given and table.kind(-1) == WORD and table.widths[0] > 3):
        table.refuse([-1], "is a header with no rows below it (if an edge, pass --no-header --columns 1,2)")
    if header and not header[-1] and body.unmarked().widths.min() > table.widths[at]:
        # R writes no name above its row names, and quotes them.
        is_shifted = re.search(rb'[\r\n]"', table.source.data) or body.kind(0) != body.kind(1)
        if is_shifted and body.is_key(0):
            header = ["", *header[:-1]]
            given = table.source.find_columns([header])[1]
        elif not given:
            table.refuse([at], "names the first columns (--columns 1,2) or the last (--columns 2,3)")
    if not given and body.row(0)[1] in ("->", "--", "<->") and len(np.unique(body.cells[:, 1])) == 1:
        given = (0, 2) if body.cells.shape[1] > 2 else ()
    return header, body, given


def _check_rows(body: Table, ends: Pair, could_be_counts: bool) -> None:
    """Refuse a row that would pass for an edge and may be something else."""
    body.refuse(body.widths <= max(ends), _RAGGED)
    if body.widths[-1] < body.widths[0] and not body.source.data.endswith((b"\n", b"\r")):
        body.refuse([-1], "is incomplete and ends the file, which is cut short")
    first, count = body.cells[0].tolist(), len(body) - 1
    is_count = count in first[1 : 2 + (first[0] == first[1])] or count == 2 * first[1]
    if could_be_counts and count > 2 and is_count and first[0] >= body.cells[1:, :2].max():
        body.refuse([0], "counts the vertices and edges (--format gset) or is an edge (--no-header)")
    is_total = re.fullmatch("(grand )?total|sum", body.row(-1)[0].lower())
    if is_total and body.cells[-1, 0] not in body.cells[:-1]:
        body.refuse([-1], "is a row of totals (delete it) or a vertex's (move it up)")
    if body.holds_numbers(*ends):
        has_gap = (body.kinds[:, ends[0]] == GAP) | (body.kinds[:, ends[1]] == GAP)
        body.refuse(has_gap, "has a gap among numbered vertices (empty that cell) or a name (change it)")


def _labelled(body: Table, ends: Pair) -> tuple[list, Ints]:
    """The labels in order of first use, and each row's two positions, with -1 for an empty cell."""
    cells, pairs = numbered_by_first_use(body.cells[:, ends[0]], body.cells[:, ends[1]], empty=-1)
    if cells.min() >= 0:
        return cells.tolist(), pairs
    texts: list = list(map(body.text, cells.tolist()))
    if rounded := next(filter(re.compile(r"\d([.,]\d{1,9})?E\+[1-9]\d").fullmatch, texts), None):
        raise body.source.error(f"a spreadsheet has rounded an id to {rounded}; save those columns as text")
    places: dict[int | str, int] = {}
    merged = np.array([*(places.setdefault(each, len(places)) for each in whole_numbers(texts) or texts), -1])
    # pandas writes 2.0 throughout a column that has a gap, but no program mixes 2 and 2.0 in one.
    if len(places) < len(texts) and any(np.ptp(np.sign(body.cells[:, at] + 1)) == 2 for at in ends):
        raise body.source.error("a column spells whole numbers in two ways, as in 2 and 2.0; keep to one")
    return list(places), merged[pairs]


def edge_list_graph(table: Table) -> Graph:
    source, banner = table.source, find_banner(table.source)
    header, body, given = _find_layout(table)
    rows = body.unmarked()
    if header and header[0] and source.options.header is None:
        is_repeat = (body.cells == table.cells[-len(body) - 1]).all(axis=1)
        body.refuse(is_repeat, "repeats the header (delete it) or is an edge (--header)")
    if not given and (table.separator == " " or (not header and rows.widths.max() > 3)):
        rows.refuse(rows.widths != rows.widths[0], _RAGGED)
    first, second, *third = given or ((0, 1) if banner else choose_ends(rows, header))
    ends = first, second
    body = without_comments(body, ends)
    has_left, has_right = (body.kinds[:, at] != EMPTY for at in ends)
    body = body if (has_left | has_right).all() else body[has_left | has_right]
    is_edge = (has_left & has_right)[has_left | has_right]
    if not is_edge.any():
        raise source.error("no row holds two vertices; give one edge in each, or choose --columns")
    _check_rows(body, ends, not (header or banner) and source.options.header is None)
    valued = third[0] if third else choose_values(body, header, ends)
    values = None if valued is None else body.numbers(body.cells[is_edge, valued])
    if valued is not None and source.options.threshold is not None:
        body.refuse(body.kinds[:, valued] >= WORD, "has no number to compare with the threshold")
    if valued is not None and source.options.problem in QUADRATIC and body.kinds[:, valued].any():
        body.refuse(
            is_edge & ~np.isin(body.kinds[:, valued], (WHOLE, FRACTION)), "has no number as its value"
        )
    labels, pairs = _labelled(body, ends)
    labels, pairs = as_declared(source, banner, labels, pairs) if banner else (labels, pairs)
    pairs = pairs if is_edge.all() else pairs[is_edge]
    graph = source.graph(labels, pairs, values, is_directed(source), objective_loops=len(labels) // 2 + 1)
    names = [quoted(header[at]) if header and header[at] else at + 1 for at in (*ends, valued or 0)]
    taken = f"read {plural(len(body), 'row')} as edges between columns {names[0]} and {names[1]}"
    taken += "" if valued is None else f" with values in column {names[2]}"
    skipped = plural(table.comments + len(table) - len(body) - bool(header), "row")
    taken += f", {'under a' if header else 'with no'} header; skipped {skipped}"
    unused = [at for at in range(body.cells.shape[1]) if at not in (*ends, valued)]
    numbered = [at for at in unused if np.isin(body.kinds[:, at], (WHOLE, FRACTION)).any()]
    if numbered and source.options.problem == "qubo" and not given:
        body.refuse(
            [0], "has more numbers than a term; choose the two variables and the value with --columns"
        )
    ignored = ignored_note("column", [header[at] if header and header[at] else at + 1 for at in numbered])
    return replace(graph, notes=(taken, *graph.notes, *ignored, *case_notes(labels)))
