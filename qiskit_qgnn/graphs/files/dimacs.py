"""DIMACS: `p edge VERTICES EDGES`, then `e U V` for each edge from 1, or the binary form's bit matrix.

PACE's files are the same, without the `e`.
"""

import re
from array import array
from dataclasses import replace

import numpy as np

from qiskit_qgnn.graphs.files.source import Source, is_count, quoted
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.graphs.weights import USUAL
from qiskit_qgnn.support.text import plural

BINARY_START = re.compile(rb"(\d{1,9})\n(?=[cp]\s)")
_VERTEX_LINE = re.compile(r'[ \t"]*([nv])[ \t,;|"]+(\d{1,18})(?![\d.])(.*)', re.IGNORECASE)
_DIMENSIONS = re.compile(rb'(?<![^\r\n])[ \t"]*d[ \t,;|"]+\d', re.IGNORECASE)
_OTHER_LINE = re.compile(rb'(?<![^\r\n])[ \t"]*([dnvx])[ \t,;|"]', re.IGNORECASE)


def _problem_line(source: Source, number: int, fields: list[str]) -> tuple[int, int]:
    if (
        len(fields) != 4
        or fields[1].lower() in ("cnf", "hs")
        or not (is_count(fields[2]) and is_count(fields[3]))
    ):
        raise source.error(f"expected 'p edge VERTICES EDGES', found {quoted(' '.join(fields))}", number)
    source.check_size(int(fields[2]), int(fields[3]), number)
    return int(fields[2]), int(fields[3])


def read_dimacs(source: Source) -> list[Graph]:
    if start := BINARY_START.match(source.data):
        return [_read_binary(source, start.end(), start.end() + int(start[1]))]
    n, declared, number = -1, 0, 0
    ends, values = array("i"), array("d")
    source.check_size(0, source.data.count(b"\ne "))
    for number, fields in source.fields():
        kind = fields[0].lower()
        is_bare = len(fields) > 1 and is_count(kind) and is_count(fields[1])
        if is_bare or (kind in ("e", "a") and (n >= 0 or is_count(fields[-1]))):
            if n < 0:
                raise source.error("an edge comes before the line 'p edge VERTICES EDGES'", number)
            edge = fields if is_bare else fields[1:]
            ends.extend(source.edge(edge, n, number))
            values.append(source.value(edge[2:], number))
        elif kind == "p":
            if n >= 0:
                raise source.error("a second 'p' line; keep one graph in a file", number)
            n, declared = _problem_line(source, number, fields)
        elif kind[0] in "c#%" or kind in ("d", "n", "v", "x"):
            continue
        elif n < 0:
            source.skip("the text above the header", fields)
        else:
            raise source.error(
                f"expected a line that starts with e, n or c, found {quoted(' '.join(fields))}", number
            )
    if n < 0:
        source.check_text()
        raise source.error("no line 'p edge VERTICES EDGES', so this is not a DIMACS file")
    if (listed := len(ends) // 2) < declared:
        raise source.cut_short(listed, declared, number)
    graph = _with_weights(source, source.graph(range(1, n + 1), ends, values))
    if declared not in (listed, graph.num_edges):
        graph = replace(graph, notes=(*graph.notes, f"the header says {declared:,} edges; read {listed:,}"))
    return [graph]


def _read_binary(source: Source, start: int, end: int) -> Graph:
    """After the preamble, row i holds its first i + 1 columns, highest bit first, in whole bytes."""
    preamble = replace(source, data=source.data[start:end]).fields()
    number, fields = next((line for line in preamble if line[1][0].lower() == "p"), (0, []))
    n, _ = _problem_line(source, number + 1, fields)
    row_starts = np.append(0, np.cumsum(np.arange(n) // 8 + 1))
    matrix = np.frombuffer(source.data[end : end + int(row_starts[-1])], np.uint8)
    if len(matrix) < row_starts[-1]:
        raise source.error(f"the file is cut short: {len(matrix):,} of the matrix's {row_starts[-1]:,} bytes")
    source.check_size(n, int(np.bitwise_count(matrix).sum()))
    used = np.flatnonzero(matrix)
    which, bit = np.nonzero(np.unpackbits(matrix[used, None], axis=1))
    rows = np.searchsorted(row_starts, used[which], side="right") - 1
    columns = 8 * (used[which] - row_starts[rows]) + bit
    graph = source.graph(range(1, n + 1), np.column_stack([rows, columns])[columns <= rows])
    return _with_weights(replace(source, data=source.data[start:end]), graph)


def _with_weights(source: Source, graph: Graph) -> Graph:
    """A line `n VERTEX WEIGHT` or `v VERTEX WEIGHT` gives one, and a vertex without such a line has 1.

    After a line `d DIMENSIONS METRIC`, the `v` lines are coordinates.
    """
    kinds = {kind.lower() for kind in _OTHER_LINE.findall(source.data)}
    if not kinds:
        return graph
    weight_kinds = ("n",) if b"d" in kinds and _DIMENSIONS.search(source.data) else ("n", "v")
    weights: dict[int, str] = {}
    for number, line in source.lines():
        if not (other := _OTHER_LINE.match(line.encode(errors="replace"))):
            continue
        kind = other[1].decode().lower()
        found = _VERTEX_LINE.match(line)
        if not found or kind not in weight_kinds:
            source.skip(f"the lines that start with {kind}", [line])
        elif source.options.weight == USUAL:
            vertex = int(found[2])
            weight = found[3].strip(' \t,;|"')
            if not 1 <= vertex <= graph.num_vertices:
                raise source.error(
                    f"vertex {vertex} is outside the header's 1 to {graph.num_vertices}", number
                )
            if weights.setdefault(vertex, weight) != weight:
                raise source.error(f"vertex {vertex} has a second, different weight; keep one", number)
    if not weights:
        return graph
    if unlisted := graph.num_vertices - len(weights):
        note = f"gave the weight 1 to {plural(unlisted, 'vertex', 'vertices')} without a line of weight"
        graph = replace(graph, notes=(*graph.notes, note))
    return source.weighted(graph, [weights.get(vertex, 1) for vertex in range(1, graph.num_vertices + 1)])
