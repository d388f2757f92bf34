"""Files of each released format version open, and give the results that their release gave."""

import json
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from qiskit.quantum_info import Statevector

from qiskit_qgnn import InputError, dissipative, load_model, report, resume, solve, solve_many
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.studies import run_study
from qiskit_qgnn.training import Recipe, train

STORED = Path(__file__).parent / "stored"
EXPECTED = json.loads((STORED / "version-1/expected.json").read_text())
SMALL = [{"vertices": [5], "count": 10}]
RECIPE = Recipe(
    ansatz={"layers": 1},
    stages=[{"data": SMALL, "steps": 6, "batch_size": 4}],
    validation={"data": SMALL, "every": 2},
)


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(STORED / "version-1", tmp_path / "old")


def assert_reused_or_named(results, name):
    """Version 1 knows a job by all its circuits together, which a search need not ask for again."""
    for result, expected in zip(results, EXPECTED[name], strict=True):
        assert result.jobs == expected["jobs"]
        assert result.qpu_seconds == pytest.approx(expected["qpu_seconds"])
        if result.stopped:
            assert "match no window" in result.stopped
            assert "were not reused" in result.notes[-1]
        else:
            assert len(result.vertices) == len(expected["vertices"])


@pytest.mark.parametrize("name", ["model", "asymka-model"])
def test_models(name, old):
    state = Statevector(load_model(old / f"{name}.json").circuit(nx.bull_graph()))
    assert [state.probabilities([at])[1] for at in range(5)] == pytest.approx(EXPECTED[name])


@pytest.mark.parametrize(
    ("name", "options"),
    [("checkpoint", {}), ("checkpoint-on-shots", {"backend": "aer", "shots": 50, "gradient": "spsa"})],
)
def test_checkpoints(name, options, old):
    steps = []
    model = train(RECIPE, checkpoint=old / f"{name}.json", progress=steps.append, **options)
    assert (len(steps), model.angles) == (3, pytest.approx(EXPECTED[name]))


def test_a_dissipative_network_and_its_journal(old):
    data = dissipative.unitary(4, 2, qubits=(1, 1), seed=1)
    assert dissipative.load_network(old / "network.json").score(data) == pytest.approx(EXPECTED["network"])
    network = dissipative.fit_on_shots("1,1", data, epochs=2, shots=50, seed=1, run_dir=old / "dissipative")
    assert (network.weights[0], len(report(old / "dissipative").jobs)) == (
        pytest.approx(EXPECTED["dissipative"]),
        2,
    )


def test_a_study_runs_no_task_again_and_a_quick_one_leaves_the_table(old):
    tasks, before = [], (old / "study/gradient-variance.csv").read_bytes()
    table, _ = run_study("gradient-variance", old / "study", quick=True, progress=tasks.append)
    assert (tasks, table.name, table.read_bytes()) == ([], "gradient-variance-quick.csv", before)


@pytest.mark.parametrize("options", [{}, {"seed": 2}, {"pick": "sample"}, {"width": 5}])
def test_a_finished_journal_keeps_its_shots_whatever_the_search_asks_for(options, old):
    def shots():
        return [each.counts for each in report(old / "finished").circuits]

    before = shots()
    assert {sum(each.values()) for each in before} == {200}
    assert_reused_or_named(resume(old / "finished", **options), "finished")
    assert sorted(map(str, shots())) == sorted(map(str, before))


def test_the_report_of_a_version_1_journal_has_the_scores_that_its_release_gave(old):
    scores = [sorted(each.scores) for each in report(old / "finished").circuits]
    for expected in EXPECTED["finished"]:
        assert pytest.approx(sorted(expected["first_scores"])) in scores


def test_the_same_call_opens_a_version_1_journal(old):
    graphs = [nx.gnp_random_graph(9, 0.6, seed=seed) for seed in (3, 4, 5)] + [nx.cycle_graph(7)]
    results = solve_many(graphs, backend="fake_boston", shots=200, seed=1, run_dir=old / "finished")
    assert_reused_or_named(results, "finished")


def test_a_stopped_journal_keeps_its_budget_until_it_is_raised(old):
    assert {result.jobs for result in resume(old / "stopped")} == {1}
    results = resume(old / "stopped", max_qpu_seconds=60)
    for result, expected in zip(results, EXPECTED["stopped, then resumed"], strict=True):
        assert (result.size, result.stopped) == (len(expected["vertices"]), None)


