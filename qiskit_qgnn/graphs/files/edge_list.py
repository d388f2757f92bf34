"""Edge lists: SNAP's, KONECT's, networkx's, and CSV or TSV with or without a header."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.files.layout import Layout, find_layout
from qiskit_qgnn.graphs.files.source import Source, is_count, quoted
from qiskit_qgnn.graphs.files.table import MISSING, NUMBER, SAMPLE_ROWS, Row, read_rows, typed_labels
from qiskit_qgnn.graphs.graph import MAX_EDGES, MAX_VERTICES, Graph
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.text import plural

_SNAP_COUNTS = re.compile(rb"^\W*#\s*nodes:\s*\d+\s+edges:\s*(\d{1,18})", re.IGNORECASE | re.MULTILINE)
_KONECT = re.compile(
    rb"\W*%\s*(sym|asym|bip)\b[^\r\n]*\s+(?:%\s*(\d{1,18})\s+(\d{1,18})\s+\d+)?", re.IGNORECASE
)
_ROUNDED = re.compile(r"\d([.,]\d{1,9})?E\+[1-9]\d")  # how a spreadsheet saves a long id
_WIDEST_RAGGED_ROW = 3  # a weight may be left out, but longer rows of differing lengths are neighbour lists


def _refuse_doubtful_first_row(
    source: Source, first: Row, labels: list[Any], edges: Ints, is_delimited: bool
) -> None:
    """A header in unknown words, or a line of counts, would silently become an edge."""
    (number, cells), rest = first, edges[1:]
    degrees = np.bincount(edges.reshape(-1), minlength=len(labels))
    is_lone = (degrees[edges] == 1).all(axis=1)
    if isinstance(labels[0], str) and is_lone[0] and len(rest) and (is_delimited or not is_lone[1:].any()):
        raise source.error(
            f"cannot tell whether {quoted(', '.join(cells[:2]))} is a header or an edge; "
            "make 'source' and 'target' the header",
            number,
        )
    counts = len(rest) >= 3 and all(map(is_count, cells[:2])) and int(cells[1]) == len(rest)
    if (
        counts
        and isinstance(labels[0], int)
        and 0 <= labels[0] - max(labels[at] for at in np.flatnonzero(np.bincount(rest.reshape(-1)))) <= 1
    ):
        raise source.error(
            f"{quoted(' '.join(cells))} looks like counts of vertices and edges; "
            "if so delete it, and if it is an edge put the header 'source target' above it",
            number,
        )


def _read_edges(
    source: Source, rows: Iterable[Row], layout: Layout, separator: str | None, sides: tuple[str, str]
) -> tuple[dict[str, int], Ints, bool, int]:
    """Each name's position, the edges, whether there were weights, and the last line's number."""
    (left, right), last = layout.columns, max(layout.columns)
    position: dict[str, int] = {}
    ends, weighted, width, number, is_whole = array("i"), False, 0, 0, True
    for number, cells in rows:
        width = width or len(cells)
        if len(cells) <= last or not (cells[left] or cells[right]):
            raise source.error(
                f"expected two vertices, found {quoted((separator or ' ').join(cells))}", number
            )
        if len(cells) != width and (
            separator is None or (not layout.has_header and max(len(cells), width) > _WIDEST_RAGGED_ROW)
        ):
            raise source.error(
                f"{len(cells)} columns after lines with {width}; give one edge a line, or name another format",
                number,
            )
        first, second = cells[left], cells[right]
        if first and second:
            ends.append(position.setdefault(sides[0] + first, len(position)))
            ends.append(position.setdefault(sides[1] + second, len(position)))
        elif not (any(cells[last + 1 :]) and first.lower() in ("total", "sum")):
            position.setdefault(first or second, len(position))
        if len(position) > MAX_VERTICES:
            source.check_size(len(position), 0, number)
        weighted = weighted or (len(cells) > last + 1 and cells[-1] not in ("", "{}", "1"))
        is_whole = len(cells) >= width and bool(second)
    if not ends:
        raise source.error("no row holds two vertices" if position else "a header and no edges")
    if not is_whole and not source.data.endswith((b"\n", b"\r")):
        raise source.error("the file is cut short: its last line is incomplete", number)
    return position, np.asarray(ends).reshape(-1, 2), weighted, number


def _without_gaps(source: Source, names: list[str], edges: Ints) -> tuple[list[str], Ints, list[str]]:
    """Among numbered vertices, a cell such as NA is a gap. As a vertex, it would join all the rows that have one."""
    odd = [name for name in names if not name.isdigit()]
    if rounded := next(filter(_ROUNDED.fullmatch, odd), None):
        raise source.error(f"a spreadsheet has rounded an id to {rounded}; save those columns as text")
    gaps = set(filter(MISSING.fullmatch, odd))
    if not gaps or len(gaps) == len(names) or not all(name in gaps or NUMBER.fullmatch(name) for name in odd):
        return names, edges, []
    is_kept = np.array([name not in gaps for name in names])
    whole = edges[is_kept[edges].all(axis=1)]
    note = f"dropped {plural(len(edges) - len(whole), 'row')} with a gap such as {quoted(min(gaps))}"
    return [name for name in names if name not in gaps], (np.cumsum(is_kept) - 1)[whole], [note]


def read_edge_list(source: Source) -> list[Graph]:
    if (lines := source.data.count(b"\n")) > MAX_EDGES + SAMPLE_ROWS:
        source.check_size(0, lines)
    separator, rows = read_rows(source)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise source.error("no edges; an edge list has two vertices on each line")
    layout, konect = find_layout(source, sample, separator), _KONECT.match(source.data[:4096])
    is_bipartite = konect is not None and konect[1].lower() == b"bip"  # KONECT numbers each side from 1
    sides = ("left ", "right ") if is_bipartite else ("", "")
    position, edges, weighted, last_line = _read_edges(
        source, chain(sample[layout.first_row :], rows), layout, separator, sides
    )

    snap = _SNAP_COUNTS.search(source.data[:4096])
    declared = int(snap[1] if snap else (konect and konect[2]) or 0)
    if len(edges) < declared:
        raise source.cut_short(len(edges), declared, last_line)
    if konect and konect[3] and not is_bipartite and len(position) < int(konect[3]):
        source.check_size(int(konect[3]), 0)
        for isolated in range(1, int(konect[3]) + 1):
            position.setdefault(str(isolated), len(position))
    texts, edges, gap_notes = _without_gaps(source, list(position), edges)
    names = typed_labels(texts)
    labels = list(dict.fromkeys(names))
    if len(labels) < len(names):  # such as "2" in one column and "2.0" in the other
        place = {label: at for at, label in enumerate(labels)}
        edges = np.array([place[name] for name in names])[edges]
    if not (layout.has_header or declared or gap_notes):
        _refuse_doubtful_first_row(source, sample[layout.first_row], labels, edges, separator is not None)
    directed = bool(re.match(rb"\W*(directed|asym)\b", source.data[:100], re.IGNORECASE))
    graph = Graph.from_edges(labels, edges, directed=directed, weighted=weighted)
    notes = [*layout.notes, *gap_notes, *graph.notes]
    # Many identifiers really differ in case alone, so these are not merged.
    if isinstance(labels[0], str) and (
        alike := len(labels) - len({str(label).casefold() for label in labels})
    ):
        notes.append(f"kept {plural(alike, 'label')} apart from others by letter case alone")
    return [replace(graph, notes=tuple(notes))]
