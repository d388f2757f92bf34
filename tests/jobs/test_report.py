import json
import pickle
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime

import networkx as nx
import numpy as np
import pytest
import qiskit
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, ReadoutError
from qiskit_ibm_runtime.fake_provider import FakeBoston

from qiskit_qgnn import InputError, load_model, report, resume, solve
from qiskit_qgnn.cli import main
from qiskit_qgnn.jobs.records import Signal
from qiskit_qgnn.plots import plot_report
from qiskit_qgnn.transpile import Profile, load_profile

GRAPH = nx.relabel_nodes(nx.gnp_random_graph(10, 0.55, seed=3), lambda vertex: f"v{vertex}")
WEIGHTS = dict(zip(GRAPH, range(11, 21), strict=True))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return solve(GRAPH, backend="fake_boston", run_dir=folder, seed=1), folder


def test_the_counts_give_the_marginals_and_the_ideal_is_statevectors(finished, capsys):
    result, folder = finished
    assert main(["report", str(folder), "--json"]) == 0
    circuits = json.loads(capsys.readouterr().out)["circuits"]
    assert len(circuits) == len(result.trace) == result.circuits
    for circuit in circuits:
        size = len(circuit["window"])
        ones = [
            sum(count for bits, count in circuit["counts"].items() if bits[~at] == "1") for at in range(size)
        ]
        assert np.divide(ones, circuit["shots"]) == pytest.approx(circuit["marginals"])
        window = nx.empty_graph(circuit["window"])
        window.add_edges_from(GRAPH.subgraph(window).edges)
        state = Statevector(load_model(result.model).circuit(window))
        assert circuit["ideal"] == pytest.approx(
            [state.probabilities([at])[1] for at in range(size)], abs=1e-9
        )
    assert result.steps[0].vertex in [circuit["pick"] for circuit in circuits]
    assert pickle.loads(pickle.dumps(result)).trace == tuple(result.trace)


def test_the_report_states_the_setting_that_a_publication_needs(finished, capsys):
    result, folder = finished
    assert main(["report", str(folder), "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert shown["versions"]["qiskit"] == qiskit.__version__
    assert {"qiskit-qgnn", "qiskit-ibm-runtime", "python"} <= shown["versions"].keys()
    assert datetime.fromisoformat(shown["calibrated_at"]) == FakeBoston().properties().last_update_date
    assert shown["profile"] == load_profile("heron").stored()
    assert (shown["classical_seconds"] > 0, shown["qpu_seconds"]) == (True, result.qpu_seconds)
    assert all(0 < each["two_qubit_depth"] < each["depth"] for each in shown["circuits"])
    for run in (result, report(folder)):
        assert plot_report(run).axes[0].get_title().startswith("rehearsal of fake_boston")


def test_the_signal_counts_the_circuits_that_it_could_not_check(finished):
    records = list(finished[0].trace)
    blind = [replace(each, ideal=None) for each in records]
    assert str(Signal.of([*records[:-2], *blind[-2:]])).endswith(
        "2 circuits could not be checked, for lack of ideal values"
    )
    assert str(Signal.of(blind)).startswith("cannot be judged")


def test_the_summary_tells_signal_from_noise(finished):
    assert "clear signal" in str(finished[0])
    assert "with no signal" in str(finished[0])
    noise = NoiseModel()
    noise.add_all_qubit_readout_error(ReadoutError([[0.5, 0.5]] * 2))
    assert "no signal" in str(solve(GRAPH, backend=AerSimulator(noise_model=noise), model="hardware", seed=1))


def test_the_exact_backend_keeps_a_bounded_trace():
    result = solve(nx.gnp_random_graph(120, 0.5, seed=1), width=8, rounds=400, check=False, seed=1)
    assert result.circuits > len(result.trace) == 1000
    assert result.trace[0].marginals == pytest.approx(result.trace[0].ideal, abs=1e-4)


def test_a_weighted_run_stops_resumes_and_reports_its_weights(tmp_path):
    options = {
        "backend": "fake_boston",
        "weight": WEIGHTS,
        "seed": 1,
        "runs": 1,
        "profile": Profile(packing={"enable": False}),
    }
    assert solve(GRAPH, **options, run_dir=tmp_path, max_qpu_seconds=5).stopped
    assert resume(tmp_path, max_qpu_seconds=60) == [solve(GRAPH, **options, max_qpu_seconds=60)]
    for circuit in report(tmp_path).circuits:
        assert circuit.weights == tuple(WEIGHTS[label] for label in circuit.window)
    assert "weight" in str(report(tmp_path))


def sql(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as database:
            database.executescript(statement)

    return change


DAMAGE = {
    "text": lambda path: path.write_text("not a database, but long enough to hold a header" * 9),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:9000]),
    "zeroed": lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\0")),
    "no table": sql("DROP TABLE charges"),
    "no column": sql("ALTER TABLE jobs DROP COLUMN digest"),
    "newer": sql("PRAGMA user_version = 99"),
    "fact": sql("UPDATE facts SET value = '{' WHERE name = 'task'"),
    "empty fact": sql("UPDATE facts SET value = '[1]' WHERE name = 'names'"),
    "shots": sql("UPDATE circuits SET data = x'0102'"),
    "pubs": sql("UPDATE jobs SET pubs = '[]'"),
    "bill": sql("UPDATE charges SET seconds = 'much'"),
}


@pytest.mark.parametrize("command", ["resume", "report"])
@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_journal_gives_one_line_and_is_left_as_it_is(kind, command, finished, tmp_path, capsys):
    path = tmp_path / "journal.sqlite"
    path.write_bytes((finished[1] / path.name).read_bytes())
    DAMAGE[kind](path)
    before = path.read_bytes()
    assert main([command, str(tmp_path)]) == 2
    assert (capsys.readouterr().err.count("\n"), path.read_bytes()) == (1, before)


def test_a_resume_keeps_the_guides_name_and_any_label_and_refuses_another_problem(tmp_path):
    graph = nx.cycle_graph([(date(2020, 1, day), np.int64(day)) for day in range(1, 6)])
    options = {"guide": "control", "backend": "aer", "shots": 50, "runs": 1, "seed": 1, "run_dir": tmp_path}
    first, (again,) = solve(graph, **options), resume(tmp_path)
    assert (again.guide, again.model, again.vertices) == (
        "control",
        "control",
        tuple((str(day), at) for day, at in first.vertices),
    )
    assert json.loads(json.dumps(first.to_dict()))["vertices"] == list(map(list, again.vertices))
    with pytest.raises(InputError, match="another problem"):
        solve(graph, **options, problem="vertex-cover")
