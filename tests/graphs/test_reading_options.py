"""Files with two readings, numbers on pairs, binary files, DataFrames, and the limits on the whole input."""

import gzip
import io
import pickle
import re
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

from qiskit_qgnn import InputError, read_graphs
from qiskit_qgnn.graphs import as_graph
from tests.reference.graphs import edge_set


def edges(text):
    return {frozenset(int(end) if end.isdigit() else end for end in pair) for pair in text.split()}


# Each file, with every option that its refusal names, and the graph that the option gives.
TWO_READINGS = {
    "z,\na,b\nb,c\n": {"--no-header": "ab bc"},
    "u,v\na,b\nb,u\n": {"--header": "ab bu", "--no-header": "uv ab bu"},
    "Name,Friend\na,b\nb,c\n": {"--header": "ab bc"},
    "0,a,b\n1,b,c\n2,a,c\n": {"--columns 2,3": "ab bc ac", "--columns 1,2": None},
    "a\tpp\tb\nb\tpp\tc\na\tpp\tc\n": {"--columns 1,3": "ab bc ac"},
    "1 2 3 4\n2 1 3 4\n3 1 2 4\n4 1 2 3\n": {"--format neighbour-list": "12 13 14 23 24 34"},
    "1 2 3\n2 3\n3\n": {"--format neighbour-list": "12 13 23"},
    "5 3\n1 2\n2 3\n3 4\n": {"--format gset": "12 23 34", "--no-header": "53 12 23 34"},
    "1 2 2\n0 1 2\n2 0 1\n": {"--format adjacency": "01 02 12"},
    "a,b\n#a,c\nb,c\n": {"--format edge-list": None},
    "from to\n1 2 5\n2 3 6\n3 1 7\n4 1 5\n": {"--columns 1,2": "12 23 13 14", "--columns 2,3": "25 36 17 15"},
    "source,target,shared\na,b,0\nb,c,2\n": {"--columns 1,2,3": "bc", "--columns 1,2": "ab bc"},
    "#Id\tGene A\tGene B\tSymbol A\tSymbol B\n9\t1\t2\ta\tb\n8\t2\t3\tb\tc\n": {
        "--columns 2,3": "12 23",
        "--columns 4,5": "ab bc",
    },
    "source,target,weight\na,b,1\nsource,target,weight\nb,c,1\n": {"--header": None},
}
REMEDIES = [(text, option, graph) for text, fixes in TWO_READINGS.items() for option, graph in fixes.items()]


def keywords(option):
    name, _, value = option.removeprefix("--").partition(" ")
    if name.endswith("header"):
        return {"header": name == "header"}
    return {name: value.split(",") if name == "columns" else value}


@pytest.mark.parametrize(("text", "option", "expected"), REMEDIES)
def test_a_refusal_names_the_option_that_settles_it(text, option, expected, write):
    path = write("a.txt", text)
    with pytest.raises(InputError, match=re.escape(option)):
        read_graphs(path)
    (graph,) = read_graphs(path, **keywords(option))
    assert edge_set(graph) == edges(expected) if expected else graph.num_edges == 3


@pytest.mark.parametrize("columns", [("Peer", "who"), (3, 2), ("3", "2"), ["PEER", "Who"]])
def test_columns_go_by_name_or_by_position_from_1(columns, write):
    path = write("a.csv", "Meetings\nyear,who,Peer\n1,a,b\n2,b,c\n")
    assert edge_set(read_graphs(path, columns=columns)[0]) == edges("ab bc")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.csv", {"columns": (0, 1)}, "positions from 1 to 2"),
        ("a.csv", {"columns": ("a", "z")}, "no header names each of 'a', 'z'"),
        ("a.csv", {"columns": "ab"}, "two different names"),
        ("a.csv", {"columns": ("a", "b"), "header": False}, "only under a header"),
        ("a.csv", {"columns": (1, 2), "format": "adjacency"}, "leave them out"),
        ("a.csv", {"threshold": 1}, "there is none"),
        ("a.csv", {"threshold": np.nan}, "finite"),
        ("a.clq", {"header": True}, "only a table has a header"),
        ("a.clq", {"threshold": 1}, "there is none"),
    ],
)
def test_an_option_is_used_or_refused(name, options, message, write):
    with pytest.raises(InputError, match=message):
        read_graphs(write(name, "a,b\nb,c\n" if name == "a.csv" else "p edge 2 1\ne 1 2\n"), **options)


def test_the_notes_say_how_a_table_was_read(write):
    path = write("a.csv", "# by Ann\nLinks,,\nTo,From,Weight\na,b,1\n# checked\nb,c,0\nd,,\n")
    assert read_graphs(path)[0].notes == (
        "read 3 rows as edges between columns 'From' and 'To' with values in column 'Weight', under a header; "
        "skipped 3 rows",
        "took 1 pair of weight 0 as no edge",
    )


@pytest.mark.parametrize(
    "last", ["007,1", "+7,1", "-7,1", "x,1", "7.5,1", f"{10**12},1", f"{10**30},1", "\n9,"]
)
def test_a_row_far_down_is_read_as_carefully_as_the_first(last, write):
    rows = [(at % 50, at % 37 + 50) for at in range(3000)]
    (graph,) = read_graphs(write("a.csv", "".join(f"{a},{b}\n" for a, b in rows) + last + "\n"))
    expected = {frozenset(map(str, row)) for row in rows} | {
        frozenset(last.split(",")) for _ in last[-1:].strip(",")
    }
    assert {frozenset(map(str, edge)) for edge in edge_set(graph)} == expected


