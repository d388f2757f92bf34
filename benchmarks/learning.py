"""GraphQNN on public data: classify MUTAG's small molecules, and tell BREC's pairs of graphs apart."""

import argparse
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
from common import print_header, print_row, rate
from qiskit_machine_learning.algorithms import NeuralNetworkClassifier
from qiskit_machine_learning.optimizers import L_BFGS_B
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from qiskit_qgnn import read_graphs, simulator
from qiskit_qgnn.circuits import SymKA
from qiskit_qgnn.graphs import read_tudataset
from qiskit_qgnn.qnn import Cloneable, GraphQNN, encode


def colour_counts(graph: nx.Graph, labels: list[int]) -> Counter[str]:
    """The features of the Weisfeiler-Leman subtree kernel, with three rounds."""
    nx.set_node_attributes(graph, dict(zip(graph, map(str, labels), strict=True)), "kind")
    colours = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="kind", include_initial_labels=True)
    return Counter(colour for each in colours.values() for colour in each)


def mutag(folder: Path) -> None:
    """Five folds. Nothing was tuned on these graphs: the depth and the steps are those of the first try."""
    data = read_tudataset(folder / "MUTAG").up_to(20)
    inputs = np.array([encode(graph, 20, own) for graph, own in zip(data.graphs, data.features, strict=True)])
    counts = [
        colour_counts(graph.to_networkx(), own)
        for graph, own in zip(data.graphs, data.vertex_labels, strict=True)
    ]

    def classifier(couplings: str) -> Cloneable:
        ansatz = SymKA(layers=2, non_edges=False, num_features=data.features[0].shape[1], couplings=couplings)
        network = GraphQNN(20, num_features=ansatz.num_features, readout="classes", ansatz=ansatz)
        options = {"loss": "cross_entropy", "one_hot": True, "initial_point": network.initial_weights(1)}
        return Cloneable(NeuralNetworkClassifier(network, optimizer=L_BFGS_B(maxiter=15), **options))

    contenders = {
        "Majority class": (DummyClassifier(), inputs),
        "Weisfeiler-Leman kernel": (SVC(kernel="linear"), DictVectorizer(sparse=False).fit_transform(counts)),
        "GraphQNN without two-qubit gates": (classifier("none"), inputs),
        "GraphQNN": (classifier("all"), inputs),
    }
    print_header(f"{len(inputs)} graphs; {data.left_out} have over 20 vertices", "Accuracy")
    for name, (estimator, rows) in contenders.items():
        folds = StratifiedKFold(5, shuffle=True, random_state=1)
        found = cross_val_predict(estimator, rows, (data.labels > 0).astype(int), cv=folds)
        print_row(name, rate(int((np.ravel(found) == (data.labels > 0)).sum()), len(rows)))


def brec(folder: Path) -> None:
    """Sorted marginals of five layers at random angles."""
    graphs, rng = (
        [each.to_networkx() for each in read_graphs(folder / "brec-pairs.g6")],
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
        f"\nTold apart by more than 1e-9: {(gaps > 1e-9).sum()} of {len(gaps)} pairs, "
        f"{(copies > 1e-9).sum()} of {len(copies)} relabelled copies."
    )
    # A marginal's variance is at most 1/4, so a gap of five standard errors between two needs 12.5 / gap^2 shots each.
    for name, gap in (("median", np.median(gaps)), ("smallest", gaps.min())):
        print(f"The {name} gap is {gap:.1e}, which needs {12.5 / gap**2:.0e} shots a graph.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds MUTAG and brec-pairs.g6")
    folder = parser.parse_args().folder
    brec(folder)
    mutag(folder)
