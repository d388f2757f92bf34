import bz2
import gzip
import io
import lzma
import random
import sys

import networkx as nx
import pytest

from qiskit_qgnn import InputError, read_graphs
from tests.reference.graphs import edge_set

PAW = {frozenset(pair) for pair in [(1, 2), (2, 3), (1, 3), (3, 4)]}
NAMED_PAW = {frozenset(pair) for pair in [("Åse", "Bo Li"), ("Bo Li", "Cy"), ("Åse", "Cy"), ("Cy", "Di")]}
DIMACS = "c a paw\np edge 4 4\ne 1 2\ne 2 3\ne 1 3\ne 3 4\n"
EDGES = "1 2\n2 3\n1 3\n3 4\n"
NAMES = "Åse,Bo Li\nBo Li,Cy\nÅse,Cy\nCy,Di\n"

MATRIX_MARKET = "%%MatrixMarket matrix coordinate pattern symmetric\n% a paw\n4 4 4\n" + EDGES
GML = "\n".join(nx.generate_gml(nx.Graph(sorted(map(sorted, PAW))))) + "\n"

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
    "pandas-unnamed.csv": ",0,1\n0,1,2\n1,2,3\n2,1,3\n3,3,4\n",
    "id.csv": "id,left,right\n1,1,2\n2,2,3\n3,1,3\n4,3,4\n",
    "r.txt": '"from" "to"\n"1" 1 2\n"2" 2 3\n"3" 1 3\n"4" 3 4\n',
    "tags.csv": "source,target,tags\n" + EDGES.replace(" ", ",").replace("\n", ",x;y\n"),
    "two-line-cell.csv": 'source,target,note\n1,2,"met in\nParis, France"\n2,3,x\n1,3,y\n3,4,z\n',
    "floats.csv": "source,target\n" + EDGES.replace(" ", ",").replace("\n", ".0\n"),
    "scientific.csv": "source,target\n" + "".join(f"{a:.0E},{b}\n" for a, b in PAW),
    "units.csv": "from,to,weight\n,,kg\n" + EDGES.replace(" ", ",").replace("\n", ",2\n"),
    "gaps.csv": "from,to\n" + EDGES.replace(" ", ",") + "1,\n4,\n,2\n",
    "gset.txt": "4 4\n1 2 1\n2 3 -1\n1 3 1\n3 4 -1\n",
    "gset-named.txt": "4 4 J\n1 2 1\n2 3 -1\n1 3 1\n3 4 -1\n",
    "pace.gr": "c a paw\np td 4 4\n" + EDGES,
    "paw.adjlist": "#script.py 4\n# GMT Fri Jan  1\n# \n1 2 3\n2 3\n3 4\n4\n",
    "colons.adjlist": "1: 2, 3\n2: 1, 3\n3: 1, 2, 4\n4: 3\n",
    "zeros.txt": EDGES.replace("\n", " 2\n") + "1 4 0\n",
    "zeros.edgelist": EDGES.replace("\n", " {}\n") + "1 4 {'weight': np.float64(0.0)}\n",
    "zeros.net": "*Vertices 4\n*Edges\n1 4 0 c Blue\n" + EDGES,
    "zeros.clq": DIMACS.replace("4 4", "4 5") + "e 1 4 0\n",
    "zeros.gml": GML.replace("edge", "edge [ source 0 target 3 weight 0.0 ] edge", 1),
    "r-subset.txt": '"from" "to"\n"2" 1 2\n"5" 2 3\n"8" 1 3\n"9" 3 4\n',
    "stacked.csv": ",,0\n" + EDGES.replace(" ", ",").replace("\n", ",0.9\n"),
    "two-indices.csv": ",Unnamed: 0,gene_x,gene_y\n0,3,1,2\n1,5,2,3\n2,8,1,3\n3,9,3,4\n",
    "title.txt": "Links seen in May\n" + EDGES,
    "details.csv": "Exported by,Ann\nDate,2024\n\nsource,target\n" + EDGES.replace(" ", ","),
    "wide-digit.csv": "from,to\n\uff11,2\n2,3\n1,3\n3,4\n",
    "fenced.txt": "```\n" + EDGES + "```\n",
    "matrix-numbered.csv": "1,2,3,4\n0,1,1,0\n1,0,1,0\n1,1,0,1\n0,0,1,0\n",
    "arrows.txt": EDGES.replace(" ", " -> "),
    "tuples.txt": "(1, 2)\n(2, 3)\n(1, 3)\n(3, 4)\n",
    "matrix.csv": ",1,2,3,4\n1,0,1,1,0\n2,1,0,1,0\n3,1,1,0,1\n4,0,0,1,0\n",
    "matrix-shuffled.csv": "Links;;;;\n;1;2;3;4\n4;;;0,5;\n1;;1;1;\n2;1;;1;\n3;1;1;;0,5\n",
    "matrix-r.txt": '"1" "2" "3" "4"\n"1" 0 1 1 0\n"2" 1 0 1 0\n"3" 1 1 0 1\n"4" 0 0 1 0\n',
    "plain.mtx": MATRIX_MARKET,
    "upper.mtx": MATRIX_MARKET.upper().replace(" ", "\t"),
    "bent.txt": MATRIX_MARKET.replace("%%", "%").replace("4 4 4", "% 4 4 4"),
    "general.mtx": "%%MatrixMarket matrix coordinate real general\n4 4 6\n1 2 .5\n2 1 .5\n2 3 1\n1 3 1\n3 4 1\n1 4 0\n",
    "array.mtx": "%%MatrixMarket matrix array integer symmetric\n4 4\n" + "\n".join("0110010010") + "\n",
    "plain.graph": "% a paw\n4 4\n2 3\n1 3\n1 2 4\n3\n",
    "weights.metis": "4 4 011 2\n7 7 2 9 3 9\n7 7 1 9 3 9\n7 7 1 9 2 9 4 9\n7 7 3 9\n",
    "plain.net": "*Network paw\n*Vertices 4\n*Edges\n" + EDGES,
    "lists.net": '*vertices 4\n1 "1" 0.1 0.2\n*Arcslist\n1 2 3\n*EDGES\n2 3 1.5\n3 4\n',
    "matrix.net": "*Vertices 4\n*Matrix\n0 1 1 0\n1 0 1 0\n1 1 0 1\n0 0 1 0\n",
    "plain.gml": GML,
    "upper-repeat.gml": GML.replace("edge", "edge [ source 0 target 1 ] edge", 1).upper(),
    "plain.graphml": "\n".join(nx.generate_graphml(nx.Graph(map(sorted, PAW)))) + "\n",
    "dates.csv": "node1,node2,start,end\n" + EDGES.replace(" ", ",").replace("\n", ",2001,2005\n"),
    "dates-first.csv": "start,end,source,target\n" + "".join(f"2001,2005,{a},{b}\n" for a, b in PAW),
    "contacts.txt": "t i j\n" + "".join(f"20 {a} {b}\n" for a, b in PAW),
    "authors.csv": "venue,author1,author2\n" + "".join(f"x,{a},{b}\n" for a, b in PAW),
    "weight-first.csv": "weight,left,right\n" + "".join(f"9,{a},{b}\n" for a, b in PAW),
    "project.paj": "*Network paw\n*Vertices 4\n*Edges\n"
    + EDGES
    + "*Partition sides\n*Vertices 4\n1\n1\n2\n2\n",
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
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=0),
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
        ",u,v\n" + "".join(f"{at},{line}\n" for at, line in enumerate(NAMES.splitlines())),
        "u,v\n" + NAMES,
        "Åse,Bo Li,Cy,Di,\n0,1,1,0,Åse\n1,0,1,0,Bo Li\n1,1,0,1,Cy\n0,0,1,0,Di\n",
        ",ÅSE,BO LI,CY,DI,\nÅse,0,1,1,0,\nBo Li,1,0,1,0,\nCy,1,1,0,1,\nDi,0,0,1,0,\n",
        NAMES.replace("Åse", "A\u030ase", 1).replace("Bo Li", "Bo\xa0Li", 1),
        ",Åse,Bo Li,Cy,Di\nA\u030ase,0,1,1,0\nBo Li,1,0,1,0\nCy,1,1,0,1\nDi,0,0,1,0\n",
        "who,Åse,Bo Li,Cy,Di\nÅse,0,1,1,0\nBo Li,1,0,1,0\nCy,1,1,0,1\nDi,0,0,1,0\n",
        "Åse,Bo Li,Cy,Di\nFALSE,TRUE,TRUE,FALSE\n1,0,1,0\n1,1,0,1\n0,0,1,0\n",
        '*Vertices 4\n1 Åse\n2 "Bo Li" 0.5\n3 "Cy"\n4 Di\n*Edges\n' + EDGES,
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
        ("source,target\n#ai,New York\n%a,#ai\n", ["#ai", "New York", "%a"]),
        ("a b\nb c\na c\ni j\nk l\n", list("abcijkl")),
        ("id1,id2,id3\n0,1,1\n1,0,0\n1,0,0\n", ["id1", "id2", "id3"]),
        ('"","V1","V2","V3"\n"1",0,1,1\n"2",1,0,0\n"3",1,0,0\n', ["V1", "V2", "V3"]),
        ("Ash #elm {}\n#elm Fir {}\n", ["Ash", "#elm", "Fir"]),
        ("a|b\nb|c\n", ["a", "b", "c"]),
        ("*Vertices 3 1\n*Matrix\n1 0\n", [1, 2, 3]),
        ("0 1 1\n1 0 0\n1 0 0\n", [0, 1, 2]),
        ("1 2 5\n2 3 5\n2 7 5\n", [1, 2, 3, 7]),
        ("node2 node5\nnode3 node4\n", ["node2", "node5", "node3", "node4"]),
        ("% bip unweighted\n1 1\n1 2\n", ["left 1", "right 1", "right 2"]),
        ("% sym unweighted\n% 1 3 3\n1 2\n", [1, 2, 3]),
        ("p edge 3 1\ne 1 2\n", [1, 2, 3]),
        ("source,target\nNA,ZA\nZA,BW\n", ["NA", "ZA", "BW"]),
    ],
)
def test_labels_and_isolated_vertices(text, labels, write):
    assert list(read_graphs(write("graph.txt", text))[0].labels) == labels


