"""GML: keys with a number, a text or a block in brackets."""

import html
import re
from dataclasses import replace
from functools import cache
from typing import Any

from qiskit_qgnn.graphs.attributes import unused_numbers
from qiskit_qgnn.graphs.files import markup
from qiskit_qgnn.graphs.files.labels import typed_labels
from qiskit_qgnn.graphs.files.source import Source, quoted
from qiskit_qgnn.graphs.graph import Graph

Block = dict[str, Any]

# networkx's parser is five times slower, and reads 5e-05 as 5.
_ENTRY = re.compile(
    r"""\s*(?:
        (?P<key>[A-Za-z_]\w*+) \s* (?:
            (?P<whole>[+-]?\d{1,100}+)(?![^\s\]\#]) | (?P<opening>\[) | "(?P<text>[^"]*)" | (?P<word>[^\s\[\]"\#]+)
        )
        | (?P<closing>\]) | (?P<comment>\#.*) | (?P<stray>\S.*)
    )""",
    re.VERBOSE,
)
_KEYWORDS = {"graph", "node", "edge", "id", "label", "source", "target", "directed", "multigraph"}
_DEPTH_OF_BLOCK = {"graph": 0, "node": 1, "edge": 1}
_DEEPEST = 100


def _parse(source: Source) -> Block:
    """The file as nested blocks. A key that is repeated in a block has the list of its values."""
    text = source.plain_text().decode().rstrip()
    spelled = cache(lambda key: key.lower() if key.lower() in _KEYWORDS else key)
    block: Block = {}
    outer: list[Block] = []

    def error(cause: str, at: int) -> Exception:
        return source.error(cause, text.count("\n", 0, at) + 1)

    for entry in _ENTRY.finditer(text):
        kind = entry.lastgroup
        value: Any
        if kind == "whole":
            value = int(entry[kind])
        elif kind == "opening":
            value = {}
        elif kind in ("text", "word"):
            value = html.unescape(entry[kind])
        elif kind == "closing" and outer:
            block = outer.pop()
            continue
        elif kind == "comment":
            continue
        elif outer and entry.end() == len(text):
            break
        else:
            raise error(f"not valid GML: {quoted(entry[0].strip())}", entry.end())
        key = spelled(entry["key"])
        if key not in block:
            block[key] = value
        elif isinstance(block[key], list):
            block[key].append(value)
        else:
            block[key] = [block[key], value]
        if kind == "opening":
            if _DEPTH_OF_BLOCK.get(key, len(outer)) != len(outer):
                cause = "a vertex or an edge sits in another block; put them all directly in 'graph [ ]'"
                raise error(cause, entry.end())
            if len(outer) == _DEEPEST:
                raise error(f"blocks may be nested {_DEEPEST} deep", entry.end())
            outer.append(block)
            block = value
    if outer:
        raise error("the file is cut short, or is not GML", len(text))
    return block


def _blocks(source: Source, owner: Block, key: str) -> list[Block]:
    """Take these out of their owner."""
    found = owner.pop(key, [])
    blocks = found if isinstance(found, list) else [found]
    if not all(isinstance(block, dict) for block in blocks):
        raise source.error(f"not valid GML: '{key}' needs a block in brackets")
    return blocks


def _ids(source: Source, blocks: list[Block], owner: str, key: str) -> list[int | str]:
    """Take these out of their blocks."""
    ids = [block.pop(key, None) for block in blocks]
    if not all(isinstance(each, int | str) for each in ids):
        raise source.error(f"not valid GML: each {owner} needs one '{key}'")
    return ids


def _holds_edge(value: Any) -> bool:
    if isinstance(value, dict):
        return {"source", "target"} <= value.keys() or _holds_edge(list(value.values()))
    return isinstance(value, list) and any(map(_holds_edge, value))


def read_gml(source: Source) -> list[Graph]:
    markup.check_room(source, "GML")
    whole = _parse(source)
    graphs = _blocks(source, whole, "graph")
    if len(graphs) != 1:
        raise source.error(f"a GML file needs one 'graph [ ]', and this has {len(graphs)}")
    (top,) = graphs
    vertices = _blocks(source, top, "node")
    edges = _blocks(source, top, "edge")
    if _holds_edge([whole, top, *vertices]):
        raise source.error("an edge sits in another block; put each in an 'edge [ ]' directly in 'graph [ ]'")

    ids = _ids(source, vertices, "node", "id")
    position = {each: at for at, each in enumerate(ids)}
    if len(position) < len(ids):
        repeated = next(each for at, each in enumerate(ids) if position[each] != at)
        raise source.error(f"two nodes have the id {quoted(str(repeated))}")
    pairs = zip(_ids(source, edges, "edge", "source"), _ids(source, edges, "edge", "target"), strict=True)
    try:
        ends = [(position[first], position[second]) for first, second in pairs]
    except KeyError as missing:
        raise source.error(f"an edge ends at {quoted(str(missing.args[0]))}, which is no node's id") from None

    names = [vertex.get("label") for vertex in vertices]
    labels = typed_labels(map(str, names))
    is_labelled = all(isinstance(name, str | int) for name in names) and len(set(labels)) == len(labels)
    if top.get("multigraph"):
        for edge in edges:
            edge.pop("key", None)  # it only tells repeated edges apart
    is_directed = bool(top.get("directed"))
    groups = [at for at, vertex in enumerate(vertices) if vertex.pop("isGroup", 0) == 1]
    graph = markup.attributed_graph(
        source, labels if is_labelled else ids, ends, vertices, edges, directed=is_directed, groups=groups
    )
    return [replace(graph, notes=(*graph.notes, *unused_numbers("graph", [top], _KEYWORDS)))]
