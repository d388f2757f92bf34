"""DIMACS: `p edge VERTICES EDGES`, then `e U V` for each edge, with vertices numbered from 1."""

from array import array
from dataclasses import replace

from qiskit_qgnn.graphs.files.source import Source, is_count, quoted
from qiskit_qgnn.graphs.graph import Graph

_SEPARATORS = str.maketrans(',;"', "   ")


def _problem_line(source: Source, number: int, fields: list[str]) -> tuple[int, int]:
    if len(fields) != 4 or fields[1].lower() == "cnf" or not (is_count(fields[2]) and is_count(fields[3])):
        raise source.error(f"expected 'p edge VERTICES EDGES', found {quoted(' '.join(fields))}", number)
    source.check_size(int(fields[2]), int(fields[3]), number)
    return int(fields[2]), int(fields[3])


def read_dimacs(source: Source) -> list[Graph]:
    n, declared, number = -1, 0, 0
    ends, weighted = array("i"), False
    source.check_size(0, source.data.count(b"\ne "))
    for number, line in source.lines():
        fields = line.translate(_SEPARATORS).split()
        kind = fields[0].lower() if fields else "c"
        if kind in ("e", "a"):
            if n < 0:
                raise source.error("an edge comes before the line 'p edge VERTICES EDGES'", number)
            if len(fields) < 3 or not (is_count(fields[1]) and is_count(fields[2])):
                raise source.error(f"expected 'e U V' with two vertex numbers, found {quoted(line)}", number)
            for vertex in int(fields[1]), int(fields[2]):
                if not 1 <= vertex <= n:
                    raise source.error(f"vertex {vertex} is outside the header's 1 to {n}", number)
                ends.append(vertex - 1)
            weighted = weighted or len(fields) > 3
        elif kind == "p":
            if n >= 0:
                raise source.error("a second 'p' line; keep one graph in a file", number)
            n, declared = _problem_line(source, number, fields)
        elif kind == "n":
            weighted = True
        # Before the header, any other text is a title.
        elif n >= 0 and kind[0] not in "c#%" and kind not in ("d", "v", "x", "\x1a"):
            raise source.error(f"expected a line that starts with e, n or c, found {quoted(line)}", number)
    if n < 0:
        source.check_text()
        raise source.error("no line 'p edge VERTICES EDGES', so this is not a DIMACS file")
    listed = len(ends) // 2
    if listed < declared:
        # A few published headers count both directions of each edge, which looks just like a cut.
        remedy = "; if the header counts both directions, halve it" if declared == 2 * listed else ""
        raise source.error(
            f"the file is cut short: {listed:,} of the header's {declared:,} edges{remedy}", number
        )
    graph = Graph.from_edges(range(1, n + 1), ends, weighted=weighted)
    if declared not in (listed, graph.num_edges):
        graph = replace(graph, notes=(*graph.notes, f"the header says {declared:,} edges; read {listed:,}"))
    return [graph]