def test_a_second_reading_that_shows_far_down_is_refused(write):
    with pytest.raises(InputError, match=r"line 3001: .* neighbour-list"):
        read_graphs(write("a.txt", "1 2\n2 3\n3 4\n" * 1000 + "4 5 6 7\n"))


CORRELATIONS = np.array([[1, 0.9, 0.8, -0.4], [0.9, 1, 0.85, 0.1], [0.8, 0.85, 1, 0.2], [-0.4, 0.1, 0.2, 1]])
FRAME = pd.DataFrame(CORRELATIONS, index=list("abcd"), columns=list("abcd"))
LONG = pd.DataFrame(
    [(a, b, FRAME[a][b]) for a, b in combinations("abcd", 2)], columns=["source", "target", "weight"]
)
COMPLETE = nx.from_pandas_edgelist(LONG, edge_attr=True)
MEASURED = {
    "matrix.csv": FRAME.to_csv(),
    "rounded.csv": FRAME.replace(0.1, 0).to_csv(),
    "gaps.csv": FRAME.where(FRAME > 0.5).to_csv(na_rep="NA"),
    "infinite.csv": FRAME.where(FRAME > 0.5, -np.inf).to_csv(),
    "long.csv": LONG.to_csv(index=False),
    "stacked.csv": FRAME.stack().to_csv(),
    "a.edgelist": "\n".join(nx.generate_edgelist(COMPLETE)),
    "a.gml": "\n".join(nx.generate_gml(COMPLETE)),
    "a.graphml": "\n".join(nx.generate_graphml(COMPLETE)),
    "a.net": "\n".join(nx.generate_pajek(COMPLETE)),
}


@pytest.mark.parametrize("name", MEASURED)
def test_values_on_all_pairs_need_a_threshold(name, write):
    with pytest.raises(InputError, match="--threshold"):
        read_graphs(write(name, MEASURED[name]))
    (graph,) = read_graphs(write(name, MEASURED[name]), threshold=0.8)
    assert (graph.num_vertices, edge_set(graph)) == (4, edges("ab ac bc"))


@pytest.mark.parametrize("table", [FRAME, FRAME.iloc[::-1], LONG, CORRELATIONS])
def test_so_do_tables_in_memory(table):
    with pytest.raises(InputError, match="threshold=X"):
        as_graph(table)
    assert as_graph(table, threshold=0.8).edges().tolist() == [[0, 1], [0, 2], [1, 2]]


def test_a_dataframe_of_edges_keeps_its_labels():
    frame = pd.DataFrame({"year": [1, 2, 3, 4], "to": [2**60, 5, 7, 8], "from": ["1", "1", None, "x"]})
    graph = as_graph(frame.assign(weight=[1, 2, 1, 0]))
    assert set(graph.labels) == {"1", 2**60, 5, 7, 8, "x"}
    assert edge_set(graph) == {frozenset({"1", 2**60}), frozenset({"1", 5})}
    assert edge_set(as_graph(pd.DataFrame([[1, 2], [2, 3], [3, 4]]))) == edges("12 23 34")
    with pytest.raises(InputError, match="ends are not clear"):
        as_graph(pd.DataFrame({"p": [1], "q": [2], "r": [3]}))


def test_nested_graphml_is_read_whole(write):
    inner = '<graph><node id="b"/><node id="c"/><edge source="b" target="c"/></graph>'
    text = f'<graphml><graph><node id="a">{inner}</node><edge source="a" target="b"/></graph></graphml>'
    assert edge_set(read_graphs(write("a.graphml", text))[0]) == edges("ab bc")


@pytest.mark.parametrize(
    ("save", "kind"),
    [
        (lambda file: np.save(file, np.eye(2)), "NumPy .npy"),
        (lambda file: np.savez(file, np.eye(2)), "NumPy .npz"),
        (lambda file: scipy.io.savemat(file, {"a": np.eye(2)}), "MATLAB"),
        (lambda file: pickle.dump(nx.path_graph(2), file), "pickle"),
        (lambda file: file.write(bytes(range(256))), "binary"),
    ],
)
def test_a_binary_file_is_named(save, kind, write):
    save(file := io.BytesIO())
    with pytest.raises(InputError, match=kind):
        read_graphs(write("graph.dat", file.getvalue()))


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("a.paj", "*Network n\n*Vertices 4000000\n*Edges\n1 2\n" * 300, "vertices"),
        ("a.g6.gz", gzip.compress(b"?\n" * 600_000), "graphs"),
        ("a.s6", ":~~??G???\n" * 3, "vertices"),
    ],
    ids=["pajek", "graph6", "sparse6"],
)
def test_the_limits_cover_a_whole_file_before_it_is_built(name, content, what, write, monkeypatch):
    monkeypatch.setattr("qiskit_qgnn.graphs.Graph.from_edges", None)
    with pytest.raises(InputError, match=f"{what} are past the limit"):
        read_graphs(write(name, content))


def test_the_limits_cover_a_whole_folder(write, tmp_path, monkeypatch):
    monkeypatch.setattr("qiskit_qgnn.graphs.graph.MAX_VERTICES", 5)
    write("a.clq", "p edge 3 0\n")
    assert len(read_graphs(tmp_path)) == 1
    write("b.clq", "p edge 3 0\n")
    with pytest.raises(InputError, match=r"b\.clq, line 1: with the files before it, 6 vertices"):
        read_graphs(tmp_path)
