"""Every form of a problem gives the value that brute force gives, and bad ones are refused."""

import json
from itertools import product

import dimod
import dimod.serialization.coo
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import rustworkx as rx
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit.circuit import Parameter
from qiskit.quantum_info import SparsePauliOp
from qiskit_addon_opt_mapper import OptimizationProblem
from scipy import io, sparse

from qiskit_qgnn import InputError, estimate, read_graphs, solve, solve_many, solve_qubo
from qiskit_qgnn.cli import main

QUICK = {"seed": 1, "guide": "beliefs"}


def states(n):
    return np.array(list(product((0, 1), repeat=n)))


def operator_of(matrix, offset):
    n = len(matrix)
    bits = [SparsePauliOp.from_sparse_list([("", [], 0.5), ("Z", [at], -0.5)], n) for at in range(n)]
    terms = [matrix[i, j] * bits[i] @ bits[j] for i, j in product(range(n), repeat=2)]
    return (SparsePauliOp.sum(terms) + offset * SparsePauliOp("I" * n)).simplify()


def files_of(matrix, offset, folder):
    """Each file's path, with the sign and the offset of its value."""
    n = len(matrix)
    symmetric = (matrix + matrix.T) / 2
    upper = [f"{i + 1} {j + 1} {symmetric[i, j]}" for i in range(n) for j in range(i, n)]
    triangle = f"{n} {len(upper)}\n" + "\n".join(upper) + "\n"
    linear = " ".join(f"{-matrix[i, i]:+} x#{i}" for i in range(n))
    products = " ".join(f"{-4 * symmetric[i, j]:+} x#{i} * x#{j}" for i in range(n) for j in range(i))
    names = " ".join(f"x#{i}" for i in range(n))
    texts = {
        "a.sparse": (triangle, 1, 0),
        "a.qs": (f"# ObjectiveOffset {offset}\n# Vars Non-zeros\n{triangle}", 1, offset),
        "a.lp": (
            f"\\ a title\nMaximize\n obj: {linear} + [ {products} ]/2 {-offset:+}\nBinary\n {names}\nEnd\n",
            -1,
            offset,
        ),
        "a.csv": (pd.DataFrame(matrix).to_csv(index=False, header=False), 1, 0),
        "terms.csv": (
            "i;j;value\r\n" + "".join(f"{i};{j};{matrix[i, j]}\r\n" for i, j in np.ndindex(n, n)),
            1,
            0,
        ),
    }
    for name, (text, *rest) in texts.items():
        (folder / name).write_text(text)
        yield folder / name, *rest
    io.mmwrite(folder / "a.mtx", sparse.coo_array(symmetric), symmetry="symmetric")
    yield folder / "a.mtx", 1, 0


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.integers(4, 8), st.booleans())
def test_every_form_of_a_qubo_gives_the_value_of_brute_force(tmp_path_factory, seed, n, is_whole):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-9, 10, (n, n)).astype(float) if is_whole else rng.normal(size=(n, n))
    offset = float(rng.integers(-5, 6))
    lowest = min(x @ matrix @ x for x in states(n))
    terms = {(i, j): matrix[i, j] for i, j in np.ndindex(n, n)}
    problem, negated = OptimizationProblem(), OptimizationProblem()
    for each in (problem, negated):
        each.binary_var_list(n)
    problem.minimize(offset, quadratic=matrix)
    negated.maximize(-offset, quadratic=-matrix)
    binary = dimod.BQM.from_qubo(terms, offset)
    forms = [
        (matrix, 1, 0),
        (matrix.tolist(), 1, 0),
        (np.triu(matrix) + np.tril(matrix, -1).T, 1, 0),
        (sparse.dok_array(matrix), 1, 0),
        (pd.DataFrame(matrix, index=list("abcdefgh"[:n]), columns=list("abcdefgh"[:n])), 1, 0),
        (terms, 1, 0),
        (operator_of(matrix, offset), 1, offset),
        (problem, 1, offset),
        (negated, -1, offset),
        (binary, 1, offset),
        (binary.change_vartype("SPIN", inplace=False), 1, offset),
        (dimod.CQM.from_bqm(binary), 1, offset),
        *files_of(matrix, offset, tmp_path_factory.mktemp("forms")),
    ]
    for form, sign, own_offset in forms:
        result = solve_qubo(form, **QUICK)
        assert result.best.optimal, form
        assert result.best.value == pytest.approx(sign * (lowest + own_offset), abs=1e-9), form
        assert (result.lower_bound if sign > 0 else result.upper_bound) == result.best.value
        order = sorted(range(n), key=lambda at: str(result.variables[at]))
        for answer in (result, result.best, result.baseline, *result.runs):
            x = np.array(answer.x)[order] > 0
            assert answer.value == pytest.approx(sign * (x @ matrix @ x + own_offset), abs=1e-9), form
            assert answer.vertices == tuple(
                name for name, own in zip(result.variables, answer.x, strict=True) if own > 0
            )


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_every_form_of_a_graph_gives_the_cut_of_brute_force(tmp_path_factory, seed):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("cuts")
    graph = nx.gnp_random_graph(8, 0.5, seed=seed)
    nx.add_cycle(graph, graph)
    nx.set_edge_attributes(graph, {edge: int(rng.choice([-3, -1, 2, 5])) for edge in graph.edges}, "weight")
    heaviest = max(nx.cut_size(graph, np.flatnonzero(x), weight="weight") for x in states(8))
    rows = [f"{u + 1} {v + 1} {weight}" for u, v, weight in graph.edges(data="weight")]
    (folder / "g.txt").write_text(f"8 {len(rows)}\n" + "\n".join(rows))
    (folder / "g.col").write_text(f"p edge 8 {len(rows)}\n" + "".join(f"e {row}\n" for row in rows))
    nx.to_pandas_edgelist(graph).to_csv(folder / "g.csv", index=False)
    nx.to_pandas_adjacency(graph).to_csv(folder / "matrix.csv")
    nx.write_gml(graph, folder / "g.gml")
    nx.write_graphml(graph, folder / "g.graphml")
    matrix = nx.to_numpy_array(graph)
    forms = [
        graph,
        graph.to_directed(),
        matrix,
        np.triu(matrix),
        sparse.csr_array(matrix),
        rx.networkx_converter(graph),
    ]
    forms += [nx.to_pandas_edgelist(graph), *read_graphs(folder, problem="max-cut")]
    results = solve_many(forms, problem="max-cut", **QUICK)
    assert [(each.best.value, each.best.optimal) for each in results] == [(heaviest, True)] * 13
    assert nx.cut_size(graph, results[0].vertices, weight="weight") == results[0].value


