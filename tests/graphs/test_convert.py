import networkx as nx
import numpy as np
import pytest
import rustworkx as rx
from hypothesis import given
from scipy import sparse

from qiskit_qgnn import Graph, InputError
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.graphs.exact import maximum_cliques, members
from qiskit_qgnn.graphs.families import FAMILIES
from tests.reference.graphs import bits, clique_number, edge_set, small_graphs


@given(small_graphs())
def test_conversions_round_trip(graph):
    assert nx.utils.graphs_equal(as_graph(graph).to_networkx(), graph)
    assert nx.utils.graphs_equal(Graph.from_bits(bits(graph)).to_networkx(), graph)


def test_arcs_loops_repeats_and_weights_are_reported():
    graph = nx.MultiDiGraph([("a", "b"), ("b", "a"), ("c", "c")])
    graph.add_edge("b", "c", weight=3)
    converted = as_graph(graph)
    assert edge_set(converted) == {frozenset("ab"), frozenset("bc")}
    assert converted.notes == (
        "treated arcs as edges",
        "dropped 1 loop",
        "merged 1 repeated edge",
        "ignored edge weights",
    )


@pytest.mark.parametrize("kind", [np.array, sparse.coo_matrix, sparse.csr_array])
def test_a_matrix_is_symmetrised(kind):
    assert as_graph(kind([[0, 1], [1, 0]])).notes == ()
    converted = as_graph(kind([[1, 0, 0], [2, 0, 0], [0, 0, 0]]))
    assert (converted.num_vertices, converted.edges().tolist()) == (3, [[0, 1]])
    assert converted.notes == ("treated arcs as edges", "dropped 1 loop", "ignored edge weights")


def test_a_stored_zero_is_no_edge():
    assert as_graph(sparse.coo_array(([0, 1], ([0, 1], [1, 2])), shape=(3, 3))).edges().tolist() == [[1, 2]]


def test_rustworkx_indices_with_holes_are_the_labels():
    graph = rx.generators.path_graph(4)
    graph.remove_node(1)
    assert (as_graph(graph).labels, edge_set(as_graph(graph))) == ([0, 2, 3], {frozenset({2, 3})})


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (np.zeros((2, 3)), "square"),
        ([[0, 1], [1]], "different lengths"),
        ([[0, np.nan], [1, 0]], "NaN"),
        ("graph.clq", "read_graphs"),
        (None, "NoneType"),
        (sparse.coo_array((10**9, 10**9)), "past the limit"),
    ],
)
def test_what_is_no_graph_is_refused(graph, message):
    with pytest.raises(InputError, match=message):
        as_graph(graph)


@given(small_graphs(most=10))
def test_exact_labels_match_networkx(graph):
    expected = sorted(
        sorted(clique) for clique in nx.find_cliques(graph) if len(clique) == clique_number(graph)
    )
    assert sorted(map(members, maximum_cliques(bits(graph)))) == expected


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("density", [0, 0.3, 0.8, 1])
@pytest.mark.parametrize("n", [2, 7, 12])
def test_families_give_simple_graphs(family, density, n, rng):
    graph = FAMILIES[family](n, density, rng)
    assert len(graph) == n
    assert Graph.from_bits(graph).to_bits() == graph
    assert family != "regular" or len({row.bit_count() for row in graph}) == 1
