import pickle
import subprocess
import sys
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from qiskit_qgnn import InputError, Interrupted
from qiskit_qgnn.graphs import read_tudataset
from qiskit_qgnn.learning.pooling import Discriminant, Pool, ridge_loss
from qiskit_qgnn.qnn import GraphClassifier, GraphRegressor
from tests.ibm.stand_in import DEVICE
from tests.learning.test_conv import MINE
from tests.reference.clique_circuits import finite_differences

SHAPES = [shape(size) for size in range(4, 10) for shape in (nx.cycle_graph, nx.star_graph)]
NAMES = ["ring", "star"] * 6


def touching_bonds(size, label, rng, attribute):
    """Three edges of a ring are marked, and the label says whether two of them meet."""
    graph, marked = nx.cycle_graph(size), []
    while len(set(np.ravel(marked))) != 6 - label:
        marked = [list(graph.edges)[at] for at in rng.choice(size, 3, replace=False)]
    nx.set_edge_attributes(graph, {edge: 100 + 50 * (edge in marked) for edge in graph.edges}, attribute)
    return graph


@pytest.mark.parametrize("attribute", ["features", "weight"])
def test_a_task_of_edges_carries_over_to_larger_graphs_and_the_control_fails(attribute, rng):
    labels = [0, 1] * 30
    small, large = (
        [touching_bonds(int(rng.integers(*sizes)), label, rng, attribute) for label in labels]
        for sizes in ((7, 14), (30, 60))
    )
    model = GraphClassifier(circuits=2, pooling="sum", alpha=1e-5, seed=1)
    assert model.fit(small, labels).score(large, labels) >= 0.95
    assert model.set_params(is_coupled=False).fit(small, labels).score(large, labels) < 0.7


