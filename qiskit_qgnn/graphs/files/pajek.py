"""Pajek. networkx's reader skips edge lists and unlisted vertices without a word, so it is read here."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from qiskit_qgnn.graphs.files.labels import spelled_number, typed_labels
from qiskit_qgnn.graphs.files.source import Source, is_count, quoted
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
        elif keyword in (*_OTHER_DATA, "*network"):
            is_inside, is_other = False, keyword != "*network"
        elif keyword.startswith("*") and keyword not in _SECTIONS:
            raise source.error(
                f"the section {quoted(fields[0])} is unknown; use {', '.join(_SECTIONS)}", number
            )
        elif keyword in _SECTIONS and not is_inside:
            raise source.error(
                f"{quoted(fields[0])} belongs to no network; put it after its *Vertices", number
            )
        if is_inside:
            yield network, number, line, fields
        elif not keyword.startswith("*"):
            source.skip("the numbers outside the network, such as a *Vector or a *Partition", fields)


def read_pajek(source: Source) -> list[Graph]:
    source.check_text()
    networks, vertices = 0, 0
    for _, number, line, fields in _network_lines(source):
        if fields[0].lower() == "*vertices":
            if len(fields) < 2 or not is_count(fields[1]):
                raise source.error(f"expected '*Vertices COUNT', found {quoted(line)}", number)
            networks += 1
            vertices += int(fields[1])
            source.check_size(vertices, 0, number, graphs=networks)
    graphs = [_read_network(source, lines) for _, lines in groupby(_network_lines(source), itemgetter(0))]
    if not graphs:
        raise source.error("no line '*Vertices COUNT', so this is not a Pajek file")
    return graphs


def _read_network(source: Source, lines: Iterable[tuple[int, int, str, list[str]]]) -> Graph:
    n, section, matrix_row, sections = 0, "", 0, set()
    first_mode = 0  # a two-mode matrix has a row for each of these, and a column for each other vertex
    names: dict[int, str] = {}
    ends, values = array("i"), array("d")
    for _, number, line, fields in lines:
        if fields[0].startswith("*"):
            section, matrix_row = fields[0].lower(), 0
            sections.add(section)
            if section == "*vertices" and len(fields) > 2 and is_count(fields[2]):
                first_mode = int(fields[2])
            if section == "*vertices":
                n = int(fields[1])
        elif section == "*vertices":
            vertex, _ = source.edge(fields[:1] * 2, n, number)
            if label := _LABEL.match(line):
                names[vertex] = label[1] or label[2] or fields[0]
                source.skip("the vertices' coordinates and attributes", [line[label.end() :]])
        elif section == "*matrix":
            row = list(map(spelled_number, fields))
            if len(row) != n - first_mode or matrix_row == (first_mode or n) or any(map(math.isnan, row)):
                shape = f"{first_mode or n} rows of {n - first_mode} numbers"
                raise source.error(f"expected one of {shape}, found {quoted(line)}", number)
            for column, value in enumerate(row, first_mode):
                if value:
                    ends.extend((matrix_row, column))
                    values.append(value)
            matrix_row += 1
        elif section.endswith("list"):
            ends.extend(end for other in fields[1:] for end in source.edge([fields[0], other], n, number))
            values.extend([math.nan] * len(fields[1:]))
        else:
            ends.extend(source.edge(fields, n, number))
            # Drawing options, such as "c Blue", may follow the ends.
            has_value = len(fields) > 2 and not fields[2][0].isalpha() and fields[2][0] != "["
            values.append(source.value(fields[2:], number) if has_value else math.nan)
            if not has_value:
                source.skip("the edges' attributes", fields[2:])
        source.check_size(0, len(values) // 2, number)
    if len(sections) == 1 or (section == "*matrix" and matrix_row < (first_mode or n)):
        raise source.error("the file is cut short: it ends before its edges do", number)
    labels = typed_labels(names.get(vertex, str(vertex + 1)) for vertex in range(n))
    directed = any(name.startswith("*arcs") for name in sections)
    return source.graph(labels if len(set(labels)) == n else range(1, n + 1), ends, values, directed)
