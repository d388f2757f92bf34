"""No number is lost or changed on the way in without a note or a refusal."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import rustworkx as rx
from scipy import sparse

from qiskit_qgnn import InputError, read_graphs, solve
from qiskit_qgnn.graphs import as_graph
from tests.reference.graphs import edge_set


@pytest.mark.parametrize(
    ("lines", "weights"),
    [
        ("v 1 2\nv 2 9\nv 3 2", [2, 9, 2]),
        ("V;1;2,5\nn 2 9\nv 3 2", [2.5, 9, 2]),
        ("D Johnson graph\nv 1 2\nv 2 9\nv 3 2", [2, 9, 2]),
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
    ("a.csv", "source,target,weight,cost\na,b,1,7", "column 'cost'"),
    ("a.txt", "a b {'weight': 2, 'cost': 7}", "other than 'weight'"),
    ("a.gml", "graph [ node [ id 0 mass 5 ] node [ id 1 ] edge [ source 0 target 1 ] ]", "attribute 'mass'"),
    ("a.gml", "graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 cost 2 ] ]", "attribute 'cost'"),
    (
        "a.graphml",
        '<graphml><graph><node id="a"><data key="mass">5</data></node><edge source="a" target="b"/></graph></graphml>',
        "vertex attribute 'mass'",
    ),
]


@pytest.mark.parametrize(("name", "text", "note"), SKIPPED)
def test_skipped_numbers_are_noted(name, text, note, write):
    (graph,) = read_graphs(write(name, text + "\n"))
    assert (graph.num_edges, graph.weights) == (1, None)
    assert any("ignored" in each and note in each for each in graph.notes)


@pytest.mark.parametrize("seed", range(5))
def test_gml_reads_as_networkx_wrote_it(seed, write):
    graph = nx.MultiGraph(nx.gnp_random_graph(12, 0.4, seed=seed), name="a ] # b")
    graph.add_edges_from(list(graph.edges())[:3])
    for vertex in graph:
        graph.nodes[vertex].update(weight=vertex / 7 + 1, graphics={"fill": "#ff0000", "tags": ["a", "b"]})
    graph = nx.relabel_nodes(graph, lambda vertex: f'"Åse" & [node {vertex}]')
    text = "\n".join(['Creator "a tool"', "# a remark with a [", *nx.generate_gml(graph)])
    (found,) = read_graphs(write("a.gml", text))
    assert found.labels == list(graph)
    assert found.weights.tolist() == [weight for _, weight in graph.nodes(data="weight")]
    assert edge_set(found) == set(map(frozenset, graph.edges()))
    assert not any("ignored" in note for note in found.notes)


@pytest.mark.parametrize("spelling", ["5e-05", "5E-5", "+5e-5", "0.5e-4", "5.e-05", '"5e-05"'])
def test_a_gml_exponent(spelling, write):
    nodes = f'node [ id 0 label "1e5" weight {spelling} ] node [ id 1 label "b" weight 2e3 ]'
    path = write("a.gml", f"graph [ {nodes} edge [ source 0 target 1 weight {spelling} ] ]")
    (graph,) = read_graphs(path, threshold=1e-4)
    assert (graph.labels, graph.weights.tolist(), graph.num_edges) == (["1e5", "b"], [5e-05, 2000], 0)


def test_graphml_with_a_key_for_each_type_of_number(write):
    graph = nx.Graph()
    graph.add_nodes_from([("a", {"weight": 1}), ("b", {"weight": 0.5}), ("c", {"weight": 2})])
    graph.add_weighted_edges_from([("a", "b", 1), ("b", "c", 0.9), ("a", "c", 0.2)])
    (found,) = read_graphs(write("a.graphml", "\n".join(nx.generate_graphml(graph))), threshold=0.8)
    assert edge_set(found) == {frozenset("ab"), frozenset("bc")}
    assert found.weights.tolist() == [1, 0.5, 2]


def test_repeated_entries_of_a_sparse_matrix_are_summed(write):
    values, rows, columns = [0.5, 0.5, 1, -1], [0, 0, 1, 1], [1, 1, 2, 2]
    matrix = sparse.coo_array((values, (rows, columns)), shape=(3, 3))
    assert as_graph(matrix).edges().tolist() == as_graph(matrix, threshold=0.8).edges().tolist() == [[0, 1]]
    assert matrix.nnz == 4
    text = "%%MatrixMarket matrix coordinate real general\n3 3 4\n1 2 .5\n1 2 .5\n2 3 1\n2 3 -1\n"
    assert read_graphs(write("a.mtx", text), threshold=0.8)[0].edges().tolist() == [[0, 1]]


def test_a_series_that_names_a_vertex_twice_is_refused():
    with pytest.raises(InputError, match="name 1 twice"):
        as_graph(nx.path_graph(2), weight=pd.Series([1, 2, 3], index=[0, 1, 1]))


@pytest.mark.parametrize(
    "convert", [nx.Graph, lambda graph: rx.networkx_converter(graph, keep_attributes=True)]
)
def test_an_attribute_in_another_letter_case(convert):
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: 1, 1: 2, 2: 7}, "Weight")
    nx.set_node_attributes(graph, 4.5, "height")
    nx.set_edge_attributes(graph, 3, "WEIGHT")
    result = solve(convert(graph), seed=1)
    assert result.weight == 9
    assert result.notes[0] == "ignored edge weights"
    assert "'height'" in result.notes[1]


def test_a_dataframes_other_numbers_are_noted():
    frame = pd.DataFrame({"source": ["a"], "target": ["b"], "cost": [0]})
    assert as_graph(frame).notes == ("ignored the column 'cost'",)


OBJECTIVES = [
    [[-1, 20, 0], [0, -10, 20], [0, 0, -1]],
    [[1, -2, 0], [0, 1, -2], [0, 0, 1]],
    [[1, -1, 0], [-1, 1, -1], [0, -1, 1]],
    [[-1, 2], [0, -1]],
    [[3, 0.5, -1, 0], [0.5, -2, 0, 0], [-1, 0, 0, 4], [0, 0, 4, 1]],
    [[-3, 1, 2], [1, -2, 4], [2, 4, -5]],
]


@pytest.mark.parametrize("rows", OBJECTIVES)
def test_a_matrix_that_may_be_an_objective_is_refused_and_its_remedy_gives_the_graph(rows, write):
    matrix = np.array(rows)
    edges = np.argwhere(np.triu(matrix, 1)).tolist()
    named = pd.DataFrame(matrix, index=list("abcd")[: len(rows)], columns=list("abcd")[: len(rows)])
    entries = "".join(f"{i + 1} {j + 1} {matrix[i, j]}\n" for i, j in np.argwhere(np.triu(matrix)))
    texts = [
        named.to_csv(),
        named.to_csv(index=False, header=False),
        f"{len(rows)} {entries.count(chr(10))}\n{entries}",
        f"source target weight\n{entries}",
    ]
    readers = [
        lambda table=table, **given: as_graph(table, **given)
        for table in (matrix, sparse.csr_array(matrix), named)
    ]
    readers += [lambda text=text, **given: read_graphs(write("a.txt", text), **given)[0] for text in texts]
    for read in readers:
        with pytest.raises(InputError, match=r"QUBO.*a graph") as refusal:
            read()
        graph = read(threshold=float(re.search(r"threshold[= ]([-\d.]+)", str(refusal.value))[1]))
        assert graph.edges().tolist() == edges


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 1, 0], [1, 1, 1], [0, 1, 0]],
        [[2, 5, 0], [5, 0, 1], [0, 1, 7]],
        [[0, -1, 0], [-1, 0, 1], [0, 1, 0]],
    ],
)
def test_plain_loops_and_plain_signs_are_still_read(rows):
    assert as_graph(np.array(rows)).edges().tolist() == [[0, 1], [1, 2]]


@pytest.mark.parametrize("options", [{}, {"format": "edge-list"}, {"format": "neighbour-list"}])
@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("a.lp", "max: 2x + y;\nx + y <= 1;", "an LP model"),
        ("a.txt", "\\ by hand\nMaximize\n obj: x + y\nSubject To\n c: x + y <= 1\nEnd", "an LP model"),
        ("a.qs", "2 3\n1 1 1\n1 2 1\n2 2 1", "a QUBO"),
        ("a.txt", "# ObjectiveOffset 0\n2 3\n1 1 -1\n1 2 1\n2 2 -1", "a QUBO"),
        ("a.txt", "\n".join(nx.generate_multiline_adjlist(nx.bull_graph())), "multiline"),
        ("a.txt", "\n".join(nx.generate_multiline_adjlist(nx.grid_2d_graph(2, 2), "|")), "multiline"),
        ("a.txt", "\n".join(nx.generate_multiline_adjlist(nx.davis_southern_women_graph())), "multiline"),
        ("a.adjlist", "\n".join(nx.generate_multiline_adjlist(nx.les_miserables_graph(), ",")), "multiline"),
    ],
    ids=lambda value: value[:12],
)
def test_another_kind_of_file_is_named(name, text, kind, options, write):
    if not options and kind != "multiline":
        options = {"format": "gset"}  # a model is read unless a table is asked for
    with pytest.raises(InputError, match=kind):
        read_graphs(write(name, text + "\n"), **options)


@pytest.mark.parametrize("first", [0, 1, 4])
@pytest.mark.parametrize("labels", [list("abc"), [7, 8, 9]])
@pytest.mark.parametrize("title", ["", "Friends\n\n"])
def test_a_labelled_matrix_with_a_further_column_of_text(title, labels, first, write):
    frame = pd.DataFrame([[0, 1, 0], [1, 0, 1], [0, 1, 0]], columns=labels)
    frame.insert(0, "name", labels)
    frame.insert(first, "group", ["x", "x", "y"])
    (graph,) = read_graphs(write("a.csv", title + frame.to_csv(index=False)))
    assert (graph.labels, graph.edges().tolist()) == (labels, [[0, 1], [1, 2]])


@pytest.mark.parametrize("name", ["a.txt", "a.adjlist"])
def test_a_multiline_list_without_attributes_is_named(name, write):
    with pytest.raises(InputError, match="multiline"):
        read_graphs(write(name, "1 2\n2\n3\n2 1\n3\n3 1\n4\n4 0\n"))


def test_loops_of_the_opposite_sign_are_refused_in_any_graph(write):
    graph = nx.from_numpy_array(np.array(OBJECTIVES[0]))
    with pytest.raises(InputError, match="QUBO"):
        read_graphs(write("a.txt", "source target weight\n0 0 -1\n0 1 20\n1 2 20\n2 3 20\n3 4 20\n"))
    with pytest.raises(InputError, match=r"QUBO.*selfloop_edges"):
        as_graph(graph)
    graph.remove_edges_from(nx.selfloop_edges(graph))
    assert as_graph(graph).edges().tolist() == [[0, 1], [1, 2]]


def test_a_graphml_value_beats_a_default_in_another_letter_case(write):
    keys = (
        '<key id="a" attr.name="weight" for="node"><default>1</default></key><key id="b" attr.name="Weight"/>'
    )
    nodes = '<node id="x"><data key="b">9</data></node><node id="y"/>'
    (graph,) = read_graphs(write("a.graphml", f"<graphml>{keys}<graph>{nodes}</graph></graphml>"))
    assert graph.weights.tolist() == [9, 1]


GROUPED = {
    "a.gml": 'graph [ node [ id 9 label "box" isGroup 1 ] node [ id 0 label "a" gid 9 ] node [ id 1 label "b" ] '
    'node [ id 8 label "linked" isGroup 1 ] edge [ source 0 target 1 ] edge [ source 1 target 8 ] ]',
    "a.graphml": '<graphml><graph><node id="box" yfiles.foldertype="group"><graph><node id="a"/></graph></node>'
    '<node id="b"/><node id="linked" yfiles.foldertype="folder"/>'
    '<edge source="a" target="b"/><edge source="b" target="linked"/></graph></graphml>',
}


@pytest.mark.parametrize("name", GROUPED)
def test_a_box_that_yed_drew_around_vertices_is_no_vertex(name, write):
    (graph,) = read_graphs(write(name, GROUPED[name]))
    assert graph.labels == ["a", "b", "linked"]
    assert edge_set(graph) == {frozenset("ab"), frozenset(["b", "linked"])}
    assert "left out 1 group box" in graph.notes