def test_the_regressor_counts_triangles_in_larger_graphs():
    small = [nx.random_regular_graph(3, 8 + 2 * (seed % 5), seed=seed) for seed in range(50)]
    large = [nx.random_regular_graph(3, 40, seed=seed) for seed in range(40)]
    counts = [[sum(nx.triangles(graph).values()) // 3 for graph in each] for each in (small, large)]
    model = GraphRegressor(pooling="sum", alpha=1e-6, steps=40, seed=1).fit(small, counts[0])
    assert np.mean(model.predict(large).round() == counts[1]) >= 0.95


@pytest.mark.parametrize("names", [("ring", "star"), (-1, 1), (True, False), (7, 3)])
def test_any_labels_work_in_scikit_learns_tools(names):
    labels, model = np.array(names * 6), GraphClassifier(circuits=1, steps=5, seed=1)
    assert cross_val_score(model, SHAPES, labels, cv=3, scoring="roc_auc").min() == 1
    best = GridSearchCV(model, {"layers": [1, 2]}, cv=2).fit(SHAPES, labels).best_estimator_
    assert best.predict(SHAPES).tolist() == labels.tolist()
    chances = pickle.loads(pickle.dumps(best)).predict_proba(SHAPES)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert best.classes_[chances.argmax(axis=1)].tolist() == labels.tolist()


def test_three_classes_several_targets_and_small_batches():
    graphs = SHAPES + [nx.complete_graph(size) for size in range(4, 10)]
    labels = NAMES + ["clique"] * 6
    model = GraphClassifier(steps=10, batch_size=10, seed=1)
    assert model.fit(graphs, labels).score(graphs, labels) == 1
    assert np.array_equal(clone(model).fit(graphs, labels).angles_, model.angles_)
    targets = [[len(graph), graph.number_of_edges()] for graph in graphs]
    assert GraphRegressor(steps=20, seed=1).fit(graphs, targets).score(graphs, targets) > 0.95


@pytest.mark.parametrize("pooling", ["both", "sum", "mean"])
def test_the_readouts_slope_matches_finite_differences(pooling, rng):
    pool, targets = Pool([2, 0, 3, 1, 2], pooling, 2.0), rng.normal(size=(5, 2))
    vectors = rng.normal(size=(8, 2, 3))

    def loss(flat):
        return ridge_loss(pool.forward(flat.reshape(vectors.shape)), targets, 0.1)

    expected = finite_differences(lambda flat: loss(flat)[0], vectors.ravel())
    assert pool.backward(loss(vectors)[1]).ravel() == pytest.approx(expected, abs=1e-6)


def test_the_readout_of_classes_is_discriminant_analysis(rng):
    pooled, labels = rng.normal(size=(40, 3)), rng.integers(3, size=40)
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(pooled, labels).predict_proba(pooled)
    assert Discriminant(0).fit(pooled, labels).predict_proba(pooled) == pytest.approx(expected)


def test_a_tudataset_gives_its_features_on_vertices_and_edges(write, tmp_path):
    parts = {
        "A": "1,2\n2,1\n3,2\n2,3\n3,3\n4,5\n5,4",
        "graph_indicator": "1\n1\n1\n2\n2",
        "graph_labels": "-1\n1",
        "node_attributes": "0.5\n1.5\n2.5\n3.5\n4.5",
        "edge_labels": "0\n0\n2\n2\n0\n2\n2",
        "edge_attributes": "1.25\n1.25\n2\n3\n9\n4\n4",
    }
    for part, text in parts.items():
        write(f"TOY_{part}.txt", text)
    data = read_tudataset(tmp_path)
    assert [each.tolist() for each in data.edge_features] == [[[1, 0, 1.25], [0, 1, 2.5]], [[0, 1, 4]]]
    model = GraphRegressor(steps=2, seed=1).fit(data.graphs, data.labels)
    assert (model.ansatz_.num_features, model.ansatz_.num_edge_features) == (1, 3)
    assert model.transform([each.to_networkx() for each in data.graphs]) == pytest.approx(
        model.transform(data.graphs)
    )


def test_a_custom_ansatz_is_trained_on_the_features_as_they_were_given(rng):
    graphs = [nx.path_graph(size) for size in rng.integers(2, 6, 20)]
    for graph in graphs:
        nx.set_node_attributes(graph, {vertex: rng.normal(size=2) for vertex in graph}, "features")
        nx.set_edge_attributes(graph, (1.0, 0.0), "features")
    teacher = GraphRegressor(circuits=1, ansatz=MINE, steps=0, alpha=1e-6, seed=1).fit(graphs, np.zeros(20))
    teacher.angles_ = np.array([[1.6, 1.1, 0.3]])
    targets = teacher.transform(graphs)
    pupil = clone(teacher).set_params(steps=60).fit(graphs, targets)
    assert pupil.loss_curve_[-1] < pupil.loss_curve_[0] / 20


def test_it_trains_on_shots_and_a_fitted_model_moves_to_a_fake_device():
    graphs, labels = SHAPES[:6], NAMES[:6]
    options = {"circuits": 1, "layers": 1, "alpha": 0.03, "steps": 12, "seed": 1}
    on_shots = GraphClassifier(backend="aer", shots=300, **options).fit(graphs, labels)
    assert on_shots.loss_curve_[-1] < on_shots.loss_curve_[0]
    model = GraphClassifier(**options).fit(graphs, labels)
    exact = model.transform(graphs)
    assert model.set_params(backend="fake_boston").score(graphs, labels) == 1
    assert 0 < abs(model.transform(graphs) - exact).max() < 0.2


def test_a_paid_fit_is_priced_whole_and_sends_nothing_if_declined(ibm):
    asked = []
    model = GraphClassifier(
        circuits=1, steps=7, backend=DEVICE, shots=100, confirm=lambda cost: asked.append(cost)
    )
    with pytest.raises(InputError):
        model.fit(SHAPES[:2], NAMES[:2])
    assert (asked[0].jobs, len(ibm.jobs)) == (15, 0)


def test_ctrl_c_leaves_a_model_that_predicts():
    def interrupt(at):
        if at.done == 3:
            raise KeyboardInterrupt

    model = GraphClassifier(progress=interrupt, seed=1)
    with pytest.raises(Interrupted):
        model.fit(SHAPES, NAMES)
    assert (len(model.loss_curve_), model.score(SHAPES, NAMES)) == (3, 1)


def test_bad_input_is_refused():
    with_features = nx.path_graph(3)
    nx.set_node_attributes(with_features, 1.0, "features")
    model = GraphClassifier(steps=1)
    with pytest.raises(NotFittedError):
        model.predict(SHAPES)
    for graphs, labels, message in [
        (SHAPES, NAMES[1:], "give one each"),
        (SHAPES, [1] * 12, "two classes"),
        (SHAPES[0], NAMES[:4], "put it in a list"),
        ([SHAPES[0], with_features], [0, 1], "graph 1 has 1 features on each vertex"),
    ]:
        with pytest.raises(InputError, match=message):
            model.fit(graphs, labels)
    with pytest.raises(InputError, match="where 0 were expected"):
        model.fit(SHAPES, NAMES).predict([with_features])
    with pytest.raises(InputError, match="use GraphClassifier"):
        GraphRegressor().fit(SHAPES, NAMES)


def test_they_need_no_torch():
    code = """
import sys, networkx as nx
class Hidden:
    def find_spec(self, name, *_):
        if name == "torch":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Hidden())
from qiskit_qgnn.qnn import GraphClassifier
print(GraphClassifier(steps=1).fit([nx.path_graph(3), nx.cycle_graph(6)], ["a", "b"]).predict([nx.cycle_graph(6)]))
"""
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "['b']\n"
    )


def bond(*features, kind=nx.MultiGraph):
    return kind([(at % 2, 1 - at % 2, {"features": own}) for at, own in enumerate(features)])


def test_repeated_edges_have_their_mean_in_every_form_of_a_graph():
    model = GraphRegressor(steps=1, seed=1).fit([bond(1), bond(9)], [0, 1])
    arcs = {"edge_index": torch.tensor([[0, 1], [1, 0]]), "edge_attr": torch.tensor([1.0, 9.0])}
    forms = [bond(1, 9), bond(9, 1, kind=nx.DiGraph), SimpleNamespace(x=None, num_nodes=2, **arcs)]
    assert model.transform(forms) == pytest.approx(model.transform([bond(5)] * 3))
    assert model.transform([bond(1)]) != pytest.approx(model.transform([bond(5)]))


def test_a_feature_that_differs_only_by_rounding_is_not_magnified():
    model = GraphRegressor(steps=0, seed=1).fit([bond(0.3), bond(0.1 + 0.2)], [0, 1])
    assert model.transform([bond(np.float32(0.3))]) == pytest.approx(model.transform([bond(0.3)]), abs=1e-6)


def test_without_a_seed_each_fit_starts_anew_and_a_fit_on_shots_moves_to_the_simulator():
    model = GraphClassifier(circuits=1, steps=0, backend="aer", shots=200, gradient="spsa")
    first = model.fit(SHAPES[:2], NAMES[:2]).angles_
    assert not np.array_equal(model.fit(SHAPES[:2], NAMES[:2]).angles_, first)
    assert len(model.set_params(backend="light-cones", shots=None).predict(SHAPES)) == 12
    with pytest.raises(InputError, match="for spsa, use aer"):
        model.fit(SHAPES, NAMES)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_class_holds_on_graphs_far_larger_than_those_of_the_training(seed):
    shapes = nx.cycle_graph, nx.ladder_graph
    graphs = [shape(size) for size in range(5, 15) for shape in shapes]
    model = GraphClassifier(steps=10, seed=seed).fit(graphs, ["ring", "ladder"] * 10)
    large = [shape(size) for size in (50, 200, 2000) for shape in shapes]
    assert model.predict(large).tolist() == ["ring", "ladder"] * 3
