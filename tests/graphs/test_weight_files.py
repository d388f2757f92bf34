import networkx as nx
import numpy as np
import pytest

from qiskit_qgnn import InputError, read_graphs, solve_many
from qiskit_qgnn.graphs import as_graph, read_tudataset
from qiskit_qgnn.graphs.files.weight_table import with_weights_from

BIG = 2**53 + 1  # no float holds it
PATH = nx.path_graph([1, 2, 3])
nx.set_node_attributes(PATH, {1: 5, 2: BIG, 3: -1}, "weight")
FILES = {
    "a.clq": f"p edge 3 2\nn 2 {BIG}\nn 1 5\nN,3,-1\ne 1 2\ne 2 3\n",
    "a.graph": f"3 2 10\n5 2\n{BIG} 1 3\n-1 2\n",
    "a.gml": "\n".join(nx.generate_gml(PATH)),
    "a.graphml": "\n".join(nx.generate_graphml(PATH)).replace('attr.name="weight"', 'attr.name="Weight"'),
}


@pytest.mark.parametrize("name", FILES)
def test_a_files_weights_are_exact_and_can_be_left_out(name, write):
    path = write(name, FILES[name])
    (graph,) = read_graphs(path)
    assert (graph.weights.tolist(), graph.notes) == ([5, BIG, -1], ())
    assert read_graphs(path, weight=None)[0].weights is None
    with pytest.raises(InputError, match="no vertex has a weight named 'mass'"):
        read_graphs(path, weight="mass")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.clq", "p edge 2 1\nn 1 5\nn 2 \ne 1 2", "vertex 2 has no weight"),
        ("a.clq", "p edge 2 1\nn 1 5\nv 1 6\ne 1 2", "line 3: vertex 1 has a second"),
        ("a.clq", "p edge 2 1\nn 1 5\nn 2 nan\ne 1 2", "vertex 2 has the weight 'nan'"),
        ("a.clq", "p edge 2 1\nn 1 5\nn 1 6\ne 1 2", "line 3: vertex 1 has a second"),
        ("a.graph", "2 1 10 2\n1 2 2\n3 4 1", "each vertex has 2 weights"),
    ],
)
def test_doubtful_weights_are_refused(name, text, message, write):
    with pytest.raises(InputError, match=message):
        as_graph(read_graphs(write(name, text))[0])


