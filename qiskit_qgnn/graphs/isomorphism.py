"""Tell small graphs apart up to relabelling."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from qiskit_qgnn.graphs.exact import members
from qiskit_qgnn.graphs.graph import BitGraph


class GraphClasses:
    """A set of isomorphism classes. Equal fingerprints are confirmed, since regular graphs often share one."""

    def __init__(self, graphs: Iterable[BitGraph] = ()) -> None:
        self._by_fingerprint: dict[Any, list[Any]] = defaultdict(list)
        for graph in graphs:
            self.add(graph)

    def _look_up(self, graph: BitGraph) -> tuple[bool, list[Any], Any]:
        import rustworkx as rx

        lists = [members(row) for row in graph]
        fingerprint = sorted(
            sorted((len(lists[v]), (graph[u] & graph[v]).bit_count()) for v in own)
            for u, own in enumerate(lists)
        )
        candidate = rx.PyGraph()
        candidate.add_nodes_from(range(len(graph)))
        candidate.add_edges_from_no_data([(u, v) for u, own in enumerate(lists) for v in own if u < v])
        alike = self._by_fingerprint[tuple(map(tuple, fingerprint))]
        return any(rx.is_isomorphic(candidate, other, id_order=False) for other in alike), alike, candidate

    def __contains__(self, graph: BitGraph) -> bool:
        return self._look_up(graph)[0]

    def add(self, graph: BitGraph) -> bool:
        """Add the graph's class, and say whether it is new."""
        is_known, alike, candidate = self._look_up(graph)
        if not is_known:
            alike.append(candidate)
        return not is_known
