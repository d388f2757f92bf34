"""Files of each released format version open, and give the results that their release gave."""

import json
import shutil
from pathlib import Path

import networkx as nx
import pytest
from qiskit.quantum_info import Statevector

from qiskit_qgnn import dissipative, load_model, report, resume, solve, solve_many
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


def assert_as_expected(results, name):
    for result, expected in zip(results, EXPECTED[name], strict=True):
        assert (list(result.vertices), result.jobs, result.stopped) == (
            expected["vertices"],
            expected["jobs"],
            None,
        )
        assert result.qpu_seconds == pytest.approx(expected["qpu_seconds"])
        assert next(step.scores for step in result.steps if step.scores) == pytest.approx(
            expected["first_scores"]
        )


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


def test_a_finished_journal_gives_its_answers_with_no_new_job(old):
    unmigrated = report(old / "finished")
    assert (len(unmigrated.jobs), {sum(each.counts.values()) for each in unmigrated.circuits}) == (3, {200})
    assert_as_expected(resume(old / "finished"), "finished")
    graphs = [nx.gnp_random_graph(9, 0.6, seed=seed) for seed in (3, 4, 5)] + [nx.cycle_graph(7)]
    assert_as_expected(
        solve_many(graphs, backend="fake_boston", shots=200, seed=1, run_dir=old / "finished"), "finished"
    )
    assert all(each.window and each.ideal for each in report(old / "finished").circuits)


def test_a_stopped_journal_keeps_its_budget_and_its_shots(old):
    assert {result.jobs for result in resume(old / "stopped")} == {1}
    for result, expected in zip(
        resume(old / "stopped", max_qpu_seconds=60), EXPECTED["stopped, then resumed"], strict=True
    ):
        assert (result.size, result.stopped) == (len(expected["vertices"]), None)
        assert next(step.scores for step in result.steps if step.scores) == pytest.approx(
            expected["first_scores"]
        )


def test_shots_that_match_no_window_are_named_and_nothing_is_spent(old):
    (result,) = resume(old / "wide")
    assert "match no window" in result.stopped
    assert (result.jobs, len(report(old / "wide").jobs)) == (EXPECTED["wide"][0]["jobs"],) * 2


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
    assert_as_expected([result], "paid")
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
