"""GraphML, whose nested graphs networkx would skip."""

import re
from collections.abc import Iterable
from dataclasses import replace
from xml.etree import ElementTree

from qiskit_qgnn.graphs.attributes import unused_numbers
from qiskit_qgnn.graphs.files import markup
from qiskit_qgnn.graphs.files.labels import typed_labels
from qiskit_qgnn.graphs.files.source import Source, quoted
from qiskit_qgnn.graphs.graph import Graph

_GRAPHML_PARTS = {
    "graphml": {"graph", "key", "data", "desc"},
    "graph": {"node", "edge", "data", "desc"},
    "node": {"graph", "port", "data", "desc"},
    "edge": {"graph", "data", "desc"},
}


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _parts(source: Source, top: ElementTree.Element) -> Iterable[ElementTree.Element]:
    """The graphs, vertices and edges in this element, however deep, in the file's order."""
    waiting = [top]
    while waiting:
        element = waiting.pop()
        yield element
        for child in reversed(element):
            if _name(child) not in _GRAPHML_PARTS[_name(element)]:
                raise source.error(
                    f"cannot read {quoted(_name(child))} inside <{_name(element)}>; use <node> and <edge> alone"
                )
            if _name(child) in _GRAPHML_PARTS:
                waiting.append(child)


def _parse(source: Source) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(source.data.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:  # the last two are about encodings
        is_cut = re.search("no element found|unclosed", str(error))
        cause = "the file is cut short, or is not GraphML" if is_cut else "not valid GraphML"
        line = error.position[0] if isinstance(error, ElementTree.ParseError) else None
        raise source.error(f"{cause}: {str(error)[:100]}", line) from None


def read_graphml(source: Source) -> list[Graph]:
    markup.check_room(source, "GraphML")
    root = _parse(source)
    if _name(root) != "graphml":
        raise source.error(f"not GraphML: it starts with {quoted(_name(root))}")
    source.check_size(0, 0, graphs=sum(_name(part) == "graph" for part in _parts(source, root)))
    keys = root.findall("{*}key")
    return [_graph(source, graph, keys) for graph in root.iterfind("{*}graph")]


def _attributes(elements: list[ElementTree.Element], keys: list[ElementTree.Element]) -> list[dict[str, str]]:
    """Each element's data by name, with the defaults. networkx writes one key for each type that a name has."""
    if not elements:
        return []
    own_keys = [key for key in keys if key.get("for", "all") in (_name(elements[0]), "all")]
    spellings: dict[str, str] = {}
    names = {}
    for key in own_keys:
        name = key.get("attr.name", key.get("id", ""))
        names[key.get("id")] = spellings.setdefault(name.casefold(), name)
    defaults = {names[key.get("id")]: text for key in own_keys if (text := key.findtext("{*}default"))}
    records = []
    for element in elements:
        record = dict(defaults)
        for data in element:
            if key_id := data.get("key"):
                record[names.get(key_id, key_id)] = data.text or ""
        records.append(record)
    return records


def _graph(source: Source, top: ElementTree.Element, keys: list[ElementTree.Element]) -> Graph:
    parts: dict[str, list[ElementTree.Element]] = {"graph": [], "node": [], "edge": []}
    for part in _parts(source, top):
        parts[_name(part)].append(part)
    names = [node.get("id") for node in parts["node"]]
    ends = [edge.get(end) for edge in parts["edge"] for end in ("source", "target")]
    if None in names or None in ends:
        raise source.error("a <node> has no id, or an <edge> has no source or no target")
    vertices: dict[str | None, dict[str, str]] = {}
    for name, attributes in zip(names, _attributes(parts["node"], keys), strict=True):
        if vertices.setdefault(name, attributes) != attributes:
            raise source.error(f"two <node> have the id {quoted(str(name))} and different data; keep one")
    for end in ends:
        vertices.setdefault(end, {})
    position = {name: at for at, name in enumerate(vertices)}
    has_arcs = any(edge.get("directed") == "true" for edge in parts["edge"])
    graph = markup.attributed_graph(
        source,
        typed_labels(map(str, vertices)),
        [position[end] for end in ends],
        list(vertices.values()),
        _attributes(parts["edge"], keys),
        directed=has_arcs or top.get("edgedefault") == "directed",
        groups=[position[node.get("id")] for node in parts["node"] if node.get("yfiles.foldertype")],
    )
    nested = ["merged the nested graphs into one"] if len(parts["graph"]) > 1 else []
    unused = unused_numbers("graph", _attributes(parts["graph"], keys), [])
    return replace(graph, notes=(*nested, *graph.notes, *unused))
