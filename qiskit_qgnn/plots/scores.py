"""What the guide saw: a graph's marginals, and the recursion step by step."""

import math
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs import GraphLike, as_graph
from qiskit_qgnn.plots.cliques import MAX_DRAWN, draw_edges, edges_shown, label_vertex, marked_vertices
from qiskit_qgnn.plots.figures import BLUE, GREY, ORANGE, label_bars, panels
from qiskit_qgnn.solver import Result
from qiskit_qgnn.support.errors import InputError, check_count, check_type
from qiskit_qgnn.support.text import printable

_MOST_STEPS = 12


def plot_marginals(
    graph: GraphLike,
    marginals: ArrayLike,
    marked: Collection[Hashable] | Result = (),
    *,
    ax: Axes | None = None,
) -> Figure:
    """A bar chart of each vertex's probability of reading 1.

    Args:
        graph: As for `solve`, with at most 200 vertices.
        marginals: One probability for each vertex, in the graph's order.
        marked: The labels to show in colour, or a result, for its `vertices`.
        ax: Your own axes to draw in.
    """
    check_type(
        "marginals", marginals, Sequence | np.ndarray, "a list or an array, in the order of the vertices"
    )
    whole = as_graph(graph, weight=None)
    labels = whole.labels
    heights = np.asarray(marginals, dtype=float)
    if heights.shape != (len(labels),):
        raise InputError(
            f"the marginals have shape {heights.shape}; give one for each of {len(labels)} vertices"
        )
    check_count("the number of bars", len(labels), 1, MAX_DRAWN)
    figure, (axes,) = panels(ax, 1, 1, (max(6, 0.3 * len(labels)), 3.4))
    axes.bar(range(len(labels)), heights, color=np.where(marked_vertices(whole, marked), ORANGE, BLUE))
    label_bars(axes, labels)
    # Corrected shots can stray outside 0 to 1, and no bar may be hidden.
    axes.set_ylim(heights.min(initial=0), heights.max(initial=1))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def plot_steps(graph: GraphLike, result: Result, *, ax: Sequence[Axes] | None = None) -> Figure:
    """A figure with a panel for each of a search's first 12 picks: the answer so far, and the guide's scores.

    Args:
        graph: The graph that was solved.
        result: What `solve` returned.
        ax: Your own axes to draw in, one for each panel.
    """
    check_type("result", result, Result, "what solve returned")
    whole = as_graph(graph, weight=None)
    steps = result.steps[:_MOST_STEPS]
    position = {label: at for at, label in enumerate(whole.labels)}
    met = {label for step in steps for label in (step.vertex, *step.window)}
    if not steps or not met <= position.keys():
        raise InputError("the result has no steps on this graph; pass the graph that was solved")
    shown = sorted(position[label] for label in met)
    edges = edges_shown(whole, shown)
    points = np.array(list(nx.circular_layout(range(len(shown))).values()))
    x, y = points.T
    place = {whole.labels[v]: at for at, v in enumerate(shown)}

    columns = min(len(steps), 3)
    rows = math.ceil(len(steps) / columns)
    figure, all_axes = panels(ax, rows, columns, size=(3.7 * columns + 1, 3.7 * rows), count=len(steps))
    scores = [score for step in steps for score in step.scores]
    low = min([0.0, *scores])
    top = max(scores, default=1.0)
    # The scale runs past the top score, so that the labels stay readable on the darkest vertex.
    scale: dict[str, Any] = {"cmap": "Blues", "vmin": low, "vmax": top + 0.4 * (top - low)}
    for number, (step, axes) in enumerate(zip(steps, all_axes, strict=True), 1):
        chosen = [place[each.vertex] for each in steps[:number]]
        window = [place[label] for label in step.window]
        draw_edges(axes, points[edges], colors="#eceef0", linewidths=0.6)
        for group, colour, width in ((window, GREY, 0.9), (chosen, ORANGE, 2)):
            inside = np.isin(edges, group).all(axis=1)
            draw_edges(axes, points[edges[inside]], colors=colour, linewidths=width)
        axes.scatter(x, y, s=20, c=GREY, zorder=2)
        axes.scatter(x[chosen], y[chosen], s=330, c=ORANGE, zorder=2)
        dots = axes.scatter(x[window], y[window], s=190, c=step.scores, edgecolors=BLUE, zorder=3, **scale)
        for at in {*chosen, *window}:
            label_vertex(axes, points[at], whole.labels[shown[at]], bold=True)
        how = "by the guide" if step.by == "guide" else "classical"
        axes.set_title(f"{number}. pick {printable(step.vertex)[:20]} ({how})", fontsize=10, parse_math=False)
        axes.set(aspect="equal", xlim=(-1.2, 1.2), ylim=(-1.2, 1.2))
        axes.set_axis_off()
    figure.colorbar(dots, ax=all_axes, label="the guide's score", shrink=0.6).ax.set_ylim(low, top)
    return figure
