"""Draw the pictures of the README and of the manual's first page."""

from pathlib import Path

import networkx as nx

from qiskit_qgnn import solve
from qiskit_qgnn.plots import plot_clique, plot_marginals, plot_steps

folder = Path(__file__).parents[1] / "docs/pictures"
graph = nx.gnp_random_graph(12, 0.5, seed=192)
result = solve(graph, runs=1, seed=1)
figures = {
    "clique": (plot_clique(graph, result), 60),
    "marginals": (plot_marginals(graph, result.steps[0].scores, result), 100),
    "steps": (plot_steps(graph, result), 70),
}
for name, (figure, dots_an_inch) in figures.items():
    figure.savefig(folder / f"{name}.png", dpi=dots_an_inch)
