"""A graph with its answer marked."""

from collections.abc import Collection, Hashable
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs import Graph, GraphLike, as_graph
from qiskit_qgnn.graphs.weights import USUAL, Weight
from qiskit_qgnn.plots.figures import GREY, ORANGE, panels
from qiskit_qgnn.solver import Result
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.text import printable

MAX_DRAWN = 200


def plot_clique(
    graph: GraphLike,
    vertices: Collection[Hashable] | Result,
    *,
    title: str = "",
    weight: Weight = USUAL,
    ax: Axes | None = None,
) -> Figure:
    """A figure of a graph, with some vertices and the edges among them in colour.

    Args:
        graph: As for `solve`. Past 200 vertices, only the marked ones and those most tied to them are drawn.
        vertices: The labels to mark, or a result, whose best answer is marked.
        title: By default it describes the answer, and says so where that is not the guide's.
        weight: As for `solve`. A vertex's area shows its weight.
        ax: Your own axes to draw in.
    """
    whole = as_graph(graph, weight=weight)
    if isinstance(vertices, Result):
        title = title or describe_answer(vertices)
        vertices = vertices.best.vertices
    marked = marked_vertices(whole, vertices)
    title = printable(title or f"{marked.sum()} marked vertices")
    shown = _most_relevant(whole, marked)
    if len(shown) < whole.num_vertices:
        title += f" ({len(shown)} of {whole.num_vertices:,} vertices shown)"
    edges = edges_shown(whole, shown)
    marked = marked[shown]
    count = marked.sum()
    inside = marked[edges].all(axis=1)
    points = spring_layout(len(shown), edges)
    is_clique = inside.sum() == count * (count - 1) // 2
    if is_clique and count > 2:
        points = _on_rings(points, marked)

    figure, (axes,) = panels(ax, 1, 1, (8, 8))
    areas = np.where(marked, 240, 60)
    if whole.weights is not None and whole.weights.max() > 0:
        areas = 20 + min(900, 20_000 / len(shown)) * np.maximum(whole.weights[shown], 0) / whole.weights.max()
    faint = min(1.0, 0.1 + 150 / (len(edges) + 1))
    draw_edges(axes, points[edges[~inside]], colors=GREY, linewidths=0.7, alpha=faint)
    draw_edges(axes, points[edges[inside]], colors=ORANGE, linewidths=1.6 if count < 20 else 0.4)
    colours = np.where(marked, ORANGE, "#8a939c")
    axes.scatter(points[:, 0], points[:, 1], s=areas, c=colours, edgecolors="white", zorder=3)
    for at, vertex in enumerate(shown):
        if len(shown) <= 40 or (marked[at] and count <= 60):
            label_vertex(axes, points[at], whole.labels[vertex], bold=marked[at], radius=areas[at] ** 0.5 / 2)
    axes.set_title(title, parse_math=False, wrap=False)
    axes.set_aspect("equal")
    axes.margins(0.06)
    axes.set_axis_off()
    return figure


def describe_answer(result: Result) -> str:
    def worth(answer: Any) -> str:
        if answer.x is not None:
            return f"value {answer.value:,.12g}"
        return f"weight {answer.weight:,.12g}" if result.is_weighted else f"size {answer.size:,}"

    text = f"{result.problem} of {worth(result.best)}"
    if result.best.found_by == "guide":
        return text
    if result.best.found_by == "guide and a classical walk":
        return f"{text}, with a classical walk"
    return f"{text}, by the {result.best.found_by}; the guide found {worth(result)}"


def marked_vertices(graph: Graph, vertices: Collection[Hashable] | Result) -> Ints:
    """For each of the graph's vertices, whether it is one of these."""
    wanted = set(vertices.vertices if isinstance(vertices, Result) else vertices)
    marked = np.array([label in wanted for label in graph.labels], dtype=bool)
    if marked.sum() != len(wanted):
        raise InputError("some of the vertices to mark are not in the graph; give them by its own labels")
    return marked


def edges_shown(graph: Graph, shown: ArrayLike) -> Ints:
    """The edges among these sorted positions, by their places in that list."""
    edges = graph.edges()
    return np.searchsorted(shown, edges[np.isin(edges, shown).all(axis=1)])


def draw_edges(axes: Axes, ends: Floats, **style: Any) -> None:
    """For ends[edge, end, coordinate]."""
    axes.add_collection(LineCollection(list(ends), **style))


def label_vertex(axes: Axes, point: Floats, label: Hashable, *, bold: bool, radius: float = 8.0) -> None:
    text = printable(label)
    is_inside = bold and len(text) <= 3
    axes.annotate(
        text if len(text) <= 20 else text[:19] + "…",
        (point[0], point[1]),
        xytext=(0, 0 if is_inside else (radius + 6) * (1 if point[1] > -0.1 else -1)),
        textcoords="offset points",
        ha="center",
        va="center",
        fontsize=8,
        fontweight="bold" if bold else "normal",
        parse_math=False,
        path_effects=[] if is_inside else [withStroke(linewidth=3, foreground="white")],
        zorder=4,
    )


def spring_layout(num_vertices: int, edges: Ints) -> Floats:
    graph = nx.empty_graph(num_vertices)
    graph.add_edges_from(edges.tolist())
    return np.array(list(nx.spring_layout(graph, seed=0, iterations=200).values())).reshape(-1, 2)


def _most_relevant(graph: Graph, marked: Ints) -> Ints:
    ties = np.bincount(graph.neighbours[np.repeat(marked, graph.degrees())], minlength=graph.num_vertices)
    return np.sort(np.lexsort((-ties, ~marked))[:MAX_DRAWN])


def _on_rings(springs: Floats, marked: Ints) -> Floats:
    """The clique on an inner ring, where springs would crush it, and the rest around it in the springs' order."""
    springs = springs - springs[marked].mean(axis=0)
    points = np.zeros_like(springs)
    for group, inner, depth in ((marked, 0.55, 0.0), (~marked, 0.85, 0.3)):
        turn = np.argsort(np.argsort(np.arctan2(*springs[group].T))) / max(group.sum(), 1)
        distance = np.argsort(np.argsort(np.hypot(*springs[group].T))) / max(group.sum(), 1)
        angle = 2 * np.pi * turn - np.pi
        points[group] = (inner + depth * distance)[:, None] * np.column_stack([np.sin(angle), np.cos(angle)])
    return points
