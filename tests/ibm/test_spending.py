"""What is billed and what is kept, against the strict stand-in."""

import copy
import json
import pickle
import sqlite3
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from qiskit_ibm_runtime import QiskitRuntimeService, Session
from qiskit_ibm_runtime.executor_estimator import Estimator
from qiskit_ibm_runtime.executor_sampler import Sampler

from qiskit_qgnn import InputError, JobError, estimate, report, resume, solve, solve_many
from qiskit_qgnn.cli import main
from qiskit_qgnn.ibm import limits
from qiskit_qgnn.qnn import GraphQNN, encode
from qiskit_qgnn.transpile import Profile
from tests.ibm.stand_in import DEVICE, SECONDS_A_JOB, TOKEN, UNITS_A_SECOND
from tests.ibm.test_jobs import GRAPH, ONE_LEVEL, RUN, assert_first_scores_are_right

DEEP = nx.complete_multipartite_graph(2, 2, 2, 2)  # three levels


def own(kind, **options):
    return {
        "backend": kind(QiskitRuntimeService().backend(DEVICE), options),
        "runs": 1,
        "seed": 1,
        "run_dir": "run",
    }


@pytest.mark.parametrize("mode", ["job", "batch", "session"])
@pytest.mark.parametrize("budget", [2.9, 6, 11, 30])
def test_the_bill_never_passes_the_budget_and_no_job_dies_at_its_cap(mode, budget, ibm):
    result = solve(DEEP, **{**RUN, "shots": 5000}, mode=mode, max_qpu_seconds=budget)
    assert ibm.billed() <= budget
    assert result.qpu_seconds == pytest.approx(ibm.billed(), abs=0.5)
    assert {job.status for job in ibm.jobs} <= {"Completed"}
    assert bool(result.stopped) == (budget < 30)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (Sampler, {}),
        (Sampler, {"execution": {"rep_delay": 5e-4}}),
        (
            Sampler,
            {"twirling": {"enable_gates": True, "num_randomizations": 40, "shots_per_randomization": 900}},
        ),
        (Estimator, {"resilience_level": 0, "resilience": {"zne_mitigation": True}}),
    ],
)
def test_the_estimate_follows_the_users_options(kind, options, ibm):
    given = {**own(kind, **options), "shots": 20_000, "width": 3}
    graph = nx.Graph([(0, 1)])
    graph.add_node(2)
    forecast = estimate(graph, **given).qpu_seconds
    assert solve(graph, **given).qpu_seconds == ibm.billed() == pytest.approx(forecast, rel=0.2)
    assert ibm.billed() > 8


def test_a_long_level_is_split_by_time(ibm):
    given = {**own(Sampler, max_execution_time=8), "shots": 10_000, "profile": RUN["profile"]}
    solve_many([ONE_LEVEL, nx.path_graph(4)], **given)
    assert [job.status for job in ibm.jobs] == ["Completed"] * 2


def test_submissions_keep_to_the_rate(ibm, monkeypatch):
    ibm.rate = 1, 1.0
    monkeypatch.setattr(limits, "SUBMISSIONS_A_MINUTE", 1)
    monkeypatch.setattr(limits, "RATE_SECONDS", 1.6)
    solve(DEEP, **RUN)
    assert ibm.submissions == len(ibm.jobs) == 3


def test_a_users_own_session_is_charged_and_left_open(ibm):
    session = Session(QiskitRuntimeService().backend(DEVICE))
    result = solve(GRAPH, **{**RUN, "backend": Sampler(session)})
    assert ibm.sessions[0]["accepting_jobs"]
    assert 2 * SECONDS_A_JOB <= result.qpu_seconds <= ibm.billed() + 0.5


def test_bills_and_quotas_in_resource_units(ibm):
    ibm.in_units, ibm.quota = True, SECONDS_A_JOB + 1
    with pytest.raises(JobError, match="has 1 QPU seconds left"):
        solve(GRAPH, **RUN)
    (job,) = report("run").jobs
    assert (job.qpu_seconds, job.resource_units, job.is_billed) == (
        SECONDS_A_JOB,
        UNITS_A_SECOND * SECONDS_A_JOB,
        True,
    )


def test_a_private_job_is_stored_on_its_one_read(ibm):
    given = {**own(Sampler, environment={"private": True}), "shots": 1000}
    first = solve(ONE_LEVEL, **given)
    assert (ibm.jobs[0].request["private"], ibm.jobs[0].result) == (True, "")
    assert solve(ONE_LEVEL, **given) == first
    assert_first_scores_are_right(first, ONE_LEVEL, 1000)


def test_a_result_that_is_gone_is_named_and_a_resume_gets_past_it(ibm):
    ibm.on_poll = lambda job: setattr(job, "result", "") if job.id == "job-0" else None
    real_run = ibm._run

    def run_and_lose(job):
        real_run(job)
        job.result = job.result if job.id != "job-0" else ""

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ibm, "_run", run_and_lose)
        with pytest.raises(JobError, match="has no results"):
            solve(ONE_LEVEL, **RUN)
        assert resume("run")[0].qpu_seconds == 2 * SECONDS_A_JOB


def test_corrections_use_the_jobs_own_calibration(ibm):
    ibm.job_properties = copy.deepcopy(ibm.properties)
    for entry in (entry for qubit in ibm.job_properties["qubits"] for entry in qubit):
        entry["value"] = 0.2 if entry["name"].startswith("prob_meas") else entry["value"]
    (circuit,) = solve(ONE_LEVEL, **RUN).trace
    assert circuit.scores == pytest.approx((np.array(circuit.marginals) - 0.2) / 0.6)


