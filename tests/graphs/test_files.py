import gzip

import networkx as nx
import pytest

from qiskit_qgnn import InputError, read_graphs
from tests.reference.graphs import edge_set

PAW = {frozenset(pair) for pair in [(1, 2), (2, 3), (1, 3), (3, 4)]}
NAMED_PAW = {frozenset(pair) for pair in [("Åse", "Bo Li"), ("Bo Li", "Cy"), ("Åse", "Cy"), ("Cy", "Di")]}
DIMACS = "c a paw\np edge 4 4\ne 1 2\ne 2 3\ne 1 3\ne 3 4\n"
EDGES = "1 2\n2 3\n1 3\n3 4\n"
NAMES = "Åse,Bo Li\nBo Li,Cy\nÅse,Cy\nCy,Di\n"

PAW_FILES = {
    "plain.clq": DIMACS,
    "upper.txt": DIMACS.upper(),
    "tabs.col": DIMACS.replace(" ", "\t").replace("edge", "col"),
    "title.clq": "Paw graph\n\n" + DIMACS,
    "weights.clq": DIMACS + "n 1 5\n",
    "both-directions.clq": DIMACS.replace("4 4", "4 8") + "e 2 1\ne 3 2\ne 3 1\ne 4 3\n",
    "plain.txt": EDGES,
    "snap.txt": "# Nodes: 4 Edges: 4\n# FromNodeId\tToNodeId\n" + EDGES.replace(" ", "\t"),
    "out.konect": "% sym positive\n% 4 4 4\n" + EDGES.replace("\n", "  1.5\n"),
    "networkx.edgelist": EDGES.replace("\n", " {'weight': 2, 'kind': 'a b'}\n"),
    "mixed-blanks.txt": "1\t2\n  2 3\n1   3 # a remark\n3\t4\n",
    "repeats.txt": EDGES + "2 1\n4 4\n",
    "savetxt.txt": "".join(f"{a:.18e} {b:.18e}\n" for a, b in map(sorted, PAW)),
    "bare.csv": EDGES.replace(" ", ","),
    "pipes.txt": EDGES.replace(" ", " | "),
    "header.txt": "a b\n" + EDGES,
    "title.csv": "Export of 3 May,\n,\nleft,right\n" + EDGES.replace(" ", ","),
    "excel.csv": "sep=;\nFrom;To;Weight\n" + EDGES.replace(" ", ";").replace("\n", ";0,5\n"),
    "pandas.csv": ",u,v\n0,1,2\n1,2,3\n2,1,3\n3,3,4\n",
    "columns.csv": "Id,Weight,TARGET,Source\n7,9,1,2\n8,9,2,3\n9,9,1,3\n10,9,3,4\n",
    "quoted.csv": '"source","target"\n"1","2"\n"2","3"\n"1","3"\n"3","4"\n',
}
RESAVINGS = {
    "as it is": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "no last line end": lambda text: text.rstrip("\n"),
    "compressed": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("resaving", RESAVINGS)
@pytest.mark.parametrize("name", PAW_FILES)
def test_every_way_to_save_a_graph_reads_alike(name, resaving, write):
    (graph,) = read_graphs(write(name, RESAVINGS[resaving](PAW_FILES[name])))
    assert (sorted(graph.labels), edge_set(graph)) == ([1, 2, 3, 4], PAW)


@pytest.mark.parametrize(
    "text",
    [
        NAMES,
        "Source,Target\n" + NAMES,
        NAMES.replace(",", "\t"),
        "Friends\n\nperson 1;person 2\n" + NAMES.replace(",", ";"),
        "wer,wen,wie oft\n" + NAMES.replace("\n", ",3\n"),
        NAMES.replace("Bo Li", '"Bo Li"').replace(",", " "),
    ],
)
def test_names_are_kept(text, write):
    (graph,) = read_graphs(write("names.csv", text))
    assert (list(graph.labels), edge_set(graph)) == (["Åse", "Bo Li", "Cy", "Di"], NAMED_PAW)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("007 7\n7 8\n", ["007", "7", "8"]),
        ("10 9000000000\n-4 10\n", [10, 9000000000, -4]),
        ("source,target\na,b\nc,\n", ["a", "b", "c"]),
        ("#tea,#milk\n#milk,#cake\n", ["#tea", "#milk", "#cake"]),
        ("node1 node2\nnode2 node3\n", ["node1", "node2", "node3"]),
        ("% bip unweighted\n1 1\n1 2\n", ["left 1", "right 1", "right 2"]),
        ("% sym unweighted\n% 1 3 3\n1 2\n", [1, 2, 3]),
        ("p edge 3 1\ne 1 2\n", [1, 2, 3]),
    ],
)
def test_labels_and_isolated_vertices(text, labels, write):
    assert list(read_graphs(write("graph.txt", text))[0].labels) == labels


def test_graph6_holds_many_graphs(write):
    graphs = [nx.petersen_graph(), nx.empty_graph(1), nx.gnp_random_graph(70, 0.3, seed=1)]
    content = b"".join(map(nx.to_graph6_bytes, graphs)) + nx.to_sparse6_bytes(graphs[0], header=False)
    for found, expected in zip(read_graphs(write("many", content)), [*graphs, graphs[0]], strict=True):
        assert (found.num_vertices, edge_set(found)) == (len(expected), set(map(frozenset, expected.edges)))


REFUSED = [
    ("a.clq", "p edge 3 2\ne 1 2\ne 2 7\n", "line 3: vertex 7 is outside"),
    ("a.clq", "p edge 9 20\ne 1 2\n", "line 2: the file is cut short"),
    ("a.clq", "p edge 4000000000 1\ne 1 2\n", "line 1: 4,000,000,000 vertices are past the limit"),
    ("a.clq", "e 1 2\n", "line 1: an edge comes before"),
    ("a.clq", "p edge 3 1\ne 1 x\n", "line 2: expected 'e U V'"),
    ("a.clq", "p cnf 3 1\n", "line 1: expected 'p edge"),
    ("a.txt", "", "the file holds no graph"),
    ("a.txt", "1 2\n2 3\n3\n", "line 3: expected two vertices"),
    ("a.txt", "1 2 3 4\n2 3\n", "line 2: 2 columns after lines with 4"),
    ("a.txt", "# Nodes: 4 Edges: 9\n" + EDGES, "line 5: the file is cut short"),
    ("a.txt", "5 6\n" + EDGES + "4 5\n1 5\n", "line 1: '5 6' looks like counts"),
    ("a.csv", "wer,wen\n" + NAMES, "line 1: cannot tell whether"),
    ("a.csv", "a,b,1\nb,c,1\nc,d", "line 3: the file is cut short"),
    ("a.csv", NAMES.encode("latin-1"), "line 1: not UTF-8"),
    ("a.txt", EDGES.encode("utf-16"), "line 1: not UTF-8"),
    ("a.g6", "DQc\nDQ\n", "line 2: the line's length"),
    ("a.g6", ":~~~~~~~~\n", "line 1: .* vertices are past the limit"),
    ("a.txt.gz", gzip.compress(EDGES.encode())[:-6], "cannot decompress"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[case[2] for case in REFUSED])
def test_a_bad_file_is_refused_with_its_name_line_and_cause(name, content, message, write):
    with pytest.raises(InputError, match=f"{name}[,:] {message}"):
        read_graphs(write(name, content))
