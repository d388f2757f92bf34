"""Edge lists: SNAP's, KONECT's, networkx's, and CSV or TSV with or without a header."""

import re
from array import array
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from qiskit_qgnn.graphs.files.source import Source, is_count, quoted
from qiskit_qgnn.graphs.files.table import NUMBER, SAMPLE_ROWS, Row, read_rows
from qiskit_qgnn.graphs.graph import MAX_EDGES, MAX_VERTICES, Graph

_NODE = r"(node|vertex|id|name|user|person|gene|protein|character)"
_COLUMN_NAMES = [
    (
        rf"(source|src|from|start|origin|sender){_NODE}*",
        rf"(target|tgt|dst|dest|destination|to|end|receiver){_NODE}*",
    ),
    (rf"{_NODE}+[1a]", rf"{_NODE}+[2b]"),
]
_SNAP_COUNTS = re.compile(rb"^#\s*nodes:\s*\d+\s+edges:\s*(\d{1,18})", re.IGNORECASE | re.MULTILINE)
_KONECT = re.compile(rb"\s*%\s*(sym|asym|bip)\b.*\s+(?:%\s*(\d{1,18})\s+(\d{1,18})\s+\d+)?", re.IGNORECASE)
_INTEGER = re.compile(r"(0|-?[1-9]\d{0,17})(\.0+)?|\d\.\d{6,20}e\+(0\d|1[0-5])", re.ASCII)


@dataclass(frozen=True)
class _Layout:
    first_row: int  # the rows above it are titles and the header
    columns: tuple[int, int] = (0, 1)
    has_header: bool = False


def _named_columns(cells: list[str]) -> tuple[int, int] | None:
    names = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
    for patterns in _COLUMN_NAMES:
        first, second = (
            [at for at, name in enumerate(names) if re.fullmatch(each, name)] for each in patterns
        )
        if first and second:
            return first[0], second[0]
    return None


def _find_layout(sample: list[Row]) -> _Layout:
    rows = [cells for _, cells in sample]
    for index, cells in enumerate(rows[:10]):
        # "node1,node2" may be a real edge, and then those vertices come again.
        if (columns := _named_columns(cells)) and not any(
            cells[columns[0]] in later or cells[columns[1]] in later
            for later in rows[index + 1 :]
            if later != cells
        ):
            return _Layout(index + 1, columns, has_header=True)
    numeric = [[bool(NUMBER.fullmatch(cell)) for cell in cells] for cells in rows]
    # A header is text in a column that holds only numbers below it.
    for column in range(len(rows[-1])):
        text = [
            index
            for index, flags in enumerate(numeric)
            if column < len(flags) and rows[index][column] and not flags[column]
        ]
        if (
            text
            and text[-1] < min(10, len(rows) - 1)
            and numeric[-1][column]
            and not any(numeric[text[-1]][:2])
        ):
            above = rows[text[-1]]
            if not any(cell and cell in later[:2] for cell in above[:2] for later in rows[text[-1] + 1 :]):
                has_index = not above[0] and len(rows[-1]) > 2  # as pandas and R write
                return _Layout(text[-1] + 1, (1, 2) if has_index else (0, 1), has_header=True)
    titles = 0
    while titles < len(rows) - 1 and len(rows[titles]) == 1 and not numeric[titles][0]:
        titles += 1
    return _Layout(titles)


def typed_labels(names: Iterable[str]) -> list[Hashable]:
    """Integers if every name is plainly one ("7" or "7.0", not "007"), and otherwise the names themselves."""
    texts: list = list(names)
    if all(map(_INTEGER.fullmatch, texts)):
        numbers = [float(text) if "e" in text else int(text.partition(".")[0]) for text in texts]
        if all(number == int(number) for number in numbers) and len(set(numbers)) == len(texts):
            return [int(number) for number in numbers]
    return texts