@pytest.mark.parametrize("header", ["", "actor,costar,films\n"])
@pytest.mark.parametrize("gap", ["NA", "nan", "", "n/a"])
@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_missing_weight_costs_no_edge(header, gap, separator, write):
    text = header + f"a,b,1\nb,c,2\na,c,1\nd,e,{gap}\nf,g,3\ng,h,1\n"
    (graph,) = read_graphs(write("a.csv", text.replace(",", separator)))
    assert edge_set(graph) == set(map(frozenset, ["ab", "bc", "ac", "de", "fg", "gh"]))
    assert ("columns 'actor' and 'costar'" in graph.notes[0]) == bool(header)


@pytest.mark.parametrize("text", ["0,2,0\n0,0,2\n2,0,0\n", "1,0.5,0.5\n0.5,1,0.5\n0.5,0.5,1\n"])
def test_a_small_weighted_matrix_is_not_taken_for_edges(text, write):
    assert read_graphs(write("a.csv", text))[0].edges().tolist() == [[0, 1], [0, 2], [1, 2]]


@pytest.mark.parametrize("data", [True, False])
@pytest.mark.parametrize("graph", [nx.davis_southern_women_graph(), nx.grid_2d_graph(2, 3)])
def test_labels_with_blanks_need_another_separator(graph, data, write):
    with pytest.raises(InputError, match=r"line 1: .*labels with blanks"):
        read_graphs(write("a.txt", "\n".join(nx.generate_edgelist(graph, data=data))))
    (found,) = read_graphs(write("a.txt", "\n".join(nx.generate_edgelist(graph, "\t", data=data))))
    assert edge_set(found) == {frozenset(map(str, edge)) for edge in graph.edges}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Person,Knows\nAnn,Bob\nCy,Di\n", "is a header .* or an edge"),
        ("source,target,weight\na,b,1\nb,c,1\nTotal,,2\n", "line 4: .* row of totals"),
        ("from,to\n1,2\n2,3\n3,NA\n", "line 4: '3,NA' has a gap"),
        ("from,to\n1,2\n2.0,3\n3,1\n", "in two ways"),
        ("Id,Label,timeset\n0,Ash,\n1,Elm,\n", "a vertex and its properties"),
        ("name,Ash,Elm,Fir,Oak\n", "a header with no rows"),
        ("0,0,1,2,2,3\n1,2,2,3,0,1\n", "edges that run along two rows"),
        ("# Ash\nElm 2\nFir 3\n# Elm\nFir 1\n# Fir\nOak 1\n", "not a format that can be read"),
        ("a,b\nb;c\nc,a\n", "line 2: 'b;c' does not fit"),
        ("source,target\n1,\n2,\n", "no row holds two vertices"),
        ("source,target\n1.23457E+11,5\n5,6\n", "rounded an id to 1.23457E"),
        (",a,b,c\na,0,1,1\nbee,1,0,1\nc,1,1,0\n", "row and column labels differ: the row 'bee'"),
    ],
)
def test_a_table_that_lost_its_meaning_is_refused(text, cause, write):
    with pytest.raises(InputError, match=cause):
        read_graphs(write("a.csv", text))


