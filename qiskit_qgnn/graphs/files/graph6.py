"""graph6 and sparse6: one graph a line."""

import re

from qiskit_qgnn.graphs.convert import as_graph
from qiskit_qgnn.graphs.files.source import Source, quoted
from qiskit_qgnn.graphs.graph import Graph

LINE = re.compile(r"(?:>>(?:graph|sparse)6<<)?(:?)([?-~]+)")


def read_graph6(source: Source) -> list[Graph]:
    import networkx as nx
    from networkx.readwrite.graph6 import data_to_n

    source.check_text()
    graphs, vertices, edges = [], 0, 0
    for number, line in source.lines():
        if line.strip() in ("", ">>graph6<<", ">>sparse6<<") or line.startswith("#"):
            continue
        if not (match := LINE.fullmatch(line.strip())):
            raise source.error(f"graph6 uses only the characters ? to ~, found {quoted(line)}", number)
        is_sparse, code = match[1], match[2].encode()
        try:
            vertices += data_to_n([byte - 63 for byte in code[:8]])[0]
            # The limits hold for the whole file. Each character is a set of edges, or at most one.
            bits = code.translate(bytes((byte - 63) % 64 for byte in range(256)))
            edges += len(code) if is_sparse else int.from_bytes(bits).bit_count()
            source.check_size(vertices, edges, number)
            graphs.append(
                as_graph(nx.from_sparse6_bytes(b":" + code) if is_sparse else nx.from_graph6_bytes(code))
            )
        except (nx.NetworkXError, IndexError):
            raise source.error(
                "the line's length does not match its vertex count as graph6; it is cut, or another format",
                number,
            ) from None
    return graphs
