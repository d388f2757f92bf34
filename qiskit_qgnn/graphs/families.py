"""Seeded random graphs, for training and for benchmarks."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qiskit_qgnn.graphs.exact import induced, members
from qiskit_qgnn.graphs.graph import BitGraph

Family = Callable[[int, float, np.random.Generator], BitGraph]


def _from_upper_triangle(matrix: NDArray[np.bool_]) -> BitGraph:
    upper = np.triu(matrix, 1)
    rows = np.packbits(upper | upper.T, axis=1, bitorder="little")
    return tuple(int.from_bytes(row.tobytes(), "little") for row in rows)


def _nearest_pairs(points: NDArray[np.float64], density: float) -> BitGraph:
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return _from_upper_triangle(distances <= np.quantile(distances[np.triu_indices(len(points), 1)], density))


def random_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Erdős-Rényi: each pair is an edge with probability `density`."""
    return _from_upper_triangle(rng.random((n, n)) < density)


def regular_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Every vertex has the same degree: the possible one nearest to density * (n - 1)."""
    import networkx as nx

    step = 1 + n % 2  # an odd number of vertices needs an even degree
    degree = step * round(density * (n - 1) / step)
    sparse_degree = min(degree, n - 1 - degree)  # dense ones are far quicker to draw as complements
    graph = nx.random_regular_graph(sparse_degree, n, seed=int(rng.integers(2**32)))
    matrix = nx.to_numpy_array(graph, nodelist=range(n), dtype=bool, weight=None)
    return _from_upper_triangle(matrix if sparse_degree == degree else ~matrix)


def planted_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """A clique a little larger than chance gives, whose members have fewer other edges to hide it."""
    size = min(n, round(2 + n * (0.08 + 0.45 * density**2)) + int(rng.integers(2)))
    inside = rng.permutation(n) < size
    outward = max(density * (n - 1) - (size - 1), 0) / max(n - size, 1)
    chance = np.where(inside[:, None] ^ inside, outward, density)
    return _from_upper_triangle((rng.random((n, n)) < chance) | np.outer(inside, inside))


def overlapping_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Overlapping groups, each a clique, as around one person in a collaboration network."""
    matrix = np.eye(n, dtype=bool)
    popularity = rng.gamma(2.0, size=n)
    while matrix.sum() - n < density * n * (n - 1):
        size = int(rng.integers(2, max(3, n // 2 + 1)))
        group = rng.choice(n, size, replace=False, p=popularity / popularity.sum())
        matrix[np.ix_(group, group)] = True
    return _from_upper_triangle(matrix)


def communities_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Two to five separate cliques, often of nearly equal size. `density` is the chance of an edge between them."""
    group = rng.integers(rng.integers(2, 6), size=n)
    return _from_upper_triangle((group[:, None] == group) | (rng.random((n, n)) < density))


def uneven_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Up to twelve separate cliques of very different sizes, and some lone vertices. `density` joins them."""
    shares = rng.dirichlet(np.full(rng.integers(2, 13), rng.choice([0.3, 1, 10])))
    group = rng.choice(len(shares), n, p=shares)
    for vertex in range(min(int(rng.integers(3)), n)):
        group[vertex] = -1 - vertex
    return _from_upper_triangle((group[:, None] == group) | (rng.random((n, n)) < density))


def window_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """What the search shows a circuit: the dense core left by peeling a random graph up to four times larger."""
    graph = random_graph(int(rng.integers(n + 1, 4 * n + 1)), density, rng)
    vertices, alive = list(range(len(graph))), (1 << len(graph)) - 1
    while len(vertices) > n:
        weakest = min(vertices, key=lambda vertex: (graph[vertex] & alive).bit_count())
        vertices.remove(weakest)
        alive ^= 1 << weakest
    return induced(graph, members(alive))


def geometric_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Points in two to five dimensions, of which the nearest pairs are joined, as in interference or docking."""
    return _nearest_pairs(rng.random((n, int(rng.integers(2, 6)))), density)


def scale_free_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """A few hubs and many vertices of low degree, as in social networks."""
    popularity = 1 + rng.pareto(2.5, n)
    return _from_upper_triangle(
        rng.random((n, n)) < density * np.outer(popularity, popularity) / popularity.mean() ** 2
    )


def circulant_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Vertices on a ring, joined at some distances, so that all are alike, as in codes and designs."""
    gaps = abs(np.arange(n)[:, None] - np.arange(n))
    is_joined = rng.permutation(n // 2) < max(density * (n // 2), 1)
    return _from_upper_triangle(is_joined[np.minimum(gaps, n - gaps) - 1])


def disk_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Points in a square, of which the nearest pairs are joined, as among transmitters or labels on a map."""
    return _nearest_pairs(rng.random((n, 2)), density)


def kings_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Cells of a board, joined by a king's move, as in arrays of atoms. A lower density leaves more holes."""
    filled = np.clip(density * (n - 1) / 7, 0.2, 1)
    side = math.ceil(math.sqrt(n / filled))
    cells = np.column_stack(np.divmod(rng.choice(side * side, n, replace=False), side))
    return _from_upper_triangle(abs(cells[:, None] - cells).max(axis=2) == 1)


def packing_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Sets of three items, joined where they share one, as among bids in an auction."""
    items = round(9 / max(density, 1 / n))
    holds = rng.permuted(np.tile(np.arange(items) < 3, (n, 1)), axis=1)
    return _from_upper_triangle(holds @ holds.T)


def interval_graph(n: int, density: float, rng: np.random.Generator) -> BitGraph:
    """Intervals on a line, joined where they overlap, as among the bookings of one room."""
    starts = rng.random(n)
    ends = starts + density * rng.uniform(0.1, 0.9, n)
    return _from_upper_triangle((starts[:, None] < ends) & (starts < ends[:, None]))


def draw_weights(kind: str, n: int, rng: np.random.Generator) -> NDArray[Any]:
    """Integers from 1 to 200, "narrow" from 0.6 to 1, "log-normal", a "few" small integers, "signs" or "normal"."""
    if kind in ("signs", "normal"):
        return rng.choice([-1, 1], n) if kind == "signs" else rng.normal(size=n)
    if kind in ("integers", "few"):
        return rng.integers(1, 201 if kind == "integers" else 4, n)
    return rng.uniform(0.6, 1, n) if kind == "narrow" else rng.lognormal(size=n)


FAMILIES: dict[str, Family] = {
    "random": random_graph,
    "regular": regular_graph,
    "planted": planted_graph,
    "overlapping": overlapping_graph,
    "communities": communities_graph,
    "uneven": uneven_graph,
    "window": window_graph,
    "geometric": geometric_graph,
    "scale-free": scale_free_graph,
    "circulant": circulant_graph,
    "disks": disk_graph,
    "kings": kings_graph,
    "packing": packing_graph,
    "intervals": interval_graph,
}
