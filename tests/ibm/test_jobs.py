"""IBM's real client against the stand-in service."""

import io
import json
import signal
import subprocess
import sys
import threading
import traceback
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from qiskit_ibm_runtime import QiskitRuntimeService
from qiskit_ibm_runtime.executor_estimator import Estimator
from qiskit_ibm_runtime.executor_sampler import Sampler

from qiskit_qgnn import InputError, JobError, estimate, load_model, resume, solve, solve_many
from qiskit_qgnn.cli import main
from qiskit_qgnn.ibm import limits, remote, service
from qiskit_qgnn.jobs.journal import Journal
from qiskit_qgnn.simulator import marginals
from qiskit_qgnn.solver import forecasting, model_choice, planning
from qiskit_qgnn.transpile import Profile
from tests.ibm.stand_in import DEVICE, SECONDS_A_JOB, TOKEN
from tests.reference.graphs import is_clique

GRAPH = nx.relabel_nodes(nx.complete_multipartite_graph(2, 2, 2), lambda vertex: vertex + 1)  # two levels
ONE_LEVEL = nx.Graph([(0, 1), (1, 2), (0, 2), (3, 4)])
UNPACKED = Profile(packing={"enable": False})  # or one job would hold both levels
RUN = {"backend": DEVICE, "profile": UNPACKED, "runs": 1, "shots": 200, "seed": 1, "run_dir": "run"}
COMMAND = f"solve graph.clq --backend {DEVICE} --profile plain.toml --runs 1 --shots 200 --seed 1".split()
COMMAND += ["--run-dir", "run"]

_unbroken = []


@pytest.fixture
def unbroken(ibm, write):
    """The steps of an uninterrupted run, scores included."""
    write("graph.clq", "p edge 6 12\n" + "".join(f"e {u} {v}\n" for u, v in GRAPH.edges))
    write("plain.toml", "[packing]\nenable = false")
    if not _unbroken:
        _unbroken.append(solve(GRAPH, **{**RUN, "run_dir": "unbroken"}).steps)
        assert len(ibm.jobs) == 2
        ibm.reset()
    return _unbroken[0]


def started(arguments):
    root = str(Path(__file__).parents[2])
    script = f"import sys; sys.path.append({root!r}); import tests.loopback, qiskit_qgnn.cli; "
    script += "sys.exit(qiskit_qgnn.cli.main())"
    return subprocess.Popen([sys.executable, "-c", script, *arguments], stderr=subprocess.PIPE, text=True)


def runs(ibm):
    return [job.runs for job in ibm.jobs]


def assert_first_scores_are_right(result, graph, shots):
    exact = marginals(graph, load_model(result.model).angles)
    # The stand-in has no readout error, so correcting for the device's adds up to two points.
    assert abs(result.steps[0].scores - exact).max() < 5 * 0.5 / np.sqrt(shots) + 0.02


@pytest.mark.parametrize("profile", [None, "heron-fractional", Profile(twirling={"gates": True})])
def test_the_service_accepts_what_the_profiles_submit(profile, ibm):
    graph = ONE_LEVEL
    result = solve(graph, backend=DEVICE, profile=profile, runs=1, shots=1000, seed=1)
    assert (result.size, result.jobs, result.qpu_seconds) == (3, 1, SECONDS_A_JOB)
    assert_first_scores_are_right(result, graph, 1000)
    assert (ibm.jobs[0].request["cost"], ibm.sessions) == (19, [])


@pytest.mark.parametrize("kind", [Sampler, Estimator])
def test_a_users_own_primitive_is_journalled_too(kind, ibm):
    primitive = kind(QiskitRuntimeService().backend(DEVICE), {"environment": {"job_tags": ["mine"]}})
    first = solve(ONE_LEVEL, backend=primitive, runs=1, shots=1000)
    assert_first_scores_are_right(first, ONE_LEVEL, 1000)
    assert resume(first.run_dir, backend=primitive) == [first]
    assert (runs(ibm), ibm.jobs[0].request["tags"][0], primitive.options.environment.job_tags) == (
        [1],
        "mine",
        ["mine"],
    )


def test_the_same_call_finds_its_folder_and_needs_no_connection(ibm, monkeypatch):
    options = {**RUN, "run_dir": None, "seed": None}
    first = solve(GRAPH, **options)
    monkeypatch.setattr(service, "connect", None)
    monkeypatch.chdir(Path.cwd().parent)
    assert solve(GRAPH, **options) == first == resume(first.run_dir)[0]
    assert (runs(ibm), Path(first.run_dir).parent.name) == ([1, 1], "qgnn-runs")


