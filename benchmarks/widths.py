"""How well each shipped guide ranks the vertices of a whole graph that is wider than those it was trained on."""

import networkx as nx
import numpy as np
from common import draw_graphs, print_header, print_row, random_graphs, rate

from qiskit_qgnn import load_model
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.graphs import Window, as_graph
from qiskit_qgnn.search import CLASSICAL_GUIDES

MODELS = ("default", "hardware", "hardware-dense", "qaoa", "control")
WIDTHS = (16, 20, 24)
GRAPHS = 100


def is_good_pick(graph: nx.Graph, scores: np.ndarray) -> bool:
    """Whether the top score is on a vertex of some largest clique."""
    sizes = nx.node_clique_number(graph)
    return sizes[int(np.argmax(scores))] == max(sizes.values())


if __name__ == "__main__":
    print_header("Vertices", "Density", *MODELS, "beliefs", "Largest degree")
    for width in WIDTHS:
        for density in (0.5, 0.8):
            graphs = draw_graphs(random_graphs(width, density), GRAPHS)
            windows = [Window(as_graph(graph).to_bits()) for graph in graphs]
            scores = [make_executor().marginals(load_model(name), windows) for name in MODELS]
            scores.append(CLASSICAL_GUIDES["beliefs"].scores(windows))
            scores.append([np.array([row.bit_count() for row in window]) for window in windows])
            rates = (rate(sum(map(is_good_pick, graphs, each)), GRAPHS) for each in scores)
            print_row(width, density, *rates)
