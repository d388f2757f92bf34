"""Exact labels for small graphs. Training and evaluation use them; the search never does."""

from qiskit_qgnn.graphs.graph import BitGraph


def members(bits: int) -> list[int]:
    """The positions of the set bits, in increasing order."""
    return [position for position in range(bits.bit_length()) if bits >> position & 1]


def induced(graph: BitGraph, vertices: list[int]) -> BitGraph:
    """The subgraph on these vertices, renumbered in their order."""
    return tuple(sum((graph[u] >> v & 1) << place for place, v in enumerate(vertices)) for u in vertices)


def maximum_cliques(graph: BitGraph) -> list[int]:
    """Every maximum clique, as a bit mask, by pivoted branch and bound."""
    best: list[int] = []
    best_size = 0

    def extend(clique: int, size: int, candidates: int) -> None:
        nonlocal best, best_size
        if not candidates:
            if size > best_size:
                best = []
                best_size = size
            if size == best_size:
                best.append(clique)
            return
        pivot = max(members(candidates), key=lambda vertex: (graph[vertex] & candidates).bit_count())
        for vertex in members(candidates & ~graph[pivot]):
            remaining = candidates & graph[vertex]
            if size + 1 + remaining.bit_count() >= best_size:
                extend(clique | 1 << vertex, size + 1, remaining)
            candidates &= ~(1 << vertex)

    extend(0, 0, (1 << len(graph)) - 1)
    return sorted(best)


def all_cliques(graph: BitGraph) -> list[int]:
    """Every clique as a bit mask, the empty one included."""
    cliques = [0]
    for vertex, neighbours in enumerate(graph):
        cliques += [clique | 1 << vertex for clique in cliques if not clique & ~neighbours]
    return cliques