@pytest.mark.parametrize(
    ("moment", "how"),
    [
        ("before", signal.SIGKILL),
        ("after", signal.SIGKILL),
        ("waiting", signal.SIGKILL),
        ("waiting", signal.SIGINT),
    ],
)
def test_a_killed_process_resumes_to_the_same_answer(moment, how, ibm, unbroken):
    def on_submit(number, store):
        if number == 2 and moment != "waiting":
            if moment == "after":
                store()
            process.send_signal(how)
            return 400, {}

    def on_poll(job):
        if job.id == "job-1":
            process.send_signal(how)
            return 200, job.describe()

    ibm.on_submit, ibm.on_poll = on_submit, on_poll
    process = started([*COMMAND, "--yes"])
    try:
        _, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    assert process.returncode == (130 if how == signal.SIGINT else -how), errors
    assert how != signal.SIGINT or "qgnn resume" in errors
    ibm.on_poll = lambda job: None
    (result,) = resume("run")
    assert (result.steps, runs(ibm), result.qpu_seconds) == (unbroken, [1, 1], 2 * SECONDS_A_JOB)


def test_a_run_of_over_a_hundred_qubits_is_killed_and_resumes(ibm, write):
    rings = nx.disjoint_union(nx.cycle_graph(61), nx.cycle_graph(45))  # a level for each
    write("rings.clq", "p edge 106 106\n" + "".join(f"e {u + 1} {v + 1}\n" for u, v in rings.edges))

    def on_poll(job):
        if job.id == "job-1":
            process.kill()
            return 200, job.describe()

    ibm.on_poll = on_poll
    command = (
        f"solve rings.clq --problem independent-set --model wide --backend {DEVICE} --runs 1 --shots 102"
    )
    process = started([*command.split(), "--seed", "1", "--run-dir", "run", "--yes"])
    try:
        _, errors = process.communicate(timeout=240)
    finally:
        process.kill()
    assert process.returncode == -signal.SIGKILL, errors
    ibm.on_poll = lambda job: None
    (result,) = resume("run")
    assert (result.size, runs(ibm), result.qpu_seconds) == (52, [1, 1], 2 * SECONDS_A_JOB)
    first = result.trace[0]
    assert (len(set(first.qubits)), sum(first.counts.values()), result.repaired.shots) == (106, 102, 102)
    assert np.mean(first.scores) == pytest.approx(np.mean(first.ideal), abs=0.05)


@pytest.mark.parametrize("runs", [None, 1], ids=["choosing the runs", "before the question"])
def test_ctrl_c_during_a_forecast_sends_nothing(runs, ibm, monkeypatch):
    def interrupted(*_):
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(
        *((planning, "typical_pub") if runs is None else (forecasting, "plain_pubs")), interrupted
    )
    with pytest.raises(KeyboardInterrupt):
        solve(GRAPH, **{**RUN, "runs": runs}, width=6, confirm=lambda _: True)
    assert ibm.submissions == 0


def test_a_429_is_retried(ibm, unbroken):
    ibm.on_submit = lambda number, store: (429, {}) if number in (1, 2) else None
    assert (solve(GRAPH, **RUN).steps, runs(ibm)) == (unbroken, [1, 1])


def test_retries_are_bounded_and_hide_the_token(ibm, unbroken):
    ibm.on_submit = lambda number, store: (429, {"echo": TOKEN})
    with pytest.raises(JobError, match="429") as caught:
        solve(GRAPH, **RUN)
    assert ibm.submissions == 3
    ibm.on_submit = lambda number, store: None
    (result,) = resume("run")
    assert (result.steps, runs(ibm), result.qpu_seconds) == (unbroken, [1, 1], 2 * SECONDS_A_JOB)
    assert TOKEN not in "".join(traceback.format_exception(caught.value))
    assert not any(TOKEN.encode() in path.read_bytes() for path in Path("run").iterdir())


def test_a_502_makes_no_duplicate(ibm, unbroken):
    ibm.on_submit = lambda number, store: (store() and (502, {})) if number == 1 else None
    result = solve(GRAPH, **RUN)
    assert [job.status for job in ibm.jobs] == ["Completed", "Completed"]
    assert (result.steps, result.qpu_seconds) == (unbroken, 2 * SECONDS_A_JOB)


def test_a_stored_job_whose_reply_was_an_error_is_not_sent_again(ibm, unbroken):
    ibm.on_submit = lambda number, store: (store() and (429, {})) if number == 1 else None
    assert (solve(GRAPH, **RUN).steps, runs(ibm)) == (unbroken, [1, 1])


