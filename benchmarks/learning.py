"""Supervised learning: public molecules, tasks that need edges or loops, and BREC's pairs of graphs."""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from common import TEST_SEED, print_header, print_row, rate
from gin import Gin
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from qiskit_qgnn import read_graphs, simulator
from qiskit_qgnn.graphs import read_tudataset
from qiskit_qgnn.qnn import GraphClassifier, GraphRegressor


def colour_counts(graphs: list[nx.Graph], rounds: int = 3) -> list[Counter[str]]:
    """The features of the Weisfeiler-Leman subtree kernel, with the labels of vertices and of edges."""
    found = []
    for graph in graphs:
        named = nx.Graph()
        named.add_nodes_from((vertex, {"kind": str(own)}) for vertex, own in graph.nodes(data="features"))
        named.add_edges_from((*ends, {"kind": str(own)}) for *ends, own in graph.edges(data="features"))
        colours = nx.weisfeiler_lehman_subgraph_hashes(
            named, "kind", "kind", rounds, include_initial_labels=True
        )
        found.append(Counter(colour for each in colours.values() for colour in each))
    return found


def kernel() -> Any:
    return make_pipeline(
        FunctionTransformer(colour_counts), DictVectorizer(sparse=False), SVC(kernel="linear")
    )


def count_parameters(model: Any) -> int:
    if isinstance(model, Gin):
        return sum(each.numel() for each in model.network_.parameters())
    return model.angles_.size + model.readout_.coef_.shape[1] + 1  # two classes need one direction


def molecules(given: argparse.Namespace) -> None:
    """Ten folds. Each method's settings are chosen by three folds within each training set."""
    of_circuits = [{"circuits": [count], "steps": [240 // count], "alpha": [1e-2, 1e-3]} for count in (4, 12)]
    contenders = {
        "Circuit": (GraphClassifier(seed=1), of_circuits),
        "Control": (GraphClassifier(is_coupled=False, seed=1), of_circuits),
        "Weisfeiler-Leman": (
            kernel(),
            {"functiontransformer__kw_args": [{"rounds": 1}, {"rounds": 3}], "svc__C": [0.01, 0.1, 1]},
        ),
        "GIN": (Gin(), {"width": [16, 64]}),
        "Majority": (DummyClassifier(), {}),
    }
    print_header("Data", "Method", "Accuracy", "Parameters, median")
    for name in ("MUTAG", "PTC_MR"):
        data = read_tudataset(given.folder / name)
        graphs = [each.to_networkx() for each in data.graphs]
        folds = list(StratifiedKFold(10, shuffle=True, random_state=1).split(graphs, data.labels))
        for method in given.methods or contenders:
            model, grid = contenders[method]
            search = GridSearchCV(
                model, grid, cv=StratifiedKFold(3, shuffle=True, random_state=2), error_score="raise"
            )
            found = cross_validate(
                search, graphs, data.labels, cv=folds, return_estimator=True, error_score="raise"
            )
            right = round(found["test_score"] @ [len(held_out) for _, held_out in folds])
            size = ""
            if isinstance(model, GraphClassifier | Gin):
                size = f"{np.median([count_parameters(each.best_estimator_) for each in found['estimator']]):,.0f}"
            print_row(f"{name}, {len(graphs)} graphs", method, rate(right, len(graphs)), size)


def touching_bonds(size: int, rng: np.random.Generator) -> tuple[nx.Graph, int]:
    """Four edges of a 3-regular graph are marked. The label says whether two of them meet."""
    graph = nx.random_regular_graph(3, size, seed=int(rng.integers(2**31)))
    edges = list(graph.edges)
    label = int(rng.integers(2))
    marked: list[tuple[int, int]] = []
    while len(set(np.ravel(marked))) != 8 - label:
        marked = [edges[at] for at in rng.choice(len(edges), 4, replace=False)]
    nx.set_edge_attributes(graph, {edge: float(edge in marked) for edge in edges}, "features")
    return graph, label


def triangles(size: int, rng: np.random.Generator) -> tuple[nx.Graph, int]:
    """All vertices of a regular graph look alike to message passing."""
    graph = nx.random_regular_graph(3, size, seed=int(rng.integers(2**31)))
    return graph, sum(nx.triangles(graph).values()) // 3


def tasks(_: argparse.Namespace) -> None:
    """Train on 200 graphs of 10 to 20 vertices, and test on 500 of 40 to 100."""
    print_header("Task", "Circuit", "Control", "Weisfeiler-Leman", "GIN")
    settings = {"pooling": "sum", "alpha": 1e-6, "steps": 150, "seed": 1}
    rng = np.random.default_rng(TEST_SEED)
    for task, kind in ((touching_bonds, GraphClassifier), (triangles, GraphRegressor)):
        small, labels = zip(*(task(2 * int(rng.integers(5, 11)), rng) for _ in range(200)), strict=True)
        large, truths = zip(*(task(2 * int(rng.integers(20, 51)), rng) for _ in range(500)), strict=True)
        models = kind(**settings), kind(is_coupled=False, **settings), kernel(), Gin()
        guesses = (np.rint(model.fit(small, labels).predict(large)) for model in models)
        print_row(task.__name__, *(rate(int((own == truths).sum()), len(large)) for own in guesses))


def brec(given: argparse.Namespace) -> None:
    """Sorted marginals of five layers at random angles."""
    graphs, rng = (
        [each.to_networkx() for each in read_graphs(given.folder / "brec-pairs.g6")],
        np.random.default_rng(1),
    )
    angles = rng.uniform(-np.pi, np.pi, 38)

    def marginals(graph: nx.Graph, order: np.ndarray) -> np.ndarray:
        return np.sort(simulator.marginals(nx.to_numpy_array(graph)[np.ix_(order, order)], angles))

    own = [marginals(graph, np.arange(len(graph))) for graph in graphs]
    gaps = np.array([abs(first - second).max() for first, second in zip(own[::2], own[1::2], strict=True)])
    copies = np.array(
        [
            abs(marginals(graph, rng.permutation(len(graph))) - each).max()
            for graph, each in zip(graphs, own, strict=True)
        ]
    )
    print(
        f"Told apart by more than 1e-9: {(gaps > 1e-9).sum()} of {len(gaps)} pairs, "
        f"{(copies > 1e-9).sum()} of {len(copies)} relabelled copies."
    )
    # A marginal's variance is at most 1/4, so a gap of five standard errors between two needs 12.5 / gap^2 shots each.
    for name, gap in (("median", np.median(gaps)), ("smallest", gaps.min())):
        print(f"The {name} gap is {gap:.1e}, which needs {12.5 / gap**2:.0e} shots a graph.")


if __name__ == "__main__":
    tables = {each.__name__: each for each in (molecules, tasks, brec)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("folder", type=Path, nargs="?", help="holds MUTAG, PTC_MR and brec-pairs.g6")
    parser.add_argument("--methods", nargs="+")
    given = parser.parse_args()
    tables[given.table](given)
