"""GML, through networkx, and GraphML, whose nested graphs networkx would skip."""

import re
import warnings
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from qiskit_qgnn.graphs.column_names import is_weight
from qiskit_qgnn.graphs.files.labels import spelled_number, typed_labels
from qiskit_qgnn.graphs.files.source import Source, quoted
from qiskit_qgnn.graphs.graph import Graph
from qiskit_qgnn.support.memory import check_memory

_GML_WORDS = re.compile(
    r'"[^"]*"|\b(graph|node|edge|id|label|source|target|directed|multigraph|weight|value)\b', re.IGNORECASE
)
_BYTES_IN_MEMORY = 40  # for each byte of the file
_GRAPHML_PARTS = {
    "graphml": {"graph", "key", "data", "desc"},
    "graph": {"node", "edge", "data", "desc"},
    "node": {"graph", "port", "data", "desc"},
    "edge": {"graph", "data", "desc"},
}


def _parsed(source: Source, kind: str, parse: Callable[[], Any]) -> Any:
    source.check_size(source.data.count(b"node") // 3, source.data.count(b"target"))
    check_memory(
        _BYTES_IN_MEMORY * len(source.data), f"reading {source.name} as {kind}", "save it as an edge list"
    )
    try:
        with warnings.catch_warnings(action="ignore"):  # about attribute types, which play no part
            return parse()
    except Exception as error:  # the parsers let errors of many kinds out on a broken file
        line = re.search(r"at \((\d+),|line (\d+)", str(error))
        is_cut = re.search("EOF|no element found|unclosed", str(error))
        cause = f"the file is cut short, or is not {kind}" if is_cut else f"not valid {kind}"
        raise source.error(
            f"{cause}: {str(error)[:100]}", int(line[1] or line[2]) if line else None
        ) from None


def _holds_structure(value: Any) -> bool:
    """Whether vertices or edges sit among these attributes, where networkx does not look for them."""
    if isinstance(value, dict):
        is_nested = any(isinstance(value.get(key), dict | list) for key in ("graph", "node", "edge"))
        return is_nested or {"source", "target"} <= value.keys() or _holds_structure(list(value.values()))
    return isinstance(value, list) and any(map(_holds_structure, value))


def read_gml(source: Source) -> list[Graph]:
    import networkx as nx

    text = _GML_WORDS.sub(lambda word: word[1].lower() if word[1] else word[0], source.plain_text().decode())
    # networkx refuses a repeated edge unless the file allows it.
    text = re.sub(
        r'"[^"]*"|(?<!\S)(graph\s*\[)', lambda word: f"{word[0]} multigraph 1 " if word[1] else word[0], text
    )
    parsed = _parsed(source, "GML", lambda: nx.parse_gml(text.split("\n"), label=None))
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
    values = [spelled_number(str(each.get("weight", each.get("value")))) for *_, each in edges]
    graph = source.graph(labels if is_labelled else list(parsed), ends, values, parsed.is_directed())
    wanted = (source.options.weight or "").casefold()
    by_name = ({name.casefold(): value for name, value in each.items()} for each in parsed.nodes.values())
    return [source.weighted(graph, [each.get(wanted) for each in by_name])]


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


def read_graphml(source: Source) -> list[Graph]:
    root = _parsed(source, "GraphML", lambda: ElementTree.fromstring(source.data.lstrip()))
    if _name(root) != "graphml":
        raise source.error(f"not GraphML: it starts with {quoted(_name(root))}")
    source.check_size(0, 0, graphs=sum(_name(part) == "graph" for part in _parts(source, root)))
    keys = [
        key
        for key in root.iterfind("{*}key")
        if key.get("for", "all") in ("edge", "all") and is_weight(key.get("attr.name", key.get("id", "")))
    ]
    key = min(keys, key=lambda each: each.get("attr.name", "").lower() != "weight", default=None)
    wanted = (source.options.weight or "").casefold()
    weight_keys = [
        each
        for each in root.iterfind("{*}key")
        if each.get("for", "all") in ("node", "all")
        and each.get("attr.name", each.get("id", "")).casefold() == wanted
    ]
    return [_graphml_graph(source, graph, key, weight_keys) for graph in root.iterfind("{*}graph")]


def _held(element: ElementTree.Element, keys: list[ElementTree.Element]) -> str | None:
    """The element's data under one of the keys, or their default. networkx writes a key for each type of number."""
    ids = [key.get("id") for key in keys]
    own = (data.text or "" for data in element if data.get("key") in ids)
    return next(own, keys[0].findtext("{*}default") if keys else None)


def _graphml_graph(
    source: Source,
    top: ElementTree.Element,
    key: ElementTree.Element | None,
    weight_keys: list[ElementTree.Element],
) -> Graph:
    parts: dict[str, list[ElementTree.Element]] = {"graph": [], "node": [], "edge": []}
    for part in _parts(source, top):
        parts[_name(part)].append(part)
    names = [node.get("id") for node in parts["node"]]
    ends = [edge.get(end) for edge in parts["edge"] for end in ("source", "target")]
    if None in names or None in ends:
        raise source.error("a <node> has no id, or an <edge> has no source or no target")
    position: dict[Hashable, int] = {name: at for at, name in enumerate(dict.fromkeys([*names, *ends]))}
    values = [
        spelled_number((_held(edge, [] if key is None else [key]) or "").strip()) for edge in parts["edge"]
    ]
    is_directed = top.get("edgedefault") == "directed"
    is_directed |= any(edge.get("directed") == "true" for edge in parts["edge"])
    pairs = [position[end] for end in ends]
    graph = source.graph(typed_labels(map(str, position)), pairs, values, is_directed)
    weights = {node.get("id"): _held(node, weight_keys) for node in parts["node"]}
    graph = source.weighted(graph, [weights.get(name) for name in position])  # type: ignore[call-overload]
    nested = ["merged the nested graphs into one"] if len(parts["graph"]) > 1 else []
    return replace(graph, notes=(*nested, *graph.notes))
