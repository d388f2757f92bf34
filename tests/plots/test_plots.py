import io
import re

import networkx as nx
import pytest

from qiskit_qgnn import InputError, dissipative, solve, training
from qiskit_qgnn.plots import (
    Curve,
    Panel,
    plot_accuracy,
    plot_clique,
    plot_fidelity,
    plot_marginals,
    plot_panels,
    plot_steps,
)


def texts(axes):
    return {text.get_text() for text in axes.texts}


def test_a_large_graph_is_cut_down_around_its_answer():
    graph = nx.disjoint_union(nx.path_graph(1000), nx.complete_graph(4))
    (axes,) = plot_clique(graph, [1000, 1001, 1002, 1003]).axes
    assert texts(axes) == {"1000", "1001", "1002", "1003"}
    assert "200 of 1,004 vertices shown" in axes.get_title()


def test_marginals_keep_labels_as_text():
    figure = plot_marginals(nx.Graph([("$\\bad{$", "b")]), [0.25, 0.5], marked=["b"])
    assert [bar.get_height() for bar in figure.axes[0].patches] == [0.25, 0.5]
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_steps_have_a_panel_for_each_pick():
    graph = nx.gnp_random_graph(10, 0.5, seed=1)
    result = solve(graph, runs=1, seed=1)
    *panels, _ = plot_steps(graph, result).axes
    assert (len(panels), texts(panels[-1])) == (result.size, set(map(str, result.vertices)))
    with pytest.raises(InputError, match="graph that was solved"):
        plot_steps(nx.path_graph("ab"), result)


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("label", ["short", "residuals at a matched step, without the graph"])
def test_the_legend_stays_inside_the_figure(label, columns):
    curves = [Curve(f"{label} {number}", [0, 1], [0, number]) for number in range(9)]
    figure = plot_panels([Panel("title", "x", "y", curves)] * columns, columns=columns)
    figure.draw_without_rendering()
    box = figure.legends[0].get_window_extent()
    assert 0 <= box.x0 < box.x1 <= figure.bbox.x1


def test_a_networks_fidelities_are_drawn_beside_its_baseline():
    network = dissipative.fit("1,1", dissipative.unitary(4, 2, qubits=(1, 1), seed=1), epochs=3, seed=1)
    drawn = [list(line.get_ydata()) for line in plot_fidelity(network, 0.5).axes[0].lines]
    assert drawn == [network.history["labelled_fidelity"], network.history["test_fidelity"], [0.5, 0.5]]
    with pytest.raises(InputError, match="no history"):
        plot_fidelity(dissipative.Network.random("1,1"))


def test_each_baseline_of_an_evaluation_has_its_own_dashes():
    scores = training.evaluate("default", [nx.house_graph(), nx.cycle_graph(6)])
    picture = io.StringIO()
    plot_accuracy(scores).savefig(picture, format="svg")
    dashes = set(re.findall(r"stroke-dasharray: ([^;]+)", picture.getvalue()))
    assert len(dashes) == len({score.metric for score in scores if score.is_baseline})
