"""What the guide saw: a graph's marginals, and the recursion step by step."""

from collections.abc import Collection, Hashable, Sequence

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from qiskit_qgnn.graphs import GraphLike, as_graph
from qiskit_qgnn.plots.cliques import MAX_DRAWN, edges_shown, label_vertex, marked_vertices
from qiskit_qgnn.plots.figures import BLUE, GREY, ORANGE, panels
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
    """Each vertex's probability of reading 1, with the `marked` vertices in colour."""
    check_type(
        "marginals", marginals, Sequence | np.ndarray, "a list or an array, in the order of the vertices"
    )
    whole = as_graph(graph, weight=None)
    labels, heights = whole.labels, np.asarray(marginals, dtype=float)
    if heights.shape != (len(labels),):
        raise InputError(
            f"the marginals have shape {heights.shape}; give one for each of {len(labels)} vertices"
        )
    check_count("the number of bars", len(labels), 1, MAX_DRAWN)
    figure, (axes,) = panels(ax, 1, 1, (max(6, 0.3 * len(labels)), 3.4))
    names = [printable(label)[:20] for label in labels]
    axes.bar(range(len(labels)), heights, color=np.where(marked_vertices(whole, marked), ORANGE, BLUE))
    axes.set_xticks(
        range(len(labels)), names, rotation=90 if max(map(len, names)) > 3 else 0, parse_math=False
    )
    # Corrected shots can stray outside 0 to 1, and no bar may be hidden.
    limits = heights.min(initial=0), heights.max(initial=1)
    axes.set(xlabel="vertex", ylabel="probability of reading 1", ylim=limits)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def plot_steps(graph: GraphLike, result: Result, *, ax: Sequence[Axes] | None = None) -> Figure:
    """A panel for each of the first 12 picks of a `Result`: the answer so far, and the guide's scores."""
    check_type("result", result, Result, "what solve returned")
    whole, steps = as_graph(graph, weight=None), result.steps[:_MOST_STEPS]
    position = {label: at for at, label in enumerate(whole.labels)}
    met = {label for step in steps for label in (step.vertex, *step.window)}
    if not steps or not met <= position.keys():
        raise InputError("the result has no steps on this graph; pass the graph that was solved")
    shown = sorted(position[label] for label in met)
    edges = edges_shown(whole, shown)
    points = np.array(list(nx.circular_layout(range(len(shown))).values()))
    place = {whole.labels[v]: at for at, v in enumerate(shown)}

    columns = min(len(steps), 3)
    rows = -(-len(steps) // columns)
    figure, all_axes = panels(ax, rows, columns, (3.7 * columns + 1, 3.7 * rows), len(steps))
    scores = [score for step in steps for score in step.scores]
    low, top = min([0.0, *scores]), max(scores, default=1.0)
    for number, step in enumerate(steps, 1):
        axes = all_axes[number - 1]
        chosen = [place[each.vertex] for each in steps[:number]]
        window = [place[label] for label in step.window]
        for group, colour, width in (
            (range(len(shown)), "#eceef0", 0.6),
            (window, GREY, 0.9),
            (chosen, ORANGE, 2),
        ):
            axes.add_collection(
                LineCollection(
                    list(points[edges[np.isin(edges, group).all(axis=1)]]), colors=colour, linewidths=width
                )
            )
        axes.scatter(points[:, 0], points[:, 1], s=20, c=GREY, zorder=2)
        axes.scatter(points[chosen, 0], points[chosen, 1], s=330, c=ORANGE, zorder=2)
        # The scale runs past the top score, so that the labels stay readable on the darkest vertex.
        dots = axes.scatter(
            points[window, 0],
            points[window, 1],
            s=190,
            c=step.scores,
            cmap="Blues",
            vmin=low,
            vmax=top + 0.4 * (top - low),
            edgecolors=BLUE,
            zorder=3,
        )
        for at in {*chosen, *window}:
            label_vertex(axes, points[at], whole.labels[shown[at]], bold=True)
        how = "by the guide" if step.by == "guide" else "classical"
        axes.set_title(f"{number}. pick {printable(step.vertex)[:20]} ({how})", fontsize=10, parse_math=False)
        axes.set(aspect="equal", xlim=(-1.2, 1.2), ylim=(-1.2, 1.2))
        axes.set_axis_off()
    figure.colorbar(dots, ax=all_axes, label="the guide's score", shrink=0.6).ax.set_ylim(low, top)
    return figure
