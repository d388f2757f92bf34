"""Requests that get no answer, sessions, payloads and accounts: none may cost more than was allowed."""

import json
import threading
import time

import networkx as nx
import pytest
from qiskit_ibm_runtime import QiskitRuntimeService

from qiskit_qgnn import InputError, JobError, estimate, report, resume, solve, solve_many
from qiskit_qgnn.cli import main
from qiskit_qgnn.ibm import internals, limits, remote, sender, service
from tests.ibm.stand_in import DEVICE, OPEN_DEVICE, PAID_CRN, SECONDS_A_JOB
from tests.ibm.test_jobs import GRAPH, ONE_LEVEL, RUN


def caps(ibm):
    return sum(job.request["cost"] for job in ibm.jobs)


@pytest.mark.parametrize("budget", [4, 20, 45, 60])
@pytest.mark.parametrize("fault", ["time-out", "502"])
def test_jobs_that_are_taken_and_never_answered_for_stay_within_the_budget(fault, budget, ibm, monkeypatch):
    released = threading.Event()

    def take_silently(number, store):
        store()
        ibm.unlisted.add(ibm.jobs[-1].id)
        if fault == "time-out":
            released.wait()
        return 502, {}

    ibm.on_submit = take_silently
    monkeypatch.setattr(service, "UPLOAD_SECONDS", 1)
    for call in (lambda: solve(ONE_LEVEL, **RUN, max_qpu_seconds=budget), lambda: resume("run")[0]):
        try:
            stopped = call().stopped
        except JobError as error:
            stopped = str(error)
        assert "got no answer" in stopped or "could not submit" in stopped
        assert 0 < caps(ibm) <= budget
    released.set()
    ibm.unlisted.clear()
    submissions, (result,) = ibm.submissions, resume("run")
    assert (result.stopped, result.qpu_seconds, ibm.billed()) == (None, SECONDS_A_JOB, SECONDS_A_JOB)
    assert ibm.submissions == submissions


def test_a_hold_ends_once_no_request_can_still_arrive(ibm, monkeypatch):
    ibm.on_submit = lambda number, store: (502, {}) if number == 1 else None
    assert "got no answer" in solve(ONE_LEVEL, **RUN, max_qpu_seconds=5).stopped
    assert resume("run")[0].stopped
    monkeypatch.setattr(remote, "HOLD_SECONDS", 0)
    assert (resume("run")[0].stopped, ibm.billed()) == (None, SECONDS_A_JOB)


def test_a_request_that_arrives_after_its_retry_has_finished_is_cancelled(ibm):
    late = []

    def on_submit(number, store):
        if number == 1:
            late.append(store)
            return 502, {}

    def on_poll(job):
        if job.status == "Completed" and late:
            late.pop()()

    ibm.on_submit, ibm.on_poll = on_submit, on_poll
    assert solve(GRAPH, **RUN).qpu_seconds == ibm.billed() == 2 * SECONDS_A_JOB
    assert sorted(job.status for job in ibm.jobs) == ["Cancelled", "Completed", "Completed"]


def test_a_job_is_prepared_outside_any_time_out_and_before_its_session(ibm, monkeypatch):
    encode, open_sessions = internals.encode_job, []

    def slowly(*arguments):
        assert threading.current_thread() is threading.main_thread()
        open_sessions.append(sum(each["accepting_jobs"] for each in ibm.sessions))
        time.sleep(0.01)
        return encode(*arguments)

    monkeypatch.setattr(internals, "encode_job", slowly)
    monkeypatch.setattr(sender, "MOST_IDLE_SECONDS", 0.001)
    result = solve(GRAPH, **RUN, mode="session")
    assert (result.stopped, open_sessions, ibm.submissions) == (None, [0, 0], 2)


