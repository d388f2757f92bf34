"""The package's graph types: `Graph` for any size, and `BitGraph` for what fits a circuit."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.errors import InputError, TooLargeError
from qiskit_qgnn.support.text import plural

if TYPE_CHECKING:
    import networkx as nx

MAX_VERTICES = 5_000_000
MAX_EDGES = 25_000_000

BitGraph = tuple[int, ...]
"""One integer for each vertex, whose set bits are its neighbours. It is hashable, so repeats are cheap."""


def check_size(num_vertices: int, num_edges: int) -> None:
    """Refuse a graph past the stated limits."""
    for count, limit, what in ((num_vertices, MAX_VERTICES, "vertices"), (num_edges, MAX_EDGES, "edges")):
        if count > limit:
            raise TooLargeError(f"{count:,} {what} are past the limit of {limit:,}; use a part of the graph")


def distinct(values: Ints) -> Ints:
    """Sort in place, and drop repeats. `np.unique` hashes, which is many times slower on millions of edges."""
    values.sort()
    repeated = values[1:] == values[:-1]
    return values[np.append(True, ~repeated)] if repeated.any() else values


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple undirected graph. Vertex i is `labels[i]`, and qubit i of its circuits.

    `neighbours[offsets[i]:offsets[i + 1]]` lists the neighbours of i in increasing order.
    `notes` says what was changed or ignored to make the input a simple graph, and `name` which file it
    came from.
    """

    labels: Sequence[Hashable]
    offsets: Ints
    neighbours: Ints
    notes: tuple[str, ...] = ()
    name: str = ""

    @classmethod
    def from_edges(
        cls, labels: Sequence[Hashable], edges: ArrayLike, *, directed: bool = False, weighted: bool = False
    ) -> Graph:
        """Build from pairs of positions in `labels`. Loops are dropped and repeats merged."""
        n = len(labels)
        pairs = np.asarray(edges, dtype=np.int64).reshape(-1, 2)
        check_size(n, len(pairs))
        if len(pairs) and not 0 <= pairs.min() <= pairs.max() < n:
            raise InputError(f"edges name positions {pairs.min()} to {pairs.max()}; use 0 to {n - 1}")
        first, second = pairs[pairs[:, 0] != pairs[:, 1]].T
        arcs = distinct(np.concatenate([first * n + second, second * n + first]))
        loops, repeats = len(pairs) - len(first), len(first) - len(arcs) // 2
        notes = {
            "treated arcs as edges": directed,
            f"dropped {plural(loops, 'loop')}": loops,
            f"merged {plural(repeats, 'repeated edge')}": repeats,
            "ignored weights": weighted,
        }
        offsets = np.searchsorted(arcs, np.arange(n + 1) * n)
        neighbours = (arcs % max(n, 1)).astype(np.int32)
        return cls(labels, offsets, neighbours, tuple(note for note, applies in notes.items() if applies))

    @classmethod
    def from_bits(cls, bits: BitGraph) -> Graph:
        """Build from a `BitGraph`, with the labels 0 to n - 1."""
        edges = [(i, j) for i, row in enumerate(bits) for j in range(i) if row >> j & 1]
        return cls.from_edges(range(len(bits)), edges)

    @property
    def num_vertices(self) -> int:
        return len(self.labels)

    @property
    def num_edges(self) -> int:
        return len(self.neighbours) // 2

    def degrees(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    def edges(self) -> Ints:
        """[edge, 2]: each edge once, as positions, the smaller first."""
        sources = np.repeat(np.arange(self.num_vertices), self.degrees())
        once = sources < self.neighbours
        return np.column_stack([sources[once], self.neighbours[once]])

    def edges_among(self, vertices: Sequence[int]) -> int:
        """How many edges have both ends among these positions."""
        chosen = np.zeros(self.num_vertices, bool)
        chosen[vertices] = True
        return int(np.count_nonzero(chosen[self.neighbours] & chosen.repeat(self.degrees()))) // 2

    def to_bits(self) -> BitGraph:
        neighbours, offsets = self.neighbours.tolist(), self.offsets.tolist()
        return tuple(
            sum(1 << other for other in neighbours[offsets[vertex] : offsets[vertex + 1]])
            for vertex in range(self.num_vertices)
        )

    def to_networkx(self) -> nx.Graph:
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self.labels)
        graph.add_edges_from((self.labels[i], self.labels[j]) for i, j in self.edges().tolist())
        return graph

    def __repr__(self) -> str:
        return f"Graph(num_vertices={self.num_vertices}, num_edges={self.num_edges})"
