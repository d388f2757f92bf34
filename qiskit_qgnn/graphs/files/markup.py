"""GML and GraphML, through networkx."""

import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from qiskit_qgnn.graphs.convert import as_graph
from qiskit_qgnn.graphs.files.source import Source
from qiskit_qgnn.graphs.files.table import typed_labels
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.memory import check_memory

_GML_WORDS = re.compile(
    r'"[^"]*"|\b(graph|node|edge|id|label|source|target|directed|multigraph|weight|value)\b', re.IGNORECASE
)
_BYTES_IN_NETWORKX = 40  # for each byte of the file


def _parsed(source: Source, kind: str, parse: Callable[[], list[Any]]) -> list[Any]:
    source.check_size(source.data.count(b"node") // 3, source.data.count(b"target"))
    check_memory(
        _BYTES_IN_NETWORKX * len(source.data), f"reading {source.name} as {kind}", "save it as an edge list"
    )
    try:
        with warnings.catch_warnings(action="ignore"):  # about ports and attribute types, which play no part
            return parse()
    except Exception as error:  # networkx lets errors of many kinds out on a broken file
        line = re.search(r"at \((\d+),|line (\d+)", str(error))
        is_cut = re.search("EOF|no element found|unclosed", str(error))
        cause = f"the file is cut short, or is not {kind}" if is_cut else f"not valid {kind}"
        raise source.error(
            f"{cause}: {str(error)[:100]}", int(line[1] or line[2]) if line else None
        ) from None


def read_gml(source: Source) -> list[Graph]:
    import networkx as nx

    source.check_text()
    text = _GML_WORDS.sub(
        lambda word: word[1].lower() if word[1] else word[0], "\n".join(line for _, line in source.lines())
    )
    # networkx refuses a repeated edge unless the file allows it.
    text = re.sub(
        r'"[^"]*"|(?<!\S)(graph\s*\[)', lambda word: f"{word[0]} multigraph 1 " if word[1] else word[0], text
    )
    (parsed,) = _parsed(source, "GML", lambda: [nx.parse_gml(text.split("\n"), label=None)])
    graph, labels = as_graph(parsed), [label for _, label in parsed.nodes(data="label")]
    if (
        any(value not in (None, 1) for *_, value in parsed.edges(data="value"))
        and "ignored weights" not in graph.notes
    ):
        graph = replace(graph, notes=(*graph.notes, "ignored weights"))
    if all(isinstance(label, str | int) for label in labels):
        return [_named(graph, typed_labels(map(str, labels)))]
    return [graph]


def read_graphml(source: Source) -> list[Graph]:
    from networkx.readwrite.graphml import GraphMLReader

    data = source.data.lstrip()
    if not re.search(rb"<graphml[^>]*\sxmlns\s*=", data):
        data = data.replace(b"<graphml", f'<graphml xmlns="{GraphMLReader.NS_GRAPHML}"'.encode(), 1)
    graphs = map(
        as_graph, _parsed(source, "GraphML", lambda: list(GraphMLReader(force_multigraph=True)(string=data)))
    )
    return [_named(graph, typed_labels(map(str, graph.labels))) for graph in graphs]


def _named(graph: Graph, labels: list[Any]) -> Graph:
    return replace(graph, labels=labels) if len(set(labels)) == len(labels) else graph
