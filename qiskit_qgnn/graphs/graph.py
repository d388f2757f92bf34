"""The package's graph types: `Graph` for any size, and `BitGraph` for what fits a circuit."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError, TooLargeError
from qiskit_qgnn.support.text import plural

if TYPE_CHECKING:
    import networkx as nx

MAX_VERTICES = 5_000_000
MAX_EDGES = 25_000_000
MAX_GRAPHS = 500_000
_BLOCK = 2**16

BitGraph = Sequence[int]
"""One integer for each vertex, whose set bits are its neighbours. It is hashable, so repeats are cheap."""


def check_size(num_vertices: int, num_edges: int, num_graphs: int = 1) -> None:
    """Refuse input past the stated limits."""
    limits = {"vertices": MAX_VERTICES, "edges": MAX_EDGES, "graphs": MAX_GRAPHS}
    for count, (what, limit) in zip((num_vertices, num_edges, num_graphs), limits.items(), strict=True):
        if count > limit:
            raise TooLargeError(f"{count:,} {what} are past the limit of {limit:,}; use a part of the input")


def distinct(values: Ints) -> Ints:
    """Sort in place, and drop repeats. `np.unique` hashes, which is many times slower on millions of edges."""
    values.sort()
    repeated = values[1:] == values[:-1]
    return values[np.append(True, ~repeated)] if repeated.any() else values


def numbered_by_first_use(left: Ints, right: Ints, empty: int | None = None) -> tuple[Ints, Ints]:
    """The distinct values of two columns, row by row, and [row, 2] positions among them. `empty` gets -1."""
    lowest = int(min(left.min(), right.min()))
    highest = int(max(left.max(), right.max()))
    if highest - lowest > 4 * len(left):  # too spread out for a table with a place for each
        import pandas as pd

        codes, values = pd.factorize(np.column_stack([left, right]).reshape(-1))
        pairs = codes.reshape(-1, 2)
    else:
        values = np.arange(lowest, highest + 1)
        pairs = np.empty((len(left), 2), np.int32)
        np.subtract(left, lowest, out=pairs[:, 0], casting="unsafe")
        np.subtract(right, lowest, out=pairs[:, 1], casting="unsafe")
    first_use = np.full(len(values), pairs.size, np.int32)
    flat = pairs.reshape(-1)
    blocks = range(0, len(flat), _BLOCK)  # in blocks, to spare two more arrays of the full size
    for start in blocks:
        block = flat[start : start + _BLOCK]
        np.minimum.at(first_use, block, np.arange(start, start + len(block), dtype=np.int32))
    if empty is not None:
        first_use[values == empty] = pairs.size
    used = flat[np.sort(first_use[first_use < pairs.size])]
    positions = np.full(len(values), -1, np.int32)
    positions[used] = np.arange(len(used))
    for start in blocks:
        flat[start : start + _BLOCK] = positions.take(flat[start : start + _BLOCK])
    return values[used], pairs


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A simple undirected graph. Vertex i is `labels[i]`, and qubit i of its circuits.

    Attributes:
        labels: Each vertex's name in the input. A *position* is an index into this.
        offsets: [vertex + 1]: where each vertex's part of `neighbours` starts.
        neighbours: [2 * edge]: `neighbours[offsets[i]:offsets[i + 1]]` has those of i, in increasing order.
        notes: What was changed or ignored to make the input a simple graph.
        name: The file that it came from, if any.
        weights: [vertex]: integers or floats, or None if it has no weights.
        weight_fault: Why its file's weights cannot be used, if so. Whatever needs them refuses the graph.
        edge_weights: [edge], in the order of `edges`, if it was read for max-cut and has them.
        formulation: The user's own model, if the graph stands for one.
        features: [vertex, feature], and `edge_features` [edge, feature], if it is from a data set that has them.
    """

    labels: Sequence[Hashable]
    offsets: Ints
    neighbours: Ints
    notes: tuple[str, ...] = ()
    name: str = ""
    weights: NDArray[Any] | None = None
    weight_fault: str = ""
    edge_weights: Floats | None = None
    formulation: Any = None
    features: Floats | None = None
    edge_features: Floats | None = None

    @classmethod
    def from_edges(
        cls, labels: Sequence[Hashable], edges: ArrayLike, *, directed: bool = False, weighted: bool = False
    ) -> Graph:
        """The graph with these edges. Loops are dropped and repeats merged, and its `notes` say so.

        Args:
            labels: The vertices' names.
            edges: [edge, 2]: positions in `labels`.
            directed: Whether to note that the pairs were arcs.
            weighted: Whether to note that the pairs had weights, which are ignored.
        """
        n = len(labels)
        pairs = np.asarray(edges).reshape(-1, 2)
        pairs = pairs if pairs.dtype.kind == "i" else pairs.astype(np.int64)
        check_size(n, len(pairs))
        if len(pairs) and not 0 <= pairs.min() <= pairs.max() < n:
            raise InputError(f"edges name positions {pairs.min()} to {pairs.max()}; use 0 to {n - 1}")
        is_loop = pairs[:, 0] == pairs[:, 1]
        loops = int(np.count_nonzero(is_loop))
        # An arc is one 64-bit number, with its source in the upper half, so that one sort orders them all.
        arcs = np.empty((2, len(pairs), 2), "<i4")
        for half, (source, target) in zip(arcs, (pairs.T, pairs.T[::-1]), strict=True):
            half[:, 0] = target
            half[:, 1] = source
        if loops:
            arcs[:, is_loop] = -1
        keys = arcs.view("<i8").reshape(-1)
        keys.sort()
        keys = keys[2 * loops :]
        is_first = np.ones(len(keys), bool)
        np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
        repeats = (len(keys) - int(np.count_nonzero(is_first))) // 2
        notes = ["treated arcs as edges"] if directed else []
        if loops:
            notes.append(f"dropped {plural(loops, 'loop')}")
        if repeats:
            notes.append(f"merged {plural(repeats, 'repeated edge')}")
        if weighted:
            notes.append("ignored edge weights")
        neighbours, sources = keys.view("<i4").reshape(-1, 2).T
        offsets = np.zeros(n + 1, np.int64)
        for start in range(0, len(keys), _BLOCK):
            block = slice(start, start + _BLOCK)
            lowest = sources[start]
            degrees = np.bincount((sources[block] - lowest)[is_first[block]])
            offsets[lowest + 1 : lowest + 1 + len(degrees)] += degrees
        np.cumsum(offsets, out=offsets)
        neighbours = neighbours[is_first]
        return cls(labels, offsets, neighbours, tuple(notes))

    @classmethod
    def from_bits(cls, bits: BitGraph) -> Graph:
        """The graph on the labels 0 to n - 1 that joins i and j if bit j of `bits[i]` is set, for j < i."""
        edges = [(i, j) for i, row in enumerate(bits) for j in range(i) if row >> j & 1]
        return cls.from_edges(range(len(bits)), edges)

    @property
    def num_vertices(self) -> int:
        """The number of vertices, isolated ones included."""
        return len(self.labels)

    @property
    def num_edges(self) -> int:
        """The number of edges, each counted once."""
        return len(self.neighbours) // 2

    def degrees(self) -> Ints:
        """[vertex]: how many neighbours each has."""
        return self.offsets[1:] - self.offsets[:-1]

    def edges(self) -> Ints:
        """[edge, 2]: each edge once, as positions, the smaller first."""
        sources = np.repeat(np.arange(self.num_vertices), self.degrees())
        once = sources < self.neighbours
        return np.column_stack([sources[once], self.neighbours[once]])

    def along_arcs(self, values: NDArray[Any]) -> NDArray[Any]:
        """A value for each of `edges`, as one for each place in `neighbours`."""
        sources = np.repeat(np.arange(self.num_vertices), self.degrees())
        is_forward = sources < self.neighbours
        along = np.empty(len(sources), values.dtype)
        along[is_forward] = values
        along[~is_forward] = values[np.argsort(self.neighbours[is_forward], kind="stable")]
        return along

    def edges_among(self, vertices: Sequence[int]) -> int:
        """How many edges have both ends among `vertices`, which are positions."""
        chosen = np.zeros(len(self.labels), bool)
        chosen.put(vertices, True)
        return int(np.count_nonzero(chosen.take(self.neighbours) & chosen.repeat(self.degrees()))) // 2

    def to_bits(self) -> BitGraph:
        """One integer for each vertex, in which bit j is set if vertex j is its neighbour."""
        neighbours = self.neighbours.tolist()
        offsets = self.offsets.tolist()
        return tuple(
            sum(1 << other for other in neighbours[offsets[vertex] : offsets[vertex + 1]])
            for vertex in range(self.num_vertices)
        )

    def to_networkx(self) -> nx.Graph:
        """A networkx graph with the same labels, and any `weight` and `features` as attributes."""
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self.labels)
        if self.weights is not None:
            weights = dict(zip(self.labels, self.weights.tolist(), strict=True))
            nx.set_node_attributes(graph, weights, "weight")
        edges = [(self.labels[i], self.labels[j]) for i, j in self.edges().tolist()]
        graph.add_edges_from(edges)
        if self.features is not None and self.features.size:
            nx.set_node_attributes(
                graph, dict(zip(self.labels, self.features.tolist(), strict=True)), "features"
            )
        for name, values in (("weight", self.edge_weights), ("features", self.edge_features)):
            if values is not None and values.size:
                nx.set_edge_attributes(graph, dict(zip(edges, values.tolist(), strict=True)), name)
        return graph

    def __repr__(self) -> str:
        return f"Graph(num_vertices={self.num_vertices}, num_edges={self.num_edges})"