def test_a_pajek_project_holds_many_graphs(write):
    text = PAW_FILES["project.paj"] + "*Network pair\n*Vertices 2\n*Arcs\n1 2\n"
    assert list(map(edge_set, read_graphs(write("a.paj", text)))) == [PAW, {frozenset({1, 2})}]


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
    ("a.clq", "p edge 3 1\ne 1 x\n", "line 2: expected two vertex numbers"),
    ("a.clq", "p edge 4 6\ne 1 2\ne 1 3\ne 1 4\n", "line 4: the file is cut short.*halve it"),
    ("a.clq.b", b"11\np edge 4 4\n\x00\x80", "the file is cut short"),
    ("a.mtx", MATRIX_MARKET[:-4], "line 6: the file is cut short"),
    ("a.mtx", MATRIX_MARKET.replace("4 4 4", "4 5 4"), "line 3: the matrix is 4 by 5"),
    ("a.graph", "4 4\n2 3\n1 3\n", "line 3: the file is cut short"),
    ("a.graph", "3 2\n2 3\n3\n2\n", "line 4: the lines do not list each edge from both ends"),
    ("a.gml", GML[:-20], r"line \d+: the file is cut short"),
    ("a.graphml", PAW_FILES["plain.graphml"][:-30], r"line \d+: the file is cut short"),
    ("a.net", '*Vertices 4\n1 "a"\n', "line 2: the file is cut short"),
    ("a.net", "*Vertices 4000000000\n", "line 1: .* past the limit"),
    ("a.csv", "0,1,1,0,0\n1,0,1,0,0\n", "a matrix of 5 columns has 5 rows, not 2"),
    ("a.csv", "source,weight\na,1\nb,2\n", "line 1: .* is a header"),
    ("a.csv", PAW_FILES["matrix.csv"].replace("2,1,0", "2,n/a,0"), "line 3: 'n/a' is not a number"),
    ("a.csv", ",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\nTotal,2,1,1\n", "the row and column labels differ"),
    ("a.csv", "Name,Friend\na,b\nb,c\n", "line 1: .* is a header"),
    ("a.csv", 'a,b\nb,"c\nc,d\n', "line 2: a quotation mark"),
    ("a.txt", '{"edges": [[1, 2]]}', "not a format that can be read"),
    ("a.clq", "p cnf 3 1\n", "line 1: expected 'p edge"),
    ("a.txt", "", "the file holds no graph"),
    ("a.txt", "1 2\n2 3\n3\n", "line 3: '3' does not fit"),
    ("a.txt", "1 2 3 4\n2 3\n", "line 2: '2 3' does not fit"),
    ("a.txt", "# Nodes: 4 Edges: 9\n" + EDGES, "line 5: the file is cut short"),
    ("a.txt", "5 6\n" + EDGES + "4 5\n1 5\n", "line 1: '5 6' counts the vertices"),
    ("a.txt", "5 4\n0 1\n1 2\n2 3\n3 4\n", "line 1: '5 4' counts the vertices"),
    ("a.csv", "actor,costar,start,end\na,b,1,2\nb,c,3,4\n", "line 2: .*columns 1,2.*columns 3,4"),
    ("a.csv", "0,1,NA\n1,0,1\nNA,1,0\n", "line 1: 'NA' is not a number"),
    ("a.csv", "1,2,3,4\n2,1,3,4\n3,1,2,4\n4,1,2,3,5\n5,4\n", "line 4: .* does not fit"),
    ("a.csv", "wer,wen\n" + NAMES, "line 1: .* is a header"),
    ("a.csv", "a,b,1\nb,c,1\nc,d", "line 3: .* cut short"),
    ("a.csv", NAMES.encode("latin-1"), "line 1: not UTF-8"),
    ("a.txt", EDGES.encode("utf-16"), "line 1: not UTF-8"),
    ("a.net", "*Vertices 3\n*Edges\n1 2\n*Arc\n2 3\n", "line 4: the section '.Arc' is unknown"),
    ("a.net", "*Vertices 3\n*Edges\n1 2\n*Vector x\n*Arcs\n2 3\n", "line 5: .* belongs to no network"),
    ("a.graphml", "<graphml><graph><hyperedge/></graph></graphml>", "cannot read 'hyperedge'"),
    ("a.gml", "graph [ node [ id 0 ]\nnode [ id 0 ] ]", "two nodes have the id '0'"),
    ("a.gml", "graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "an edge ends at '1'"),
    ("a.gml", "graph [ node [ id 0 ] edge [ source 0 ] ]", "not valid GML: each edge needs one 'target'"),
    ("a.gml", "graph [ node [ id 0 ] link [ source 0 target 0 ] ]", "an edge sits in another block"),
    ("a.gml", "graph [\nnode [ id 0 ] ]\n]", "line 3: not valid GML"),
    ("a.gml", "graph [ node [ id 0 ] ] " * 2, "a GML file needs one 'graph"),
    ("a.gml", "graph [ " + "a [ " * 2000, "line 1: blocks may be nested 100 deep"),
    (
        "a.gml",
        "graph [ node [ id 0 graph [ node [ id 1 ] ] ] ]",
        "line 1: a vertex or an edge sits in another block",
    ),
    ("a.gr", "p hs 3 1\n1 2 3\n", "line 1: expected 'p edge"),
    ("a.txt", "4 9\n1 2 1\n2 3 1\n", "line 3: the file is cut short"),
    ("a.g6", "DQc\nDQ\n", "line 2: the line's length"),
    ("a.g6", ":~~~~~~~~\n", "line 1: .* vertices are past the limit"),
    ("a.txt.gz", gzip.compress(EDGES.encode())[:-6], "cannot decompress"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[case[2] for case in REFUSED])
def test_a_bad_file_is_refused_with_its_name_line_and_cause(name, content, message, write):
    with pytest.raises(InputError, match=f"{name}[,:] {message}"):
        read_graphs(write(name, content))


def test_binary_dimacs_metis_blank_lines_and_standard_input(write, monkeypatch):
    rows = bytes([0, 0b1000_0000, 0b1100_0000, 0b0010_0000, 0, 0, 0, 0, 0, 0, 0, 0b1000_0000])
    (binary,) = read_graphs(write("a.clq.b", b"18\nc paw\np edge 10 5\n" + rows))
    assert (binary.num_vertices, edge_set(binary)) == (10, PAW | {frozenset({9, 10})})
    (metis,) = read_graphs(write("a.graph", "5 2\n3\n\n1 4\n3\n"))
    assert (metis.num_vertices, metis.edges().tolist()) == (5, [[0, 2], [2, 3]])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(DIMACS.encode()))))
    assert edge_set(read_graphs("-")[0]) == PAW