@pytest.mark.parametrize(
    "text",
    [
        "1,0.5\n2,3\n3,4\n",
        "Scores of May\n\nvertex;weight\n3;4\n1;0,5\n\n2;3\n",
        "# by hand\n1\t0.5\r\n2\t3\r\n3\t4",
        '\ufeff,"id","w"\n,1.0,.5\n,2.0,3\n,3.0,4e0\n',
        "0.5\n3\n4\n",
        "Weights of May\n\nweight\n0.5\n3\n4\n",
        "vertex,name,weight,year\n3,c,4,2020\n1,a,0.5,\n2,b,3,2021\n",
        "Weight,Vertex\n0.5,1\n3,2\n4,3\n",
        "mass node\n0.5 1\n3 2\n4 3\n",
        ",id,mass\n1,3,4\n2,1,0.5\n3,2,3\n",
        "Exported,2024\nid,mass\n1,0.5\n2,3\n3,4\n",
        ",0\n1,0.5\n2,3\n3,4\n",
        "0.5,1\n3,2\n4,3\n",
        "id,node,weight\n1,3,4\n2,1,0.5\n3,2,3\n",
        "n 1 0.5\nn 2 3\nn 3 4\n",
    ],
)
def test_a_table_of_weights_as_users_save_it(text, write):
    assert with_weights_from(write("w.csv", text), as_graph(PATH)).weights.tolist() == [0.5, 3, 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1;1,000\n2;3\n3;4", "weight '1,000'"),
        ("1,5\n2,3", "vertex 3 has no weight"),
        ("0,5\n1,3\n2,4", "names no vertex"),
        ("1,5,6\n2,3,1\n3,1,1", "several columns.*add a header"),
        ("id,age,mass\n1,5,6\n2,3,1\n3,1,1", "several columns.*--weight NAME"),
        (",cost\n0,1\n1,3\n2,2", "names no vertex"),
        ("rank,station,weight\n1,3,5\n2,1,6\n3,2,7", "may hold the vertices"),
        (",item,weight\n1,2,5\n2,3,6\n3,4,7", "may hold the vertices"),
        ("id,cost,score\n1,5,6\n2,3,1\n3,1,1", "may hold the weights"),
        ("id,cost,year\n1,$5,2001\n2,$3,2002\n3,$1,2003", "may hold the weights"),
        ("0,1\n1,3\n2,2", "names no vertex"),
        ("id,mass\n0,1\n1,3\n2,2", "names no vertex"),
        ("3\n5\n6\n7", "4 weights for 3 vertices"),
        ("1,5\n2,x\n3,4", "vertex 2 has the weight 'x'"),
        ("vertex,weight\n1,\n2,\n3,", "no row holds a weight|is empty"),
        ("weight\n", "no row holds a weight"),
        ("weight,id\n,1\n5,2\n6,3", "vertex 1 has no weight"),
        ("id,weight\n1,5\n2,3\n3,1\nend,", "names no vertex"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(text, message, write):
    with pytest.raises(InputError, match=message):
        with_weights_from(write("w.csv", text), as_graph(PATH))


def test_a_header_or_a_name_settles_which_column_holds_the_weights(write):
    graph = as_graph(PATH)
    assert with_weights_from(write("w.csv", "weight,id\n2,1\n3,2\n1,3"), graph).weights.tolist() == [2, 3, 1]
    assert with_weights_from(write("w.csv", ",cost\n1,2\n2,3\n3,1"), graph).weights.tolist() == [2, 3, 1]
    path = write("w.csv", "id,age,mass\n1,5,6\n2,3,1\n3,1,1")
    assert with_weights_from(path, graph, "Mass").weights.tolist() == [6, 1, 1]


def test_one_weight_a_line_follows_the_vertices_numbers_and_names_are_refused(write):
    path = write("w.txt", "5\n6\n7\n")
    assert with_weights_from(path, as_graph(nx.path_graph([2, 0, 1]))).weights.tolist() == [7, 5, 6]
    named = as_graph(nx.path_graph("abc"))
    with pytest.raises(InputError, match="each name beside its weight"):
        with_weights_from(path, named)
    assert with_weights_from(write("w.txt", "7,c\n5,a\n6,b"), named).weights.tolist() == [5, 6, 7]


def test_a_tudataset_folder(write, tmp_path):
    parts = {
        "A": "1, 2\n2, 1\n\n3;5\n5;3",
        "graph_indicator": "1\n1\n2\n2\n2",
        "graph_labels": "class\n-1\n1",
        "node_labels": "0\n7\n7\n0\n0",
    }
    for part, text in parts.items():
        write(f"TOY_{part}.txt", text)
    data = read_tudataset(tmp_path)
    assert [(graph.num_vertices, graph.edges().tolist(), graph.notes) for graph in data.graphs] == [
        (2, [[0, 1]], ()),
        (3, [[0, 2]], ()),
    ]
    assert (data.labels.tolist(), data.vertex_labels[1].tolist()) == ([-1, 1], [7, 0, 0])
    assert np.array_equal(data.features[0], np.eye(2))
    assert (data.up_to(2).labels.tolist(), data.up_to(2).left_out, len(read_graphs(tmp_path))) == ([-1], 1, 2)
    write("TOY_node_labels.txt", "0\n1")
    with pytest.raises(InputError, match="has 2 rows"):
        read_tudataset(tmp_path)


def test_a_tudataset_folder_with_several_labels_empty_graphs_and_hidden_twins(write, tmp_path):
    parts = {
        "A": "1, 2\n2, 1",
        "graph_indicator": "2\n2\n4",
        "graph_labels": "0, 1\n1, 1\n1, 0\n0, 0\n1, 1",
        "node_labels": "0, 5\n1, 5\n0, 6",
        "edge_labels": "1\n1",
    }
    for part, text in parts.items():
        write(f"TOY_{part}.txt", text)
        write(f"._TOY_{part}.txt", b"\0\5\26\7")
    data = read_tudataset(tmp_path)
    assert [(each.num_vertices, each.num_edges) for each in data.graphs] == [
        (0, 0),
        (2, 1),
        (0, 0),
        (1, 0),
        (0, 0),
    ]
    assert (data.labels[2].tolist(), data.vertex_labels[3].tolist()) == ([1, 0], [[0, 6]])
    assert data.features[1].tolist() == [[1, 0, 1, 0], [0, 1, 1, 0]]
    assert [each.tolist() for each in data.edge_features[:2]] == [[], [[1]]]
    assert [each.size for each in solve_many(read_graphs(tmp_path), seed=1)] == [0, 2, 0, 1, 0]
    for labels, cause in (("1,,0\n0,1,\n1,,0\n0,1,", "line 1: a cell is empty"), ("1\n1\n1", "has 3 rows")):
        write("TOY_graph_labels.txt", labels)
        with pytest.raises(InputError, match=cause):
            read_tudataset(tmp_path)
