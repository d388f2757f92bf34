"""Training and evaluation on graphs that no window holds."""

import networkx as nx
import numpy as np
import pytest

from qiskit_qgnn import InputError
from qiskit_qgnn.graphs import Graph, Window, as_graph
from qiskit_qgnn.graphs.families import FAMILIES
from qiskit_qgnn.graphs.features import has_beliefs
from qiskit_qgnn.search.objective import NO_PICKS
from qiskit_qgnn.search.problems import Instance
from qiskit_qgnn.search.questions import Shape, take_step
from qiskit_qgnn.training import Recipe, evaluate, train
from qiskit_qgnn.training.example import Example
from qiskit_qgnn.training.loop import split_data
from qiskit_qgnn.training.losses import PickLoss
from qiskit_qgnn.training.passes import _good_vertices

STAGE = {"data": [{"vertices": [5], "width": 8}], "steps": 40, "batch_size": 32, "learning_rate": 0.03}
RECIPE = Recipe(ansatz={"layers": 2, "num_features": 15, "couplings": "conflicts"}, stages=[STAGE])


@pytest.mark.parametrize("density", [0.5, 0.8])
@pytest.mark.parametrize("seed", range(3))
def test_a_good_pick_lies_in_a_best_answer_of_the_whole_graph(density, seed, rng):
    graph, weights = nx.gnp_random_graph(24, density, seed=seed), rng.integers(1, 3, 24)
    instance = Instance(as_graph(graph, weight=weights), "clique", 8)
    objective, cut = instance.objective, instance.strategy.cut
    question = take_step(objective, cut, objective.everything, NO_PICKS, need=0, shape=Shape(8), seed=1)
    cliques = list(nx.find_cliques(graph.subgraph(question.candidates.tolist())))
    best = max(weights[each].sum() for each in cliques)
    expected, shown = (
        {vertex for each in cliques if weights[each].sum() == best for vertex in each},
        set(np.concatenate(question.members)),
    )
    assert _good_vertices(objective, question) & shown == expected & shown


def test_own_graphs_of_any_size_train_from_memory_or_files_and_are_evaluated(tmp_path, rng):
    graphs = [nx.gnp_random_graph(size, 0.4, seed=size) for size in (12, 30, 40, 50, 60, 70)]
    for at, graph in enumerate(graphs):
        nx.set_node_attributes(graph, dict(enumerate(rng.integers(1, 9, len(graph)).tolist())), "weight")
        nx.write_gml(graph, tmp_path / f"{at}.gml")
    model = train(RECIPE, graphs=graphs)
    from_files = RECIPE.changed(
        stages=[{**STAGE, "data": [{"family": "files", "files": [str(tmp_path)], "width": 8}]}]
    )
    assert np.array_equal(train(from_files).all_angles, model.all_angles)
    assert model.field_angles[:, :8].all()
    assert not model.angles[3::7].any()  # the couplings of the edges stay off
    scores = {each.metric: each for each in evaluate(model, graphs, against=["uniform", "default"])}
    assert (
        scores["share of best uniform"].mean
        < scores["share of best"].mean
        <= scores["share of best default"].mean
        <= 1
    )
    with pytest.raises(InputError, match="use the pick loss"):
        train(RECIPE.changed(loss={"name": "log-wrong"}), graphs=graphs)


def test_the_windows_of_a_graph_stay_in_one_fold():
    # Each graph has weights of its own, by which its windows are known.
    graphs = [
        as_graph(nx.gnp_random_graph(20, 0.5, seed=seed), weight=[100] * 10 + [50 + seed] * 10)
        for seed in range(10)
    ]
    recipe = Recipe(stages=[{"data": [{"vertices": [5], "count": 1, "width": 8}], "steps": 1}])
    lightest = [
        {round(each.graph.features[:, 0].min(), 2) for each in part if each.graph.features.size}
        for part in split_data(recipe, 0, graphs)
    ]
    assert all(lightest)
    assert lightest[0].isdisjoint(lightest[1])


def test_the_pick_loss_with_a_squared_error_has_the_slopes_of_its_values_also_where_no_pick_is_good(rng):
    window = Window([0] * 5)
    examples = [
        Example(window, (), good, is_compared=is_compared)
        for good, is_compared in ((5, False), (5, True), (0, True))
    ]
    outputs = np.tile(rng.random(5), (3, 1))
    loss = PickLoss(squared_error=3)
    values, slopes = loss(outputs, examples)
    assert values[1] - values[0] == pytest.approx(3 * np.mean((outputs[0] - [1, 0, 1, 0, 0]) ** 2))
    assert values[2] == pytest.approx(3 * np.mean(outputs[0] ** 2))
    moved = np.column_stack([loss(outputs + 1e-7 * step, examples)[0] for step in np.eye(5)])
    assert slopes == pytest.approx((moved - values[:, None]) / 1e-7, abs=1e-4)


def test_a_recipe_with_beliefs_trains_their_fields_and_mines_none_of_their_windows():
    data = [
        {
            "family": "disks",
            "vertices": [30],
            "densities": [0.2],
            "count": 10,
            "problem": "independent-set",
            "width": 6,
        },
        {"vertices": [20], "count": 10, "width": 6},
    ]
    recipe = RECIPE.changed(
        ansatz={"with_beliefs": True}, stages=[{"data": data, "steps": 3, "keep_worst": 0.1}]
    )
    steps = []
    model = train(recipe, progress=steps.append)
    assert model.field_angles[:, 8:].all()
    examples, _ = split_data(recipe, 0, context="beliefs")
    with_beliefs = {at for at, each in enumerate(examples) if has_beliefs(each.graph)}
    assert set() < with_beliefs < set(steps[0].fit.kept) < set(range(len(examples)))
    with pytest.raises(InputError, match="needs num_features = 15"):
        recipe.changed(ansatz={"num_features": 4})


@pytest.mark.parametrize("family", ["disks", "kings", "packing", "intervals"])
def test_a_structured_family_has_about_its_density_and_many_triangles(family, rng):
    graphs = [Graph.from_bits(FAMILIES[family](60, 0.1, rng)).to_networkx() for _ in range(10)]
    assert np.mean(list(map(nx.density, graphs))) == pytest.approx(0.1, rel=0.25)
    assert np.mean(list(map(nx.transitivity, graphs))) > 0.3
