"""IonQ's real client against a stand-in, as one of the vendors that bill by the shot."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from qiskit import transpile
from qiskit.primitives import BackendEstimatorV2, BackendSamplerV2
from qiskit.quantum_info import Statevector

from qiskit_qgnn import InputError, JobError, estimate, load_model, report, resume, solve, symka
from qiskit_qgnn.backends import free, make_executor
from qiskit_qgnn.cli import main
from qiskit_qgnn.transpile import generate_pass_manager
from tests.vendors.ionq_stand_in import TOKEN, IonqStandIn, client_environment, connect

pytestmark = pytest.mark.filterwarnings("ignore:Transpiler default optimization_level")

GRAPH = nx.complete_multipartite_graph(2, 2, 2)  # two levels
RUN = {"runs": 1, "shots": 500, "seed": 1, "run_dir": "run"}
COMMAND = shlex.split(
    "solve graph.txt --backend my_ion_trap:device --runs 1 --shots 500 --seed 1 --run-dir run"
)


@pytest.fixture
def ionq(tmp_path, monkeypatch, write):
    server = IonqStandIn()
    for name, value in {**client_environment(server.url), "HOME": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    write("my_ion_trap.py", "from tests.vendors.ionq_stand_in import connect\n\ndevice = connect()\n")
    write("graph.txt", "p edge 6 12\n" + "".join(f"e {u + 1} {v + 1}\n" for u, v in GRAPH.edges))
    yield server
    sys.modules.pop("my_ion_trap", None)
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    "make",
    [
        lambda: connect("simulator"),
        connect,
        lambda: connect(gateset="native"),
        lambda: BackendSamplerV2(backend=connect()),
        lambda: BackendEstimatorV2(backend=connect()),
    ],
    ids=["simulator", "device", "native gates", "sampler", "estimator"],
)
def test_marginals_are_statevectors(make, ionq):
    graph, shots = nx.bull_graph(), 4000
    result = solve(graph, backend=make(), shots=shots, max_shots=3 * shots, runs=1, seed=1)
    state = Statevector(load_model(result.model).circuit(graph))
    expected = [state.probabilities([at])[1] for at in range(5)]
    assert result.trace[0].scores == pytest.approx(expected, abs=2.5 / np.sqrt(shots))
    assert (result.size, result.is_billed, result.total_shots) == (3, True, ionq.billed_shots())
    assert Path(result.run_dir).parent.name == "qgnn-runs"


def test_nothing_is_sent_without_a_budget_and_consent(ionq):
    device, shown = connect(), []
    with pytest.raises(InputError, match=r"give max_shots.*free\(backend\)"):
        solve(GRAPH, backend=device, **RUN)
    with pytest.raises(InputError, match="counts as paid"):
        make_executor(device)
    with pytest.raises(InputError, match="max_qpu_seconds has no effect"):
        solve(GRAPH, backend=device, max_qpu_seconds=9, **RUN)
    with pytest.raises(InputError, match="not confirmed"):
        solve(GRAPH, backend=device, max_shots=5000, confirm=shown.append, **RUN)
    with pytest.raises(InputError, match="give max_shots"):  # a budget that was declined is not kept
        solve(GRAPH, backend=device, **RUN)
    assert shown == [estimate(GRAPH, backend=device, max_shots=5000, **RUN)]
    assert (shown[0].total_shots, shown[0].jobs, shown[0].qpu_seconds, shown[0].fidelity) == (
        1000,
        2,
        None,
        None,
    )
    assert ionq.submissions == 0


def test_the_command_prices_and_asks(ionq, capsys):
    assert main([*COMMAND, "--dry-run"]) == 0
    assert "2 jobs and 1,000 shots" in capsys.readouterr().out
    assert (main(COMMAND), ionq.submissions) == (2, 0)
    assert main([*COMMAND, "--max-shots", "1000", "--yes", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["total_shots"] == ionq.billed_shots() == 1000


def test_the_shots_stop_at_the_budget_and_count_across_resumes(ionq):
    first = solve(GRAPH, backend=connect(), max_shots=900, **RUN)
    assert (first.size, ionq.billed_shots()) == (3, 500)
    assert "500 of 900 are spent" in first.stopped
    assert resume("run", backend=connect())[0].stopped
    (last,) = resume("run", backend=connect(), max_shots=1000)
    assert (last.stopped, last.total_shots, ionq.billed_shots()) == (None, 1000, 1000)
    found = report("run")
    assert ("1,000 paid shots" in str(found), "qiskit-ionq" in found.versions) == (True, True)


def killed_command(ionq, hook):
    """Runs the command, and kills it where the hook says so."""
    root = str(Path(__file__).parents[2])
    script = f"import sys; sys.path.append({root!r}); import tests.loopback, qiskit_qgnn.cli as c; c.main()"
    process = subprocess.Popen([sys.executable, "-c", script, *COMMAND, "--max-shots", "5000", "--yes"])

    def kill():
        process.kill()
        process.wait()

    hook(kill)
    try:
        assert process.wait(120) == -signal.SIGKILL
    finally:
        process.kill()
    ionq.on_submit, ionq.on_poll = lambda number, store: None, lambda job: None


def test_a_run_that_is_killed_while_it_waits_resumes_without_paying_twice(ionq, capsys):
    def hook(kill):
        ionq.on_poll = lambda job: kill() if job["id"] == "job-1" else None

    killed_command(ionq, hook)
    assert main(["resume", "run", "--backend", "my_ion_trap:device", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["quantum_picks"], result["stopped"], ionq.submissions) == (2, None, 2)
    assert result["total_shots"] == ionq.billed_shots()


def test_a_run_that_is_killed_before_it_hears_the_jobs_id_pays_again_only_when_told(ionq):
    def hook(kill):
        ionq.on_submit = lambda number, store: (store(), kill())[0] if number == 2 else None

    killed_command(ionq, hook)
    with pytest.raises(JobError, match=r"may have been billed.*higher max_shots") as caught:
        resume("run", backend=connect())
    assert ionq.jobs[1]["input"]["circuits"][0]["name"].rpartition("-")[0] in str(caught.value)
    assert ionq.submissions == 2
    with pytest.raises(InputError, match="not confirmed"):
        resume("run", backend=connect(), max_shots=6000, confirm=lambda _: "n")
    with pytest.raises(JobError, match="may have been billed"):
        resume("run", backend=connect())
    (result,) = resume("run", backend=connect(), max_shots=5001)
    assert result.total_shots == ionq.billed_shots() == 1500


def test_a_refusal_costs_nothing_and_shows_no_key(ionq):
    ionq.on_submit = lambda number, store: (
        (401, {"message": f"Invalid API key: {TOKEN}"}) if number == 1 else None
    )
    with pytest.raises(JobError, match="could not submit") as caught:
        solve(GRAPH, backend=connect(), max_shots=1000, **RUN)
    assert TOKEN not in str(caught.value)
    assert solve(GRAPH, backend=connect(), max_shots=1000, **RUN).stopped is None


def test_a_failed_job_waits_for_a_resume(ionq):
    ionq.on_poll = lambda job: job.update(status="failed") if job["id"] == "job-0" else None
    with pytest.raises(JobError, match="job-0 failed"):
        solve(GRAPH, backend=connect(), max_shots=5000, **RUN)
    assert ionq.submissions == 1
    assert resume("run", backend=connect())[0].total_shots == 1500


def test_a_simulator_that_is_marked_free_runs_at_once(ionq):
    result = solve(GRAPH, backend=free(connect("simulator")), runs=1, shots=100, seed=1)
    assert (result.size, result.is_billed, result.run_dir, ionq.submissions) == (3, False, None, 2)


@pytest.mark.parametrize("gateset", ["qis", "native"])
@pytest.mark.parametrize("couplings", ["all", "conflicts"])
def test_no_more_two_qubit_gates_than_transpile(couplings, gateset, ionq):
    circuit, device = (
        symka(nx.gnp_random_graph(7, 0.5, seed=1), 2, couplings=couplings),
        connect(gateset=gateset),
    )
    ours = generate_pass_manager(device).run(circuit).num_nonlocal_gates()
    assert ours <= transpile(circuit, device, seed_transpiler=1).num_nonlocal_gates()
    assert gateset == "native" or ours == circuit.num_nonlocal_gates()


def test_a_job_that_the_service_has_lost_is_paid_again_only_when_told(ionq):
    ionq.on_poll = lambda job: (404, {}) if job["id"] == "job-0" else None
    with pytest.raises(JobError, match="could not collect"):
        solve(GRAPH, backend=connect(), max_shots=5000, **RUN)
    with pytest.raises(JobError, match="higher max_shots"):
        resume("run", backend=connect())
    assert ionq.submissions == 1
    assert resume("run", backend=connect(), max_shots=5001)[0].total_shots == 1500


def test_primitives_that_would_read_zeros_or_take_more_shots_are_refused(ionq):
    class Logging(BackendSamplerV2):
        def run(self, pubs, *, shots=None):
            return super().run(pubs, shots=shots)

    ungrouped = BackendEstimatorV2(backend=connect(), options={"abelian_grouping": False})
    for primitive in (Logging(backend=connect()), ungrouped):
        with pytest.raises(InputError, match=r"pass the backend itself|abelian_grouping"):
            solve(GRAPH, backend=primitive, max_shots=5000, **RUN)
