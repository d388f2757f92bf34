"""Text files that would pass for a list of edges, of the wrong graph. Each is refused by its name."""

import re
from itertools import islice

from qiskit_qgnn.graphs.files.source import Source

_MODELS = {
    "an MPS model": (".mps", r"^ROWS\s*\n\s+[NLGE]\s"),
    "qbsolv's QUBO format": (".qubo", r"^p +qubo\b"),
}
_COUNT_LINE = re.compile(r".*[^ \t,;|]([ \t,;|])(\d{1,9})")


def _is_multiline_list(head: str, *, needs_attributes: bool) -> bool:
    """Whether the text is blocks: a vertex with its number of neighbours, then one line for each of those."""
    lines = (line.strip() for line in head.split("\n")[:-1])
    rows = (line for line in lines if line and not line.startswith("#"))
    blocks = neighbours = 0
    has_attributes = False
    for row in rows:
        if not (found := _COUNT_LINE.fullmatch(row)):
            return False
        listed = list(islice(rows, int(found[2])))
        is_spaced = found[1] == " "  # then a label may hold the separator too
        if not all(
            (is_spaced and each.endswith("}")) or found[1] not in each.partition(found[1] + "{")[0]
            for each in listed
        ):
            return False
        blocks += 1
        neighbours += len(listed)
        has_attributes |= any(each.endswith("}") for each in listed)
    return (has_attributes and blocks > 1) or (not needs_attributes and min(blocks, neighbours) > 2)


def refuse_foreign(source: Source, head: str) -> None:
    """`head` is the start of the file's text."""
    for kind, (suffixes, signature) in _MODELS.items():
        if source.suffix in suffixes.split() or re.search(signature, head, re.IGNORECASE | re.MULTILINE):
            raise source.error(
                f"this is {kind}, which cannot be read; save the model as an LP file, or a QUBO as a matrix"
            )
    if _is_multiline_list(head, needs_attributes=source.options.format is not None):
        raise source.error(
            "this is networkx's multiline neighbour list; load it with networkx.read_multiline_adjlist, "
            "and pass that graph to solve or save it with networkx.write_graphml"
        )
