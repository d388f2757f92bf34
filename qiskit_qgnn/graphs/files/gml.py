"""GML, through networkx."""

import re
from dataclasses import replace
from typing import Any

from qiskit_qgnn.graphs.attributes import unused_numbers
from qiskit_qgnn.graphs.files import markup
from qiskit_qgnn.graphs.files.labels import typed_labels
from qiskit_qgnn.graphs.files.source import Source
from qiskit_qgnn.graphs.graph import Graph

_GML_WORDS = re.compile(
    r'"[^"]*"|\b(graph|node|edge|id|label|source|target|directed|multigraph|weight|value)\b', re.IGNORECASE
)
# networkx needs a decimal point before an exponent. It reads 5e-05 as 5, and then a key "e".
_BARE_EXPONENT = re.compile(r'"[^"]*"|(?<![\w.])(\d+)(?=[eE][+-]?\d)')


def _holds_structure(value: Any) -> bool:
    """Whether vertices or edges sit among these attributes, where networkx does not look for them."""
    if isinstance(value, dict):
        is_nested = any(isinstance(value.get(key), dict | list) for key in ("graph", "node", "edge"))
        return is_nested or {"source", "target"} <= value.keys() or _holds_structure(list(value.values()))
    return isinstance(value, list) and any(map(_holds_structure, value))


def read_gml(source: Source) -> list[Graph]:
    import networkx as nx

    text = _GML_WORDS.sub(lambda word: word[1].lower() if word[1] else word[0], source.plain_text().decode())
    text = _BARE_EXPONENT.sub(lambda found: f"{found[1]}.0" if found[1] else found[0], text)
    # networkx refuses a repeated edge unless the file allows it.
    text = re.sub(
        r'"[^"]*"|(?<!\S)(graph\s*\[)', lambda word: f"{word[0]} multigraph 1 " if word[1] else word[0], text
    )
    parsed = markup.parsed(source, "GML", lambda: nx.parse_gml(text.split("\n"), label=None))
    blocks = re.findall(r'"[^"]*"|#.*|\b(node|edge)\s*\[', text)
    is_missed = blocks.count("node") > len(parsed) or blocks.count("edge") > parsed.number_of_edges()
    if is_missed or _holds_structure([*parsed.graph.values(), *parsed.nodes.values()]):
        raise source.error("a vertex or an edge sits in another block; put them all directly in 'graph [ ]'")
    names = [label for _, label in parsed.nodes(data="label")]
    labels = typed_labels(map(str, names))
    is_labelled = all(isinstance(name, str | int) for name in names) and len(set(labels)) == len(labels)
    position = {vertex: at for at, vertex in enumerate(parsed)}
    edges = list(parsed.edges(data=True))
    ends = [(position[first], position[second]) for first, second, _ in edges]
    vertices = list(parsed.nodes.values())
    graph = markup.attributed_graph(
        source,
        labels if is_labelled else list(parsed),
        ends,
        vertices,
        [attributes for *_, attributes in edges],
        directed=parsed.is_directed(),
    )
    return [replace(graph, notes=(*graph.notes, *unused_numbers("graph", [parsed.graph], ["id", "label"])))]