def _refuse_doubtful_first_row(source: Source, first: Row, labels: list[Hashable], edges: np.ndarray) -> None:
    """A header in unknown words, or a line of counts, would silently become an edge."""
    (number, cells), rest = first, edges[1:]
    if len(rest) < 3 or edges[0, 0] == edges[0, 1]:
        return
    degrees = np.bincount(edges.reshape(-1), minlength=len(labels))
    lone_edges = (degrees[edges] == 1).all(axis=1)
    if isinstance(labels[0], str) and lone_edges[0] and not lone_edges[1:].any():
        raise source.error(
            f"cannot tell whether {quoted(', '.join(cells[:2]))} is a header or an edge; "
            "make 'source' and 'target' the header",
            number,
        )
    counts = all(map(is_count, cells[:2])) and int(cells[1]) == len(rest) and degrees[1] == 1
    if counts and isinstance(labels[0], int) and 0 <= labels[0] - max(labels[2:], default=0) <= 1:  # type: ignore[type-var,operator]
        raise source.error(
            f"{quoted(' '.join(cells))} looks like counts of vertices and edges; "
            "if so delete it, and if it is an edge put the header 'source target' above it",
            number,
        )


def read_edge_list(source: Source) -> list[Graph]:
    if (lines := source.data.count(b"\n")) > MAX_EDGES + SAMPLE_ROWS:
        source.check_size(0, lines)
    separator, rows = read_rows(source)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise source.error("no edges; an edge list has two vertices on each line")
    layout = _find_layout(sample)
    left, right = layout.columns
    konect = _KONECT.match(source.data)
    bipartite = bool(konect) and konect[1].lower() == b"bip"  # type: ignore[index]

    position: dict[str, int] = {}
    ends, weighted, width, number = array("i"), False, 0, 0
    for number, cells in chain(sample[layout.first_row :], rows):
        width = width or len(cells)
        if len(cells) <= max(left, right) or not (cells[left] or cells[right]):
            raise source.error(
                f"expected two vertices, found {quoted((separator or ' ').join(cells))}", number
            )
        if len(cells) != width and separator is None and not konect:
            raise source.error(f"{len(cells)} columns after lines with {width}; give one edge a line", number)
        first, second = cells[left], cells[right]
        if bipartite:  # KONECT numbers each side from 1
            first, second = f"left {first}", f"right {second}"
        if first and second:
            ends.append(position.setdefault(first, len(position)))
            ends.append(position.setdefault(second, len(position)))
        else:
            position.setdefault(first or second, len(position))
        if len(position) > MAX_VERTICES:
            source.check_size(len(position), 0, number)
        weighted = weighted or (len(cells) > max(left, right) + 1 and cells[-1] not in ("", "{}", "1"))
    if not position:
        raise source.error("a header and no edges")

    edges = np.asarray(ends).reshape(-1, 2)
    snap = _SNAP_COUNTS.search(source.data[:4096])
    declared = int(snap[1] if snap else (konect and konect[2]) or 0)
    if len(edges) < declared != 2 * len(edges):
        raise source.error(
            f"the file is cut short: {len(edges):,} of the header's {declared:,} edges", number
        )
    if (len(cells) < width or not second) and not source.data.endswith((b"\n", b"\r")):
        raise source.error("the file is cut short: its last line is incomplete", number)
    if konect and konect[3] and not bipartite:
        source.check_size(int(konect[3]), 0)
        for isolated in range(1, int(konect[3]) + 1) if len(position) < int(konect[3]) else ():
            position.setdefault(str(isolated), len(position))
    labels = typed_labels(position)
    if not layout.has_header and not declared and len(edges):
        _refuse_doubtful_first_row(source, sample[layout.first_row], labels, edges)
    directed = bool(re.match(rb"\W*(directed|asym)", source.data[:100], re.IGNORECASE))
    return [Graph.from_edges(labels, edges, directed=directed, weighted=weighted)]
