"""A graph with its two sides, and the edges between them."""

from collections.abc import Collection, Hashable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qiskit_qgnn.graphs import GraphLike
from qiskit_qgnn.graphs.quadratic_inputs import as_cut_graph
from qiskit_qgnn.graphs.weights import USUAL, Weight
from qiskit_qgnn.plots.cliques import (
    MAX_DRAWN,
    describe_answer,
    draw_edges,
    label_vertex,
    marked_vertices,
    spring_layout,
)
from qiskit_qgnn.plots.figures import BLUE, GREY, ORANGE, panels
from qiskit_qgnn.solver import Result
from qiskit_qgnn.support.text import printable


def plot_cut(
    graph: GraphLike,
    vertices: Collection[Hashable] | Result,
    *,
    title: str = "",
    weight: Weight = USUAL,
    ax: Axes | None = None,
) -> Figure:
    """A figure of a cut. Each side has a colour, the edges that are cut are dark, and a negative one is dotted.

    Args:
        graph: As for `solve`. Past 200 vertices, only the first 200 are drawn.
        vertices: The labels on one side, or a result, whose best answer is drawn.
        title: By default it describes the answer, and says so where that is not the guide's.
        weight: As for `solve`. An edge's width shows the size of its weight.
        ax: Your own axes to draw in.
    """
    whole = as_cut_graph(graph, weight)
    if isinstance(vertices, Result):
        title = title or describe_answer(vertices)
        vertices = vertices.best.vertices
    is_marked = marked_vertices(whole, vertices)[:MAX_DRAWN]
    title = printable(title or "A cut")
    if whole.num_vertices > MAX_DRAWN:
        title += f" ({MAX_DRAWN} of {whole.num_vertices:,} vertices shown)"
    edges = whole.edges()
    is_shown = edges[:, 1] < MAX_DRAWN
    weights = (np.ones(len(edges)) if whole.edge_weights is None else whole.edge_weights)[is_shown]
    edges = edges[is_shown]
    points = spring_layout(len(is_marked), edges)
    figure, (axes,) = panels(ax, 1, 1, (7, 7))
    widths = 0.4 + min(1.8, 200 / (len(edges) + 1)) * abs(weights) / abs(weights).max(initial=1e-300)
    is_cut = is_marked[edges[:, 0]] != is_marked[edges[:, 1]]
    for name, colour, is_own in (("not cut", GREY, ~is_cut), ("cut", "#333333", is_cut)):
        styles = np.where(weights[is_own] < 0, "dotted", "solid").tolist() or "solid"
        draw_edges(
            axes,
            points[edges[is_own]],
            colors=colour,
            linewidths=widths[is_own],
            linestyles=styles,
            label=name,
        )
    is_small = len(points) <= 40
    colours = np.where(is_marked, ORANGE, BLUE)
    axes.scatter(
        points[:, 0], points[:, 1], s=200 if is_small else 60, c=colours, edgecolors="white", zorder=3
    )
    for point, label in zip(points, whole.labels if is_small else (), strict=False):
        label_vertex(axes, point, label, bold=False)
    axes.legend(frameon=False, ncols=2, loc="upper center", bbox_to_anchor=(0.5, 0))
    axes.set_title(title, parse_math=False)
    axes.set_aspect("equal")
    axes.margins(0.06)
    axes.set_axis_off()
    return figure