@pytest.mark.parametrize(
    ("status", "message"), [("Failed", "failed: .*too warm"), ("Cancelled", "was cancelled")]
)
def test_a_failed_or_cancelled_job_waits_for_a_resume(status, message, ibm, unbroken):
    def on_poll(job):
        if job.id == "job-1":
            job.status, job.failure = status, {"reason": "too warm"}

    ibm.on_poll = on_poll
    with pytest.raises(JobError, match=f"job-1 {message}"):
        solve(GRAPH, **RUN)
    assert runs(ibm) == [1, 0]
    assert (solve(GRAPH, **RUN).steps, runs(ibm)) == (unbroken, [1, 0, 1])


def test_an_empty_quota_submits_nothing(ibm, unbroken, capsys):
    ibm.quota = SECONDS_A_JOB
    assert main([*COMMAND, "--yes"]) == 2
    assert "has 0 QPU seconds left" in (last := capsys.readouterr().err.splitlines()[-1])
    assert "qgnn resume" in last
    assert ibm.submissions == 1
    ibm.quota = 600
    assert (resume("run")[0].steps, runs(ibm)) == (unbroken, [1, 1])


def test_a_dead_connection_ends_in_an_error_that_resumes(ibm, unbroken, monkeypatch):
    released = threading.Event()

    def hang(job):
        released.wait()
        return 400, {}

    ibm.on_poll = hang
    ibm.on_submit = lambda number, store: monkeypatch.setattr(service, "CALL_SECONDS", 1)
    with pytest.raises(JobError, match="TimeoutError"):
        solve(GRAPH, **RUN)
    released.set()
    ibm.on_submit, ibm.on_poll = lambda number, store: None, lambda job: None
    monkeypatch.setattr(service, "CALL_SECONDS", 120)
    assert (resume("run")[0].steps, runs(ibm)) == (unbroken, [1, 1])


def test_the_budget_stops_with_an_answer_and_counts_across_resumes(ibm, unbroken):
    for result in (solve(GRAPH, **RUN, max_qpu_seconds=5), resume("run")[0]):
        assert (result.size, result.quantum_picks, result.classical_picks, result.circuits) == (3, 1, 2, 1)
        assert is_clique(GRAPH, result.vertices)
        assert "3 of 5 are spent" in result.stopped
    assert [job.request["cost"] for job in ibm.jobs] == [5]
    (result,) = resume("run", max_qpu_seconds=10)
    assert (result.steps, result.stopped, [job.request["cost"] for job in ibm.jobs]) == (
        unbroken,
        None,
        [5, 7],
    )


