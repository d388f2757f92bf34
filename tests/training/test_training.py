from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from qiskit_qgnn import Graph, InputError, JobError, Model, load_model
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.graphs.isomorphism import GraphClasses
from qiskit_qgnn.simulator import marginals, thread_limit
from qiskit_qgnn.support.stored import shipped_names
from qiskit_qgnn.training import (
    DataSet,
    Example,
    PickLoss,
    Recipe,
    cross_validate,
    fold_recipes,
    load_recipe,
    loss_and_gradient,
    make_examples,
    paper_test_data,
    train,
)
from qiskit_qgnn.training.loop import split_data
from tests.reference.graphs import bits

DATA = [{"vertices": [5, 6, 7], "count": 20}]
RECIPE = Recipe(
    ansatz={"layers": 2},
    restarts=2,
    stages=[{"data": DATA, "steps": 30, "batch_size": 16}, {"data": DATA, "steps": 10, "keep_worst": 0.5}],
    validation={"data": DATA, "every": 7},
)


def test_hard_graphs_are_those_where_largest_degree_can_fail(rng):
    examples = DataSet(vertices=[9], count=200, keep_easy=0).examples(rng)
    assert 0 < len(examples) < 60
    assert Example.label(bits(nx.disjoint_union(nx.star_graph(4), nx.complete_graph(3)))).is_hard
    assert not Example.label(bits(nx.bull_graph())).is_hard


def test_training_lowers_the_loss_on_fresh_graphs_and_ignores_thread_count(rng):
    starts, fresh = [], DataSet(vertices=[7], count=100).examples(rng)
    with thread_limit(1):
        model = train(RECIPE, progress=lambda at: starts.append(at.fit.start))
    before, after = (
        loss_and_gradient(make_executor(), Model(model.ansatz, at), fresh, PickLoss())[0]
        for at in (starts[0], model.angles)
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
        train(RECIPE, checkpoint=path, progress=interrupt)
    resumed = train(RECIPE, checkpoint=path, progress=steps.append)
    assert np.array_equal(resumed.angles, train(RECIPE).angles)
    assert len(steps) == 70 - stop_at
    with pytest.raises(InputError, match="another recipe, seed"):
        train(RECIPE, seed=9, checkpoint=path)


@pytest.mark.parametrize(
    "name",
    [name for name in shipped_names("qiskit_qgnn.models.shipped", ".json") if not name.endswith("-0.1")],
)
def test_each_shipped_model_came_from_its_recipe(name):
    assert Recipe(**load_model(name).provenance["recipe"]) == load_recipe(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("restart = 2", "restart: unknown key"),
        ("restarts = 0", "restarts is 0"),
        ("seed = = 1", ".*line 1"),
    ],
)
def test_a_bad_recipe_is_named(text, message, write):
    with pytest.raises(InputError, match=f"recipe.toml: {message}"):
        load_recipe(write("recipe.toml", text))


def test_a_run_on_shots_resumes_exactly(tmp_path):
    recipe = RECIPE.changed(
        restarts=1,
        stages=[{"data": [{"vertices": [4], "count": 4}], "steps": 3, "keep_worst": 0.5}] * 2,
        validation={"data": [], "folds": 2, "every": 2},
    )
    options = {"backend": "aer", "shots": 50, "gradient": "spsa"}

    def interrupt(progress):
        if progress.done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(recipe, checkpoint=tmp_path / "state.json", progress=interrupt, **options)
    assert np.array_equal(
        train(recipe, checkpoint=tmp_path / "state.json", **options).angles, train(recipe, **options).angles
    )


def test_training_on_a_device_states_its_cost_and_keeps_to_the_journal_and_budget(ibm):
    recipe = Recipe(
        ansatz={"layers": 1},
        stages=[{"data": [{"family": "all", "vertices": [3]}], "steps": 2}],
        validation={"folds": 4},
    )
    shown = []
    options = {"backend": "ibm_boston", "profile": "generic", "shots": 64, "gradient": "sampled-shift"}
    with pytest.raises(JobError, match="6 of 8 are spent"):
        train(
            recipe,
            max_qpu_seconds=8,
            confirm=lambda cost: shown.append((cost.jobs, len(ibm.jobs))) or True,
            **options,
        )
    train(recipe, max_qpu_seconds=20, **options)
    assert (shown, [job.runs for job in ibm.jobs]) == ([(3, 0)], [1, 1, 1])


def test_a_users_own_loss_and_a_warm_start():
    class AllOnes:
        reads = "marginals"

        def __call__(self, outputs, examples):
            return -outputs.mean(axis=1), -np.ones_like(outputs) / outputs.shape[1]

    recipe, starts = RECIPE.changed(stages=[{"data": DATA, "steps": 60, "learning_rate": 0.05}]), []
    model = train(recipe, loss=AllOnes())
    assert marginals(nx.bull_graph(), model.angles).min() > 0.9
    train(recipe, start=model, progress=lambda at: starts.append(at.fit.start))
    assert starts == [model.angles.tolist()] * 60


def test_folds_partition_the_data():
    runs = fold_recipes(RECIPE.changed(stages=[{"data": [{"family": "all", "vertices": [5]}], "steps": 1}]))
    splits = [split_data(run, 0) for run in runs]
    assert (len(runs), len({run.seed for run in runs}), splits[0]) == (10, 10, splits[5])
    assert all(set(trained).isdisjoint(held) and len(trained) + len(held) == 34 for trained, held in splits)
    assert len({example for _, held in splits[:5] for example in held}) == 34
    assert len(cross_validate(runs[0], folds=2, repeats=1)) == 2


def test_table_2_has_no_isomorphic_repeats():
    assert len(make_examples(paper_test_data(range(2, 7)), 0)) == 207
    graphs = [
        Graph.from_bits(example.graph).to_networkx() for example in make_examples(paper_test_data([7], 60), 0)
    ]
    assert len(graphs) == 60
    assert not any(nx.is_isomorphic(*pair) for pair in combinations(graphs, 2))
    # Both are 2-regular without triangles, which no local fingerprint tells apart.
    assert bits(nx.cycle_graph(8)) not in GraphClasses(
        [bits(nx.disjoint_union(nx.cycle_graph(4), nx.cycle_graph(4)))]
    )


def test_a_recipe_finds_graph_files_beside_itself(write):
    write("mine.g6", b"".join(map(nx.to_graph6_bytes, [nx.bull_graph(), nx.path_graph(4)])))
    recipe = load_recipe(
        write("mine.toml", '[[stages]]\nsteps = 1\ndata = [{ family = "files", files = ["mine.g6"] }]')
    )
    assert [example.clique_number for example in make_examples(recipe.stages[0].data, 0)] == [3, 2]


@pytest.mark.parametrize("name", shipped_names("qiskit_qgnn.training.recipes", ".toml"))
def test_every_shipped_recipe_runs(name):
    tiny = [{"vertices": [4], "count": 5}]
    if name.startswith("quadratic"):
        tiny = [{"vertices": [6], "count": 5, "densities": [1.0], "problem": "max-cut"}]
    recipe = load_recipe(name).changed(
        restarts=1, stages=[{"data": tiny, "steps": 1}], validation={"data": tiny}
    )
    assert len(train(recipe).angles) == recipe.ansatz.num_angles
