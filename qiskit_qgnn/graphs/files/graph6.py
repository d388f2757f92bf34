"""graph6 and sparse6: one graph a line."""

import re
from itertools import islice

from qiskit_qgnn.graphs.files.source import Source, quoted
from qiskit_qgnn.graphs.graph import MAX_GRAPHS, Graph

LINE = re.compile(r"(?:>>(?:graph|sparse)6<<)?(:?)([?-~]+)")
_FILLED_LINE = re.compile(rb"[^\r\n]+")
_SIX_BITS = bytes((byte - 63) % 64 for byte in range(256))


def read_graph6(source: Source) -> list[Graph]:
    import networkx as nx
    from networkx.readwrite.graph6 import data_to_n

    source.check_text()
    # The limits hold for the whole file, so it is measured before any graph is built.
    source.check_size(0, 0, graphs=sum(1 for _ in islice(_FILLED_LINE.finditer(source.data), MAX_GRAPHS + 1)))
    codes, vertices, edges = [], 0, 0
    for number, line in source.lines():
        if line.strip() in ("", ">>graph6<<", ">>sparse6<<") or line.startswith("#"):
            continue
        if not (match := LINE.fullmatch(line.strip())):
            raise source.error(f"graph6 uses only the characters ? to ~, found {quoted(line)}", number)
        is_sparse, code = match[1], match[2].encode()
        bits = code.translate(_SIX_BITS)
        vertices += data_to_n([*bits[:8], *[0] * 8])[0]
        # Each character is a set of edges, or at most one.
        edges += len(code) if is_sparse else int.from_bytes(bits).bit_count()
        source.check_size(vertices, edges, number)
        codes.append((number, is_sparse, code))
    graphs = []
    for number, is_sparse, code in codes:
        try:
            parsed = nx.from_sparse6_bytes(b":" + code) if is_sparse else nx.from_graph6_bytes(code)
        except (nx.NetworkXError, IndexError):
            raise source.error(
                "the line's length does not match its vertex count as graph6; it is cut, or another format",
                number,
            ) from None
        graphs.append(source.graph(list(parsed), list(parsed.edges())))
    return graphs
