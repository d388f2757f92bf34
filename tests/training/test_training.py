import networkx as nx
import numpy as np
import pytest

from qiskit_qgnn import InputError, load_model
from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.simulator import thread_limit
from qiskit_qgnn.training import DataSet, Example, LogWrongLoss, PickLoss, Recipe, load_recipe, train
from qiskit_qgnn.training.gradients import adjoint_gradient, exact_losses
from tests.reference.clique_circuits import finite_differences, reference_marginals, reference_state
from tests.reference.graphs import bits

DATA = [{"vertices": [5, 6, 7], "count": 20}]
RECIPE = Recipe(
    ansatz={"layers": 2},
    restarts=2,
    stages=[{"data": DATA, "steps": 30, "batch_size": 16}, {"data": DATA, "steps": 10, "keep_worst": 0.5}],
    validation={"data": DATA, "every": 7},
)


def test_losses_match_their_definitions(rng):
    graph, angles = nx.bull_graph(), rng.normal(size=17)  # its one triangle is 0, 1, 2
    weights, right = (
        np.exp(20 * reference_marginals(graph, angles)),
        abs(reference_state(graph, angles)[0b111]) ** 2,
    )
    for loss, expected in (
        (PickLoss(), -np.log(weights[:3].sum() / weights.sum())),
        (LogWrongLoss(), np.log(1.01 - right)),
    ):
        assert exact_losses(Ansatz(layers=2), angles, [Example.label(bits(graph))], loss) == pytest.approx(
            [expected]
        )


@pytest.mark.parametrize("loss", [PickLoss(), LogWrongLoss()])
@pytest.mark.parametrize("ansatz", [Ansatz(layers=2), Ansatz(layers=2, start="plus", non_edges=False)])
def test_gradients_match_finite_differences(loss, ansatz, rng):
    examples, angles = DataSet(vertices=[2, 4, 6], count=3).examples(rng), rng.normal(size=ansatz.num_angles)
    expected = finite_differences(lambda at: exact_losses(ansatz, at, examples, loss).mean(), angles, 1e-6)
    assert adjoint_gradient(ansatz, angles, examples, loss)[1] == pytest.approx(expected, abs=1e-6)


def test_hard_graphs_are_those_where_largest_degree_can_fail(rng):
    examples = DataSet(vertices=[9], count=200, keep_easy=0).examples(rng)
    assert 0 < len(examples) < 60
    assert Example.label(bits(nx.disjoint_union(nx.star_graph(4), nx.complete_graph(3)))).is_hard
    assert not Example.label(bits(nx.bull_graph())).is_hard


def test_training_lowers_the_loss_on_fresh_graphs_and_ignores_thread_count(rng):
    starts, fresh = [], DataSet(vertices=[7], count=100).examples(rng)
    with thread_limit(1):
        model = train(RECIPE, callbacks=[lambda at: starts.append(at.fit.start)])
    before, after = (
        exact_losses(model.ansatz, np.array(at), fresh, PickLoss()).mean() for at in (starts[0], model.angles)
    )
    assert after < before / 2
    assert (len(starts), model.checked_width) == (70, 7)
    with thread_limit(2):
        assert np.array_equal(train(RECIPE).angles, model.angles)
    assert not np.array_equal(train(RECIPE, seed=1).angles, model.angles)


@pytest.mark.parametrize("stop_at", [11, 30, 64])
def test_a_resumed_run_equals_an_unbroken_one(stop_at, tmp_path):
    def interrupt(progress):
        if progress.done == stop_at:
            raise KeyboardInterrupt

    path, steps = tmp_path / "state.json", []
    with pytest.raises(KeyboardInterrupt):
        train(RECIPE, checkpoint=path, callbacks=[interrupt])
    resumed = train(RECIPE, checkpoint=path, callbacks=[steps.append])
    assert np.array_equal(resumed.angles, train(RECIPE).angles)
    assert len(steps) == 70 - stop_at
    with pytest.raises(InputError, match="another recipe or seed"):
        train(RECIPE, seed=9, checkpoint=path)


def test_the_default_model_came_from_the_shipped_recipe():
    assert Recipe(**load_model("default").provenance["recipe"]) == load_recipe("default")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("restart = 2", "restart: unknown key"),
        ("restarts = 0", "restarts: .*not 0"),
        ("seed = = 1", ".*line 1"),
    ],
)
def test_a_bad_recipe_is_named(text, message, write):
    with pytest.raises(InputError, match=f"recipe.toml: {message}"):
        load_recipe(write("recipe.toml", text))