def test_compressed_input_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr("qiskit_qgnn.graphs.files.source.MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="past the limit of 1 MiB"):
        read_graphs(write("large.txt.gz", gzip.compress(b"1 2\n" * 2**19)))


@pytest.mark.parametrize("name", [*PAW_FILES, "a.g6", "a.clq.b"])
def test_damaged_files_are_read_or_refused_cleanly(name, write):
    others = {"a.g6": "DQc\n:Fa@x^\n", "a.clq.b": "11\np edge 4 4\n\x00\x40\x60\x20"}
    original, rng = (PAW_FILES | others)[name].encode(), random.Random(name)
    scraps = [
        b"",
        b"\n",
        b" ",
        b",",
        b";",
        b"\t",
        b'"',
        b"#",
        b"%",
        b"*",
        b"-1",
        b"0",
        b"9" * 30,
        b"1e999",
        b"nan",
        b"\xff",
        b"\0",
        b"[",
        "²".encode(),
    ]
    for _ in range(150):
        data = bytearray(original[: rng.choice([None, None, rng.randrange(len(original))])])
        for _ in range(rng.randrange(4)):
            start = rng.randint(0, len(data))
            data[start : start + rng.randrange(4)] = rng.choice(scraps)
        try:
            graphs, refusal = read_graphs(write(name, bytes(data))), name
        except InputError as error:
            graphs, refusal = [], str(error)
        assert name in refusal, data
        assert "\n" not in refusal, data
        assert all(len(set(graph.labels)) == graph.num_vertices for graph in graphs), data
