"""No number is lost or changed on the way in without a note or a refusal."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import rustworkx as rx  # noqa
from scipy import sparse  # noqa

from qiskit_qgnn import InputError, read_graphs, solve
from qiskit_qgnn.graphs import as_graph
from tests.reference.graphs import edge_set


@pytest.mark.parametrize(
    ("lines", "weights"),
    [
        ("v 1 2\nv 2 9\nv 3 2", [2, 9, 2]),
        ("V;1;2,5\nn 2 9\nv 3 2", [2.5, 9, 2]),
        ("n 3 7", [1, 1, 7]),
        ("d 2 L2\nv 1 1\nv 2 5\nv 3 4\nn 1 3", [3, 1, 1]),
    ],
)
def test_dimacs_weights(lines, weights, write):
    (graph,) = read_graphs(write("a.txt", f"p edge 3 2\n{lines}\ne 1 2\ne 2 3\n"))
    assert graph.weights.tolist() == weights
    assert any("weight 1" in note for note in graph.notes) == (1 in weights)


@pytest.mark.parametrize("edge", ["e 1 2 1,5", "e;1;2;1,5", 'e,1,2,"1,5"', "e,1,2,1.5"])
def test_a_decimal_comma_keeps_an_edges_value(edge, write):
    (graph,) = read_graphs(write("a.clq", f"p edge 3 2\n{edge}\ne 2 3 1\n"), threshold=1.2)
    assert graph.edges().tolist() == [[0, 1]]


SKIPPED = [
    ("a.clq", "p edge 2 1\nd 2 L2\nv 1 1\nv 2 5\ne 1 2", "lines that start with v"),
    ("a.clq", "p edge 2 1\nx MINLENGTH 5\ne 1 2", "lines that start with x"),
    ("a.clq", "p edge 2 1\ne 1 2 1 7", "after an edge's value"),
    ("a.clq", "w 1 5\np edge 2 1\ne 1 2", "above the header"),
    ("a.graph", "2 1 100\n5 2\n6 1", "sizes"),
    ("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1 7", "after an entry's value"),
    ("a.net", '*Vertices 2\n1 "a1" 0.5 0.5\n*Edges\n1 2', "coordinates"),
    ("a.net", "*Vertices 2\n*Edges\n1 2 w 3", "edges' attributes"),
    ("a.net", "*Vertices 2\n*Edges\n1 2\n*Vector mass\n*Vertices 2\n5\n6", "Vector"),
]


@pytest.mark.parametrize(("name", "text", "note"), SKIPPED)
def test_skipped_numbers_are_noted(name, text, note, write):
    (graph,) = read_graphs(write(name, text + "\n"))
    assert (graph.num_edges, graph.weights) == (1, None)
    assert any("ignored" in each and note in each for each in graph.notes)