def test_a_session_that_runs_out_ends_the_search_with_an_answer(ibm):
    def expire(number, store):
        if number == 2:
            ibm.jobs[0].sent_at -= 100
            return 400, {"errors": [{"message": "the session has expired"}]}

    ibm.on_submit = expire
    result = solve(GRAPH, **RUN, mode="session")
    assert (result.size, result.qpu_seconds) == (3, 60)
    assert "60 of 60 are spent" in result.stopped


def test_a_level_is_cut_to_the_payloads_limit_and_a_larger_circuit_is_refused(ibm, monkeypatch):
    graphs = [nx.gnp_random_graph(6, 0.5, seed=seed) for seed in range(4)]
    options = {**RUN, "profile": "heron", "model": "hardware", "max_shots": 10**5}
    solve_many(graphs, **{**options, "run_dir": "whole", "profile": RUN["profile"]})
    largest, jobs = max(len(json.dumps(job.request["params"])) for job in ibm.jobs), len(ibm.jobs)
    ibm.reset()
    monkeypatch.setattr(limits, "MAX_PAYLOAD_BYTES", largest - 1)
    solve_many(graphs, **{**options, "profile": RUN["profile"]})
    assert len(ibm.jobs) > jobs
    monkeypatch.setattr(limits, "MAX_PAYLOAD_BYTES", 1000)
    with pytest.raises(InputError, match="would send"):
        solve_many(graphs, **{**options, "run_dir": "other"})


def test_the_estimate_names_who_pays_and_a_paid_instance_is_never_chosen(ibm, monkeypatch):
    ibm.has_two_instances = True
    monkeypatch.delenv("QISKIT_IBM_INSTANCE")
    forecast = estimate(ONE_LEVEL, backend=OPEN_DEVICE)
    assert (forecast.plan, forecast.instance) == ("open", "my-open")
    assert "the open plan, instance my-open" in str(forecast)
    for backend in (DEVICE, QiskitRuntimeService().backend(DEVICE)):
        with pytest.raises(InputError, match="'my-paid' on the pay-as-you-go plan, which you did not name"):
            solve(ONE_LEVEL, backend=backend)
    assert ibm.submissions == 0
    monkeypatch.setenv("QISKIT_IBM_INSTANCE", PAID_CRN)
    assert estimate(ONE_LEVEL, backend=DEVICE).instance == "my-paid"


def test_the_service_checks_a_job_only_when_asked(ibm, write, capsys):
    command = ["solve", str(write("a.txt", "1 2\n2 3\n1 3\n4 5\n")), "--backend", OPEN_DEVICE, "--dry-run"]
    assert (main(command), ibm.submissions) == (0, 0)
    assert main([*command, "--validate"]) == 0
    assert "found no fault; it expects 2.5 QPU seconds" in capsys.readouterr().out
    assert ([job.request["backend"] for job in ibm.jobs], ibm.billed()) == (["mock_kingston"], 0)
    with pytest.raises(InputError, match="no mock_boston"):
        estimate(ONE_LEVEL, backend=DEVICE, validate=True)


def test_max_shots_holds_on_ibms_service_too(ibm):
    result = solve(GRAPH, **RUN, max_shots=399)
    assert (result.total_shots, report("run").total_shots, len(ibm.jobs)) == (200, 200, 1)
    assert "200 of 399 are spent" in result.stopped


def test_a_retry_that_doubles_one_job_leaves_no_room_for_the_levels_next(ibm, monkeypatch):
    def on_submit(number, store):
        if number == 1:
            store()
            ibm.unlisted.add("job-0")
            return 502, {}
        store()
        for job in ibm.jobs:
            ibm._run(job)
        ibm.unlisted.clear()
        return 200, {"id": ibm.jobs[-1].id}

    ibm.on_submit = on_submit
    monkeypatch.setattr(limits, "MAX_EXECUTIONS", 200)
    results = solve_many([ONE_LEVEL, nx.path_graph(4)], **RUN, max_qpu_seconds=8)
    assert (len(ibm.jobs), ibm.billed(), bool(results[0].stopped)) == (2, 2 * SECONDS_A_JOB, True)
