"""Edge lists: SNAP's, KONECT's, networkx's, and CSV or TSV with or without a header."""

import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.files.source import Source, is_count, quoted
from qiskit_qgnn.graphs.files.table import NUMBER, SAMPLE_ROWS, Row, read_rows, typed_labels
from qiskit_qgnn.graphs.graph import MAX_EDGES, MAX_VERTICES, Graph, plural
from qiskit_qgnn.support.arrays import Ints

_NODE = r"(node|vertex|id|name|user|person|gene|protein|character)"
_COLUMN_NAMES = [
    (
        rf"(source|src|from|start|origin|sender){_NODE}*",
        rf"(target|tgt|dst|dest|destination|to|end|receiver){_NODE}*",
    ),
    (rf"{_NODE}+[1a]", rf"{_NODE}+[2b]"),
]
_ROW_NUMBERS = re.compile(r"|#|id|no\.?|index|row|edge[ _]?(id)?|unnamed: 0", re.IGNORECASE)
_ARROWS = {"->", "--", "-", "<->", "=>"}
_SNAP_COUNTS = re.compile(rb"^\W*#\s*nodes:\s*\d+\s+edges:\s*(\d{1,18})", re.IGNORECASE | re.MULTILINE)
_KONECT = re.compile(
    rb"\W*%\s*(sym|asym|bip)\b[^\r\n]*\s+(?:%\s*(\d{1,18})\s+(\d{1,18})\s+\d+)?", re.IGNORECASE
)
_MOST_TITLE_ROWS = 10


@dataclass(frozen=True)
class _Layout:
    first_row: int  # the rows above it are titles and the header
    columns: tuple[int, int] = (0, 1)
    has_header: bool = False


def named_columns(cells: list[str]) -> tuple[int, int] | None:
    """The columns of an edge's ends, if these cells name them."""
    names = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
    for patterns in _COLUMN_NAMES:
        first, second = (
            [at for at, name in enumerate(names) if re.fullmatch(each, name)] for each in patterns
        )
        if first and second:
            return first[0], second[0]
    return None


def _is_header(rows: list[list[str]], at: int) -> bool:
    """Whether this row names the columns. Its cells, unlike an edge's, do not come again as vertices."""
    cells, below = rows[at], rows[at + 1 :]
    if len(cells) < 2:
        return False
    if below and len(cells) > 2 and not cells[0] and all(row[0] for row in below) and all(cells[1:3]):
        return True  # pandas leaves the name of its index empty
    columns = named_columns(cells)
    if any(
        cells[column] in row
        for column in columns or (0, 1)
        for row in below
        if cells[column] and row != cells
    ):
        return False
    over_numbers = any(
        cell
        and not NUMBER.fullmatch(cell)
        and all(len(row) > column and (not row[column] or NUMBER.fullmatch(row[column])) for row in below)
        and any(row[column] for row in below)
        for column, cell in enumerate(cells)
    )
    is_usual = [cell.lower() for cell in cells[:2]] in (["u", "v"], ["i", "j"]) and bool(below)
    return bool(columns) or is_usual or (over_numbers and not any(map(NUMBER.fullmatch, cells[:2])))


def _find_layout(rows: list[list[str]]) -> _Layout:
    headers = [at for at in range(min(len(rows), _MOST_TITLE_ROWS)) if _is_header(rows, at)]
    if headers:
        at = next((at for at in headers if named_columns(rows[at])), headers[-1])
        header, below = rows[at], rows[at + 1 :]
        # R writes no name above its row names.
        is_short = bool(below) and all(
            len(row) == len(header) + 1 and row[0] == str(number) for number, row in enumerate(below, 1)
        )
        is_numbered = (
            len(header) > 2
            and _ROW_NUMBERS.fullmatch(header[0])
            and len({row[0] for row in below}) == len(below)
        )
        left, right = named_columns(header) or ((1, 2) if is_numbered else (0, 1))
        return _Layout(at + 1, (left + is_short, right + is_short), has_header=True)
    titles = 0
    while titles < len(rows) - 1 and not any(rows[titles][1:]) and not NUMBER.fullmatch(rows[titles][0]):
        titles += 1
    has_arrows = all(len(row) > 2 and row[1] in _ARROWS for row in rows[titles:])
    return _Layout(titles, (0, 2) if has_arrows else (0, 1))


def _refuse_doubtful_first_row(
    source: Source, first: Row, labels: list[Any], edges: Ints, is_delimited: bool
) -> None:
    """A header in unknown words, or a line of counts, would silently become an edge."""
    (number, cells), rest = first, edges[1:]
    degrees = np.bincount(edges.reshape(-1), minlength=len(labels))
    is_lone = (degrees[edges] == 1).all(axis=1)
    if (
        isinstance(labels[0], str)
        and is_lone[0]
        and not is_lone.all()
        and (is_delimited or not is_lone[1:].any())
    ):
        raise source.error(
            f"cannot tell whether {quoted(', '.join(cells[:2]))} is a header or an edge; "
            "make 'source' and 'target' the header",
            number,
        )
    counts = (
        len(rest) >= 3
        and all(map(is_count, cells[:2]))
        and int(cells[1]) == len(rest)
        and degrees[edges[0, 1]] == 1
    )
    if (
        counts
        and isinstance(labels[0], int)
        and 0 <= labels[0] - max(labels[at] for at in np.unique(rest)) <= 1
    ):
        raise source.error(
            f"{quoted(' '.join(cells))} looks like counts of vertices and edges; "
            "if so delete it, and if it is an edge put the header 'source target' above it",
            number,
        )


def _read_edges(
    source: Source, rows: Iterable[Row], layout: _Layout, separator: str | None, sides: tuple[str, str]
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
        if len(cells) != width and separator is None:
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
    if not position:
        raise source.error("a header and no edges")
    if not is_whole and not source.data.endswith((b"\n", b"\r")):
        raise source.error("the file is cut short: its last line is incomplete", number)
    return position, np.asarray(ends).reshape(-1, 2), weighted, number


def read_edge_list(source: Source) -> list[Graph]:
    if (lines := source.data.count(b"\n")) > MAX_EDGES + SAMPLE_ROWS:
        source.check_size(0, lines)
    separator, rows = read_rows(source)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise source.error("no edges; an edge list has two vertices on each line")
    layout, konect = _find_layout([cells for _, cells in sample]), _KONECT.match(source.data[:4096])
    if layout.has_header:
        number, header = sample[layout.first_row - 1]
        if not named_columns(header) and {cell.lower() for cell in header} & {"source", "target"}:
            raise source.error(
                "the header names one end of an edge; call the two columns source and target", number
            )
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
    names = typed_labels(position)
    if len(labels := list(dict.fromkeys(names))) < len(
        names
    ):  # such as "2" in one column and "2.0" in the other
        place = {label: at for at, label in enumerate(labels)}
        edges = np.array([place[name] for name in names])[edges]
    if not layout.has_header and not declared and len(edges):
        _refuse_doubtful_first_row(source, sample[layout.first_row], labels, edges, separator is not None)
    directed = bool(re.match(rb"\W*(directed|asym)\b", source.data[:100], re.IGNORECASE))
    graph = Graph.from_edges(labels, edges, directed=directed, weighted=weighted)
    # Many identifiers really differ in case alone, so these are not merged.
    if isinstance(labels[0], str) and (
        alike := len(labels) - len({str(label).casefold() for label in labels})
    ):
        graph = replace(
            graph,
            notes=(*graph.notes, f"kept {plural(alike, 'label')} apart from others by letter case alone"),
        )
    return [graph]
