import networkx as nx
import pytest
from IPython.lib.pretty import pretty

from qiskit_qgnn import clique_numbers, estimate, solve
from qiskit_qgnn.dissipative import Measured

SHOWN = {
    "size 3, proved optimal": lambda: solve(nx.house_graph()),
    "1 vertex, 0 edges": lambda: solve(nx.empty_graph(1)),
    "QPU seconds": lambda: estimate([nx.house_graph()], backend="fake_manila"),
    "classically, it is exactly 3": lambda: clique_numbers([nx.house_graph()]),
    "0.500 ± 0.010": lambda: Measured(0.5, 0.01),
}


@pytest.mark.parametrize("text", SHOWN)
def test_a_notebook_shows_results_as_text(text):
    assert text in pretty(SHOWN[text]())