def test_shots_that_match_no_window_are_named_and_only_a_higher_budget_replaces_them(old):
    jobs = EXPECTED["wide"][0]["jobs"]
    (result,) = resume(old / "wide")
    assert "match no window" in result.stopped
    assert (result.jobs, len(report(old / "wide").jobs)) == (jobs, jobs)
    (result,) = resume(old / "wide", max_qpu_seconds=100)
    assert (result.stopped, result.jobs > jobs) == (None, True)
    assert "the shots of 1 job of journal version 1 were not reused" in result.notes[-1]


def test_a_paid_call_finds_its_old_folder(old, ibm):
    shutil.copytree(old / "paid", Path.home() / ".qiskit/qgnn-runs" / EXPECTED["paid folder"])
    result = solve(
        nx.complete_multipartite_graph(2, 2, 2),
        backend="ibm_boston",
        profile="generic",
        runs=1,
        shots=200,
        seed=1,
    )
    assert_reused_or_named([result], "paid")
    assert ibm.submissions == 0


def test_the_files_of_release_0_2(tmp_path):
    folder = shutil.copytree(STORED / "version-2", tmp_path / "stored")
    expected = json.loads((folder / "expected.json").read_text())
    state = Statevector(load_model(folder / "model.json").circuit(nx.bull_graph(), weight=[5, 1, 3, 2, 4]))
    assert [state.probabilities([at])[1] for at in range(5)] == pytest.approx(expected["model"])
    (result,) = resume(folder / "finished")
    assert [list(result.vertices), result.weight, result.jobs] == expected["finished"]
    data, epochs = dissipative.unitary(4, 2, qubits=(1, 1), seed=1), []
    checkpoint = folder / "dissipative-checkpoint.npz"
    network = dissipative.fit("1,1", data, epochs=20, seed=1, checkpoint=checkpoint, progress=epochs.append)
    assert (len(epochs), network.score(data)) == (1, pytest.approx(expected["dissipative"]))


def test_a_version_2_journal_with_float_weights_asks_for_the_same_circuits(tmp_path):
    folder = shutil.copytree(STORED / "version-2/floats", tmp_path / "floats")
    before = report(folder)
    (result,) = resume(folder)
    assert (result.vertices, result.jobs) == ((0, 1, 3, 4, 7, 11, 12, 13, 17), 3)
    assert (result.total_shots, before.total_shots, before.versions, before.is_rehearsal) == (
        150,
        150,
        {},
        True,
    )


def test_a_version_3_journal(tmp_path):
    folder = shutil.copytree(STORED / "version-3/finished", tmp_path / "finished")
    (stored,) = report(folder).results
    (result,) = resume(folder)
    assert (list(result.vertices), result.jobs, result.total_shots) == (stored["vertices"], 1, 50)
    assert report(folder).calibrated_at.startswith("2026-04")


def test_a_version_2_journal_of_a_sparse_graph_still_gets_its_windows_by_crowding(tmp_path):
    (result,) = resume(shutil.copytree(STORED / "version-2/sparse", tmp_path / "sparse"))
    assert (result.vertices, result.jobs, result.circuits) == ((0, 3, 4, 5, 8, 12, 17, 18), 3, 9)


def test_a_version_3_model_reads_the_features_of_beliefs():
    model = load_model(STORED / "version-3/model.json")
    features = np.zeros((1, 22))
    features[0, 17] = 0.5  # "belief", the model's eleventh feature
    (marginals,) = make_executor().marginals(model, [Window([0], features)])
    # Its circuit is H, an RZ of twice that feature, and a quarter turn about X.
    assert (model.ansatz.context, marginals[0]) == ("beliefs", pytest.approx((1 - np.sin(1)) / 2))


def test_a_checkpoint_carries_on_by_its_own_recipe_after_the_one_of_that_name_has_changed(old):
    path = old / "checkpoint.json"
    with pytest.raises(InputError, match="give that file as the recipe"):
        train(RECIPE.changed(restarts=2), checkpoint=path)
    assert train(path, checkpoint=path).angles == pytest.approx(EXPECTED["checkpoint"])
