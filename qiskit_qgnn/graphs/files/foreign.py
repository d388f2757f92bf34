"""Text files that would pass for a list of edges, of the wrong graph. Each is refused by its name."""

import re

from qiskit_qgnn.graphs.files.source import Source

_SAVE_ITS_GRAPH = (
    "not a graph. If it only forbids pairs of variables, list those pairs as edges and solve for an "
    "independent set, with each variable's worth as its weight"
)
_MODELS = {
    "an LP model": (".lp", r"^[ \t]*(maximi[sz]e|minimi[sz]e)[ \t]*\n.*[:+]"),
    "an MPS model": (".mps", r"^ROWS\s*\n\s+[NLGE]\s"),
    "a QUBO objective": (".qs .qubo", r"^# *(ObjectiveOffset|Vars +Non-zeros)\b|^p +qubo\b"),
}
# A label alone with its attributes, where an edge would have two.
_NEIGHBOUR_LINE = re.compile(r"^[^\s,;|{#]+[ \t,;|]+\{.*\}[ \t]*$", re.MULTILINE)
_COUNT_LINE = re.compile(r"^[^{#\n]+[ \t,;|]\d+[ \t]*$", re.MULTILINE)


def refuse_foreign(source: Source, head: str) -> None:
    """`head` is the start of the file's text."""
    for kind, (suffixes, signature) in _MODELS.items():
        if source.suffix in suffixes.split() or re.search(signature, head, re.IGNORECASE | re.MULTILINE):
            raise source.error(f"this is {kind}, and {_SAVE_ITS_GRAPH}")
    if "{" in head and _NEIGHBOUR_LINE.search(head) and _COUNT_LINE.search(head):
        raise source.error(
            "this is networkx's multiline neighbour list; load it with networkx.read_multiline_adjlist, "
            "and pass that graph to solve or save it with networkx.write_graphml"
        )