@pytest.mark.parametrize(("typed", "status", "jobs"), [("", 2, 0), ("\n", 2, 0), ("y\n", 0, 2)])
def test_the_command_asks_before_it_spends(typed, status, jobs, ibm, unbroken, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    assert (main(COMMAND), len(ibm.jobs)) == (status, jobs)
    assert capsys.readouterr().err.count("Submit these jobs?") == 1


def test_a_dry_run_sends_and_stores_nothing(ibm, unbroken, capsys):
    assert main([*COMMAND, "--dry-run", "--json"]) == 0
    forecast = json.loads(capsys.readouterr().out)
    assert (forecast["qubits"], forecast["jobs"]) == (6, 2)
    assert forecast["two_qubit_gates"] == 3 * 2 * load_model("hardware").layers  # three conflicts, no swap
    assert 0.3 < forecast["fidelity"] < 1
    assert forecast["qpu_seconds"] == pytest.approx(2 * (2 + 200 * 0.00035))
    assert (ibm.submissions, Path("run").exists()) == (0, False)


def test_a_hundred_graphs_take_the_jobs_of_the_deepest(ibm):
    graphs = [nx.gnp_random_graph(6, 0.7, seed=seed) for seed in range(100)]
    results = solve_many(graphs, **{**RUN, "profile": None})
    assert len(ibm.jobs) <= max(result.quantum_picks for result in results) <= 3


def test_a_level_past_the_limit_is_split_and_paced(ibm, monkeypatch):
    waits = []
    monkeypatch.setattr(limits, "MAX_EXECUTIONS", 2100)
    monkeypatch.setattr(limits, "SUBMISSIONS_A_MINUTE", 2)
    monkeypatch.setattr(remote.RemoteJobs, "pause", lambda self, seconds, reason: waits.append(reason))
    graphs = [
        ONE_LEVEL,
        nx.path_graph(5),
        nx.cycle_graph(5),
        nx.Graph([(0, 1), (2, 3), (3, 4)]),
        nx.path_graph(4),
    ]
    for graph, result in zip(
        graphs, solve_many(graphs, **{**RUN, "shots": 1000, "model": "hardware-dense"}), strict=True
    ):
        assert_first_scores_are_right(result, graph, 1000)
    assert runs(ibm) == [1, 1, 1]
    assert sum(job.request["cost"] for job in ibm.jobs) <= 60
    assert sum("rate" in reason for reason in waits) == 1


@pytest.mark.parametrize(
    ("mode", "kinds", "seconds"),
    [("batch", ["batch"] * 2, 6), ("session", ["dedicated"], pytest.approx(9, abs=3))],
)
def test_batches_and_sessions_are_closed_and_charged(mode, kinds, seconds, ibm, unbroken):
    result = solve(GRAPH, **RUN, mode=mode)
    assert (result.steps, result.qpu_seconds) == (unbroken, seconds)
    assert [(session["mode"], session["accepting_jobs"]) for session in ibm.sessions] == [
        (kind, False) for kind in kinds
    ]
    assert all(job.request["session_id"] for job in ibm.jobs)


def test_a_folder_is_refused_while_held_or_for_another_problem(ibm):
    solve(GRAPH, **RUN)
    for graph, change in ((nx.cycle_graph(6), {}), (GRAPH, {"shots": 300})):
        with pytest.raises(InputError, match="another problem"):
            solve(graph, **{**RUN, **change})
    holder = Journal(Path("run"))
    with pytest.raises(InputError, match="in use by another process"):
        resume("run")
    holder.close()
    assert runs(ibm) == [1, 1]


def test_an_unknown_device_is_named(ibm):
    with pytest.raises(InputError, match="no device 'ibm_nowhere'"):
        estimate([GRAPH], backend="ibm_nowhere")


def test_a_late_bill_counts_against_the_budget(ibm):
    ibm.pending_bills = 1
    result = solve(GRAPH, **RUN, max_qpu_seconds=5.5)  # the estimates, 2.1 each, would fit
    assert (runs(ibm), result.qpu_seconds, bool(result.stopped)) == ([1], SECONDS_A_JOB, True)


def test_a_declined_budget_is_not_kept(ibm):
    with pytest.raises(InputError, match="not confirmed"):
        solve(GRAPH, **RUN, max_qpu_seconds=500, confirm=lambda estimate: False)
    shown = []
    solve(GRAPH, **RUN, confirm=lambda estimate: shown.append(estimate.max_qpu_seconds) or True)
    assert shown == [60]


def test_a_duplicate_that_is_listed_late_is_still_cancelled(ibm):
    ibm.unlisted = {"job-0"}
    ibm.on_submit = lambda number, store: (store() and (502, {})) if number == 1 else None
    ibm.on_poll = lambda job: ibm.unlisted.clear() if job.polls > 2 else None
    assert (solve(GRAPH, **RUN).qpu_seconds, sum(runs(ibm))) == (2 * SECONDS_A_JOB, 2)


def test_a_job_ended_at_its_cap_leaves_the_best_answer_and_a_vanished_job_is_sent_again(ibm, unbroken):
    def on_poll(job):
        if job.id == "job-1":
            job.status, job.failure = "Cancelled", {"reason": "ran too long", "reason_code": 1305}
        if job.id == "job-2":
            job.status = "Cancelled"
            ibm.unlisted.add(job.id)
            return 404, {}

    ibm.on_poll = on_poll
    assert "share of the budget" in solve(GRAPH, **RUN).stopped
    with pytest.raises(JobError, match="job"):
        resume("run")
    assert resume("run")[0].stopped  # a job without a bill counts at its cap
    assert (resume("run", max_qpu_seconds=70)[0].steps, runs(ibm)) == (unbroken, [1, 0, 0, 1])


@pytest.mark.parametrize("named", [None, "hardware"])
def test_a_repeated_call_keeps_its_model_after_the_shipped_one_is_retrained(named, ibm, monkeypatch):
    options = {**RUN, "run_dir": None, "model": named}
    first = solve(GRAPH, **options)
    Path(first.run_dir).rename(Path(first.run_dir).with_name(f"{DEVICE}-under-any-name"))
    retrained = replace(load_model("hardware"), angles=load_model("hardware").angles + 0.01)
    monkeypatch.setattr(
        model_choice, "load_model", lambda given: retrained if isinstance(given, str) else given
    )
    assert (solve(GRAPH, **options), runs(ibm)) == (first, [1, 1])
    assert solve(GRAPH, **{**options, "seed": 2}).steps != first.steps
    assert solve(GRAPH, **{**options, "model": retrained}).steps != first.steps