def test_the_instances_limit_is_not_retried_and_its_solution_is_shown(ibm):
    ibm.on_submit = lambda number, store: (
        409,
        {"errors": [{"message": "x" * 900, "solution": "Raise the limit."}]},
    )
    with pytest.raises(JobError, match="Raise the limit"):
        solve(ONE_LEVEL, **RUN)
    assert ibm.submissions == 1


def test_an_offline_device_and_too_many_tags_are_named_before_sending(ibm):
    with pytest.raises(InputError, match="8 job tags"):
        solve(ONE_LEVEL, **own(Sampler, environment={"job_tags": list("abcdefgh")}))
    ibm.is_online = False
    with pytest.raises(JobError, match="offline"):
        solve(ONE_LEVEL, **RUN)
    assert ibm.submissions == 0


def test_another_search_setting_pays_for_no_circuit_twice(ibm):
    graph = DEEP
    given = {**RUN, "check": False, "model": "hardware"}
    assert solve(graph, **given, max_qpu_seconds=4).stopped
    assert not solve(graph, **{**given, "pick": "sample"}, max_qpu_seconds=60).stopped
    with sqlite3.connect("run/journal.sqlite") as database:
        windows = [window for (window,) in database.execute("SELECT window FROM circuits")]
    database.close()
    assert len(windows) == len(set(windows)) > 1
    assert len(ibm.jobs) == len(report("run").jobs)


@pytest.mark.parametrize("profile", [None, "heron-fractional"])
def test_packed_windows_share_a_circuit_apart_from_each_other_and_keep_their_counts(profile, ibm):
    graphs = [nx.gnp_random_graph(7, 0.55, seed=seed) for seed in range(5)]
    results = solve_many(graphs, **{**RUN, "profile": profile, "shots": 1000})
    assert len(ibm.jobs[0].request["params"]["quantum_program"]["items"]) == 1
    first = [each for each in report("run").circuits if each.job_id == "job-0"]
    assert len(first) >= 5
    for circuit in first:
        assert abs(np.subtract(circuit.scores, circuit.ideal)).max() < 0.12
    owner = {qubit: each.qubits for each in first for qubit in each.qubits}
    assert len(owner) == sum(map(len, {each.qubits for each in first}))
    assert all(owner[a] == owner[b] for a, b in ibm.configuration["coupling_map"] if {a, b} <= owner.keys())
    assert all(result.optimal for result in results)


def test_a_graph_that_fits_one_window_takes_one_job(ibm):
    result = solve(DEEP, backend=DEVICE, shots=200, seed=1)
    assert (result.quantum_picks, result.jobs) == (3, 1)


def test_a_paid_network_is_copied_and_saved_without_its_account_and_asks_once(ibm):
    asked = []
    network = GraphQNN(
        3, 1, DEVICE, shots=100, seed=1, profile=Profile(), confirm=lambda cost: asked.append(cost) or True
    )
    first = network.forward(encode(nx.path_graph(3)), np.arange(10))
    network.forward(encode(nx.complete_graph(3)), np.arange(10))
    saved = pickle.dumps(network)
    for twin in (copy.deepcopy(network), pickle.loads(saved)):
        assert np.array_equal(twin.forward(encode(nx.path_graph(3)), np.arange(10)), first)
    assert (len(asked), len(ibm.jobs), TOKEN.encode() in saved) == (1, 2, False)


def test_one_budget_covers_a_paid_networks_whole_life(ibm):
    network = GraphQNN(3, 1, DEVICE, shots=100, seed=1, max_qpu_seconds=10, confirm=lambda _: True)
    row = encode(nx.path_graph(3))
    with pytest.raises(JobError, match="of 10 are spent"):
        [network.forward(row, network.initial_weights(seed)) for seed in range(8)]
    assert len(ibm.jobs) > 2
    assert ibm.billed() <= 10
    assert len(list((Path.home() / ".qiskit/qgnn-runs").iterdir())) == 1


def test_a_report_needs_no_connection_and_changes_nothing(ibm, capsys):
    solve(GRAPH, **RUN, max_qpu_seconds=5)
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    ibm.reset()
    assert main(["report", "run", "--json", "--plot", "report.pdf"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert [(job["job_id"], job["qpu_seconds"]) for job in shown["jobs"]] == [("job-0", SECONDS_A_JOB)]
    assert (shown["circuits"][0]["window"], shown["results"][0]["size"]) == (list(GRAPH), 3)
    assert {path: path.read_bytes() for path in Path("run").iterdir()} == before


def test_a_qubit_that_has_become_unreadable_gets_a_neutral_score(ibm):
    (before,) = solve(ONE_LEVEL, **{**RUN, "run_dir": "before"}).trace
    ibm.job_properties = copy.deepcopy(ibm.properties)
    for entry in ibm.job_properties["qubits"][before.qubits[3]]:
        entry["value"] = {"prob_meas1_prep0": 0.5256, "prob_meas0_prep1": 0.4775}.get(
            entry["name"], entry["value"]
        )
    result = solve(ONE_LEVEL, **RUN)
    others = np.delete(before.scores, 3)
    assert result.trace[0].scores == pytest.approx(np.insert(others, 3, others.mean()))
    assert result.size == 3
    assert "could not be read" in result.notes[-1]
    chances = result.trace[0].reading.corrected("probabilities")
    assert (chances.sum(), abs(chances).max() < 1) == (pytest.approx(1), True)
