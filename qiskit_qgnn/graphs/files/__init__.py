"""Read graph files. The format comes from the content, then from the suffix."""

import re
from collections.abc import Callable
from dataclasses import replace

from qiskit_qgnn.graphs.files import graph6
from qiskit_qgnn.graphs.files.adjacency import looks_like_matrix, read_adjacency
from qiskit_qgnn.graphs.files.dimacs import read_dimacs
from qiskit_qgnn.graphs.files.edge_list import read_edge_list
from qiskit_qgnn.graphs.files.markup import read_gml, read_graphml
from qiskit_qgnn.graphs.files.matrix_market import read_matrix_market
from qiskit_qgnn.graphs.files.metis import read_metis
from qiskit_qgnn.graphs.files.pajek import read_pajek
from qiskit_qgnn.graphs.files.source import Source, read_source
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.errors import check_choice
from qiskit_qgnn.support.stored import PathName

READERS: dict[str, Callable[[Source], list[Graph]]] = {
    "dimacs": read_dimacs,
    "edge-list": read_edge_list,
    "adjacency": read_adjacency,
    "matrix-market": read_matrix_market,
    "metis": read_metis,
    "gml": read_gml,
    "graphml": read_graphml,
    "pajek": read_pajek,
    "graph6": graph6.read_graph6,
}

_SIGNATURES = {
    "graphml": r"<graphml\b",
    "matrix-market": r"^[\s\"]*[%#]+ ?matrixmarket\W+matrix",
    "dimacs": r"^[ \t\"]*p[\s,;|\"]+(edges?|col|clq|sp|td)[\s,;|\"]+\d+[\s,;|\"]+\d",
    "pajek": r"^[ \t\"]*\*vertices\W+\d",
    "gml": r"^[ \t]*graph\s*\[",
}
_SUFFIXES = {
    "dimacs": ".clq .col .gph .mis .dimacs .b",
    "matrix-market": ".mtx",
    "metis": ".graph .metis",
    "gml": ".gml",
    "graphml": ".graphml",
    "graph6": ".g6 .s6 .graph6",
}
# These would pass for edge lists, of the wrong graph.
_OTHER_SUFFIXES = {".json", ".dot", ".gv", ".gexf", ".sif", ".adjlist", ".xml", ".html"}
_OTHER_START = re.compile(r"\s*([{<]|\[\s*[\[{(]|(strict )?(di)?graph\b[^\n]*\{)")


def _detect_format(source: Source) -> str:
    head = source.data[:65536].decode("utf-8-sig", errors="replace").replace("\r", "\n")
    for name, signature in _SIGNATURES.items():
        if re.search(signature, head, re.IGNORECASE | re.MULTILINE):
            return name
    for name, suffixes in _SUFFIXES.items():
        if source.suffix in suffixes.split():
            return name
    if all(graph6.LINE.fullmatch(line.strip()) for line in head.split("\n") if line.strip()):
        return "graph6"
    if source.suffix in _OTHER_SUFFIXES or _OTHER_START.match(head):
        raise source.error(f"not a format that can be read; save the graph as one of {', '.join(READERS)}")
    return "adjacency" if looks_like_matrix(source) else "edge-list"


def read_graphs(path: PathName, *, format: str | None = None) -> list[Graph]:
    """The graphs in a file, with its own labels. It is a list, because some formats hold many.

    Args:
        path: A plain or compressed file, or "-" for standard input.
        format: The format's name. By default it is detected.

    Raises:
        InputError: The message names the file, the line and the cause.
    """
    if format is not None:
        check_choice("format", format, READERS)
    source = read_source(path)
    graphs = READERS[format or _detect_format(source)](source)
    if not graphs:
        raise source.error("the file holds no graph")
    names = [f"{source.name}, graph {number}" for number in range(1, len(graphs) + 1)]
    return [
        replace(graph, name=name if len(graphs) > 1 else source.name)
        for graph, name in zip(graphs, names, strict=True)
    ]
