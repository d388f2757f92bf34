"""Pajek. networkx's reader skips edge lists and unlisted vertices without a word, so it is read here."""

import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from qiskit_qgnn.graphs.files.source import Source, is_count, quoted
from qiskit_qgnn.graphs.files.table import NUMBER, typed_labels
from qiskit_qgnn.graphs.graph import Graph

_LABEL = re.compile(r'\W*\d+["\s,;]*?[\s,;](?:"([^"]*)"|([^\s,;]+))')
_SECTIONS = ("*vertices", "*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix")
_OTHER_DATA = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def _network_lines(source: Source) -> Iterator[tuple[int, int, str, list[str]]]:
    """Each network's lines, with its number. A project file has partitions and vectors between them."""
    network, is_inside, is_other = 0, False, False
    for number, line in source.lines():
        fields = source.split(line)
        if not fields or fields[0].startswith("%"):
            continue
        if (keyword := fields[0].lower()) == "*vertices":
            network, is_inside, is_other = network + 1, not is_other, False
        elif keyword.startswith("*") and keyword not in _SECTIONS:
            is_inside, is_other = False, keyword in _OTHER_DATA
        if is_inside:
            yield network, number, line, fields


def read_pajek(source: Source) -> list[Graph]:
    source.check_text()
    graphs = [_read_network(source, lines) for _, lines in groupby(_network_lines(source), itemgetter(0))]
    if not graphs:
        raise source.error("no line '*Vertices COUNT', so this is not a Pajek file")
    return graphs


def _read_network(source: Source, lines: Iterable[tuple[int, int, str, list[str]]]) -> Graph:
    n, section, matrix_row, sections = 0, "", 0, set()
    names: dict[int, str] = {}
    ends, weighted = array("i"), False
    for _, number, line, fields in lines:
        if fields[0].startswith("*"):
            section, matrix_row = fields[0].lower(), 0
            sections.add(section)
            if section == "*vertices":
                if len(fields) < 2 or not is_count(fields[1]):
                    raise source.error(f"expected '*Vertices COUNT', found {quoted(line)}", number)
                source.check_size(n := int(fields[1]), 0, number)
        elif section == "*vertices":
            vertex, _ = source.edge(fields[:1] * 2, n, number)
            if label := _LABEL.match(line):
                names[vertex] = label[1] or label[2] or fields[0]
        elif section == "*matrix":
            if len(fields) != n or matrix_row == n or not all(map(NUMBER.fullmatch, fields)):
                raise source.error(f"expected one of {n} rows of {n} numbers, found {quoted(line)}", number)
            ends.extend(
                end for column, value in enumerate(fields) if float(value) for end in (matrix_row, column)
            )
            weighted = weighted or bool({float(value) for value in fields} - {0, 1})
            matrix_row += 1
        elif section.endswith("list"):
            ends.extend(end for other in fields[1:] for end in source.edge([fields[0], other], n, number))
        else:
            ends.extend(source.edge(fields, n, number))
            weighted = weighted or (len(fields) > 2 and fields[2] not in ("1", "1.0"))
    if len(sections) == 1 or (section == "*matrix" and matrix_row < n):
        raise source.error("the file is cut short: it ends before its edges do", number)
    labels = typed_labels(names.get(vertex, str(vertex + 1)) for vertex in range(n))
    directed = any(name.startswith("*arcs") for name in sections)
    return Graph.from_edges(
        labels if len(set(labels)) == n else range(1, n + 1), ends, directed=directed, weighted=weighted
    )
