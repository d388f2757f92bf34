"""Graphs for property tests, and independent answers about them from networkx."""

from itertools import combinations

import networkx as nx
from hypothesis import strategies as st

from qiskit_qgnn.graphs import Window, as_graph


@st.composite
def small_graphs(draw, least=1, most=7):
    graph = nx.empty_graph(draw(st.integers(least, most)))
    graph.add_edges_from(pair for pair in combinations(graph, 2) if draw(st.booleans()))
    return graph


def bits(graph):
    return Window(as_graph(graph).to_bits())


def clique_number(graph):
    return nx.max_weight_clique(graph, weight=None)[1]


def is_clique(graph, vertices):
    return set(vertices) <= set(graph) and all(graph.has_edge(*pair) for pair in combinations(vertices, 2))


def edge_set(graph):
    """A `Graph`'s edges by label."""
    return {frozenset(edge) for edge in graph.to_networkx().edges}