def test_the_weight_of_a_cut_is_the_edges_attribute():
    graph = nx.MultiGraph(
        [(0, 1, {"cost": 2}), (0, 1, {"cost": 3}), (1, 2, {"cost": -1}), (2, 2, {"cost": 9})]
    )
    assert solve(graph, problem="max-cut", weight="cost", **QUICK).value == 5
    assert solve(graph, problem="max-cut", weight=None, **QUICK).value == 3
    for weight, message in (("price", "no edge has a weight named"), ([1, 2, 3], "the edges' own")):
        with pytest.raises(InputError, match=message):
            solve(graph, problem="max-cut", weight=weight)


def test_a_graph_that_was_read_without_its_edge_weights_is_not_cut(write):
    (graph,) = read_graphs(write("g.txt", "a b 2\nb c 3\nc d 1\nd e 1\n"))
    with pytest.raises(InputError, match='read_graphs problem="max-cut"'):
        solve(graph, problem="max-cut")


def with_variable(kind, *bounds, **objective):
    problem = OptimizationProblem()
    problem.binary_var_list(3)
    getattr(problem, kind)(*bounds)
    problem.minimize(**(objective or {"linear": [1, 1, 1, 1]}))
    return problem


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (with_variable("continuous_var", 0, 1), "is continuous"),
        (with_variable("integer_var"), "has no bounds"),
        (with_variable("binary_var", higher_order={3: {(0, 1, 2): 1}}), "degree 3 or more"),
        (SparsePauliOp(["ZZ", "XI"]), "X or Y"),
        (SparsePauliOp(["ZZZ"]), "a term of 3 Z"),
        (SparsePauliOp(["ZZ"], [1j]), "complex"),
        (SparsePauliOp(["ZZ"], np.array([Parameter("a")])), "parameters"),
        ((SparsePauliOp(["ZZ"]), 0.5), "got a pair"),
        ([[1, np.nan], [0, 1]], "NaN"),
        ({(0, 1): np.inf}, "infinite"),
        ({(0, 1): 1e200}, "past the limit"),
        ({(0, 1, 2): 1}, "none of three"),
        ({(0, 1): "1"}, "give a real number"),
        (np.ones((2, 3)), "must be square"),
        (sparse.coo_array((6_000_000, 6_000_000)), "past the limit"),
        (nx.path_graph(3), "a graph is no QUBO"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_no_qubo_is_refused(problem, message):
    with pytest.raises(InputError, match=message):
        solve_qubo(problem)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.lp", "Minimize\n x + y\nSubject To\n x + y >= 1\nEnd\n", "'x' is continuous"),
        ("a.lp", "Minimize\n x + y\nBinary\n x y\n", "cut short"),
        ("a.lp", "Minimize\n x +* y\nEnd\n", "dimod cannot read"),
        ("a.lp", "A title\nMinimize\n x\nBinary\n x\nEnd\n", "starts with Minimize"),
        ("a.qs", "# ObjectiveOffset none\n2 1\n1 2 1\n", "as the offset"),
        ("a.qs", "2 2\n1 2 1\n1 1 nan\n", "NaN"),
        ("a.txt", "1 2 3\n0 4 5\n0 0 6\n", "starts a matrix"),
        ("a.txt", "a b\nb c\nc d\n", "this has none"),
        ("a.clq", "p edge 2 1\ne 1 2\n", "this is dimacs"),
        ("a.csv", "-1,2,0\n0,-2,1\n0,0,3\n0,0,0\n", "3 columns has 3 rows, not 4"),
        ("a.csv", "1,2,0,4\n0,2,1,4\n0,0,3,4\n", "4 columns has 4 rows, not 3"),
        ("a.csv", "NaN,2,0,4\n0,2,1,4\n0,0,3,4\n0,0,3,4\n", "line 1: 'NaN' is not a number"),
        ("a.csv", "source,target,weight,more\na,b,1,2\nb,c,1,3\n", "more numbers than a term"),
        ("a.csv", "source,target,weight\na,b,1\nb,c,(2)\nc,d,1\n", "line 3.*no number"),
        ("a.csv", "\n", "empty"),
        ("a.lp", "Maximize\n 3 x + 2 y\nBinary\n x y\nSOS\n s1: S1:: x:1 y:2\nEnd\n", "section SOS"),
        ("a.lp", "Maximize\n x + y\nLazy Constraints\n x + y <= 1\nBinary\n x y\nEnd\n", "section Lazy"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(name, text, message, write):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        solve_qubo(write(name, text))


@pytest.mark.parametrize(
    ("problem", "value"),
    [({}, 0), (np.zeros((0, 0)), 0), ([[2]], 0), ([[-2.5]], -2.5), ({(): 3, ("a",): -1}, 2)],
)
def test_the_smallest_problems(problem, value):
    result = solve_qubo(problem, seed=1)
    assert (result.value, result.optimal) == (value, True)


def test_the_command_solves_models_and_cuts(write, capsys, tmp_path):
    model = write(
        "m.lp",
        "Maximize\n 3 a + 2 b + 4 n\nst\n 2 a + b + 3 n <= 7\nBounds\n n <= 3\nBinary\n a b\nGeneral\n n\nEnd\n",
    )
    pairs = write("p.qs", "# ObjectiveOffset 10\n3 4\n1 1 -1\n2 2 -3\n3 3 -1\n1 2 2\n")
    assert main(["solve", str(model), str(pairs), "--json"]) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["problem"], first["best"]["value"], first["best"]["feasible"]) == ("qubo", 10, True)
    assert dict(zip(first["variables"], first["best"]["x"], strict=True)) == {"a": 0, "b": 1, "n": 2}
    assert (second["value"], second["vertices"], second["lower_bound"]) == (6, [2, 3], 6)
    graph = write("g.txt", "3 3\n1 2 1\n2 3 2.5\n1 3 -1\n")
    assert main(["solve", str(graph), "--problem", "max-cut", "--plot", str(tmp_path / "cut.png")]) == 0
    assert "value 3.5, proved optimal" in capsys.readouterr().out
    assert (tmp_path / "cut.png").stat().st_size
    assert main(["solve", str(model), str(graph)]) == 2
    assert main(["solve", str(model), "--problem", "clique"]) == 2


@pytest.mark.parametrize("size", [3, 4, 6])
@pytest.mark.parametrize("labels", [None, "abcdef", range(1, 7)])
@pytest.mark.parametrize("index", [True, False])
def test_a_matrix_as_pandas_saves_it(size, labels, index, write):
    matrix = np.random.default_rng(size).normal(size=(size, size)).round(2)
    names = labels and list(labels)[:size]
    title = "Details,Values,,\n" if labels == "abcdef" and index else ""
    path = write("a.csv", title + pd.DataFrame(matrix, names, names).to_csv(index=index))
    assert solve_qubo(path, seed=1).best.value == pytest.approx(solve_qubo(matrix, seed=1).best.value)


@pytest.mark.parametrize("kind", ["SPIN", "BINARY"])
def test_dimods_list_of_terms_keeps_its_kind_of_variable(kind, write):
    model = dimod.BQM({0: 1, 1: 1, 2: 1}, {(0, 1): -3}, 0, kind)
    path = write("a.coo", dimod.serialization.coo.dumps(model, vartype_header=True) + "\n")
    assert solve_qubo(path, seed=1).value == dimod.ExactSolver().sample(model).first.energy


def test_a_nested_list_is_one_problem_to_estimate():
    rows = [[1, -3, 1], [0, 1, 2], [0, 0, -1]]
    options = {"problem": "qubo", "backend": "fake_boston", "seed": 1}
    assert estimate(rows, **options) == estimate(np.array(rows), **options)
