"""Read graph files. The format comes from the content, then from the suffix."""

import re
from collections.abc import Callable
from dataclasses import replace

from qiskit_qgnn.graphs.files import graph6
from qiskit_qgnn.graphs.files.dimacs import read_dimacs
from qiskit_qgnn.graphs.files.edge_list import read_edge_list
from qiskit_qgnn.graphs.files.source import Source, read_source
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.errors import check_choice
from qiskit_qgnn.support.stored import PathName

READERS: dict[str, Callable[[Source], list[Graph]]] = {
    "dimacs": read_dimacs,
    "edge-list": read_edge_list,
    "graph6": graph6.read_graph6,
}

_SIGNATURES = {"dimacs": r"^[ \t\"]*p[\s,;\"]+(edges?|col|clq|sp|td)[\s,;\"]+\d+[\s,;\"]+\d"}
_SUFFIXES = {"dimacs": ".clq .col .gph .mis .dimacs", "graph6": ".g6 .s6 .graph6"}


def _detect_format(source: Source) -> str:
    head = source.data[:65536].decode("utf-8-sig", errors="replace").replace("\r", "\n")
    for name, signature in _SIGNATURES.items():
        if re.search(signature, head, re.IGNORECASE | re.MULTILINE):
            return name
    for name, suffixes in _SUFFIXES.items():
        if source.suffix in suffixes.split():
            return name
    is_graph6 = all(graph6.LINE.fullmatch(line.strip()) for line in head.strip().split("\n") if line.strip())
    return "graph6" if is_graph6 and source.suffix not in (".csv", ".tsv") else "edge-list"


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
