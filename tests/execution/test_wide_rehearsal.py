"""Local models on fake devices: noisy marginals by messages, and the width that a chip bears."""

import networkx as nx
import numpy as np
import pytest
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import CouplingMap

from qiskit_qgnn import estimate, load_model, report, resume, solve
from qiskit_qgnn.backends import BackendOptions, make_executor
from qiskit_qgnn.circuits.templates import window_pub
from qiskit_qgnn.execution import engine_for
from qiskit_qgnn.execution.rehearsal import RehearsalSampler
from qiskit_qgnn.graphs import as_graph
from qiskit_qgnn.graphs.features import whole_window
from qiskit_qgnn.ibm.catalogue import fake_backend
from qiskit_qgnn.plots import plot_chip, plot_report
from qiskit_qgnn.support import deadline
from qiskit_qgnn.support.errors import TooLargeError
from qiskit_qgnn.transpile import Device, Profile

WIDE = {"problem": "independent-set", "model": "wide", "backend": "fake_boston", "seed": 1}


def window_of(graph):
    return whole_window(as_graph(graph), "independent-set")


@pytest.mark.parametrize(("name", "profile"), [("fake_fez", None), ("fake_boston", "heron-fractional")])
def test_messages_agree_with_noisy_states_within_the_sampling_error(name, profile):
    model, shots = load_model("wide"), 2000
    window = window_of(nx.random_labeled_tree(14, seed=4))
    device = Device(fake_backend(name, fractional_gates=bool(profile)), profile, protects=True)
    pub = window_pub(model.ansatz, model.all_angles, window)
    placement = device.place(pub.skeleton)
    pubs, sampler = [(placement.circuit, placement.bind(pub.values))], RehearsalSampler(device, seed=1)
    by_states = sampler.run(pubs, shots=shots).result()[0].data.meas.to_bool_array("little")[0].mean(axis=0)
    data = sampler.run(pubs, shots=8 * shots, most_by_states=0).result()[0].data
    assert list(data) == ["shares"]
    deviations = (data.shares[0] - by_states) / np.sqrt(by_states * (1 - by_states) / shots * 9 / 8)
    assert abs(deviations).max() < 4.5
    assert np.mean(deviations**2) < 2.5


def test_the_estimate_foresees_the_signal_that_is_left():
    graph = nx.gnp_random_graph(44, 0.11, seed=5)
    graph = nx.k_core(graph, 2)
    expected = estimate(graph, runs=1, **WIDE)
    model, windows = load_model("wide"), [window_of(graph)]
    ideal = make_executor("messages").marginals(model, windows)[0]
    found = make_executor("fake_boston").marginals(model, windows)
    assert expected.qubits == len(graph)
    assert expected.fidelity < 0.3 < expected.signal < 0.9
    assert np.polyfit(ideal, found[0], 1)[0] == pytest.approx(expected.signal, abs=0.07)
    assert found.readings[0].counts() == {}


def test_a_wide_run_is_reported_resumed_and_drawn(tmp_path):
    graph = nx.random_regular_graph(3, 44, seed=3)
    result = solve(graph, runs=1, shots=500, run_dir=tmp_path, check=False, **WIDE)
    first = result.trace[0]
    assert (len(first.window), len(set(first.qubits)), first.shots, first.counts) == (44, 44, 500, {})
    assert result.repaired is None
    assert any("no bit strings" in note for note in result.notes)
    assert result.signal.is_clear
    assert (result.signal.unchecked, result.signal.approximate > 0) == (0, True)
    found = report(tmp_path)
    assert (found.signal, found.circuits[0].scores) == (result.signal, first.scores)
    assert "rehearsed by messages, picked" in str(found)
    assert "the 24 highest of 44 vertices" in str(found)
    assert resume(tmp_path) == [result]
    assert len(plot_report(found).axes[0].get_xticks()) == 24
    assert len(plot_chip(first, "fake_boston").axes[0].collections[2].get_offsets()) == 44


def test_a_graph_too_dense_to_route_gets_narrower_windows_and_says_so():
    graph = nx.gnp_random_graph(50, 0.2, seed=1)
    result = solve(
        graph, runs=1, shots=200, max_qpu_seconds=8, check=False, **{**WIDE, "backend": "fake_fez"}
    )
    assert max(len(each.window) for each in result.trace) <= result.width < 50
    assert any("too dense to route" in note and f"up to {result.width} " in note for note in result.notes)


def test_a_graph_larger_than_the_chip_gets_all_its_qubits():
    assert estimate(nx.cycle_graph(400), runs=1, **WIDE).qubits == 155  # one of the 156 is dead


def test_a_wide_circuit_gives_no_bit_strings():
    model, windows = load_model("wide"), [window_of(nx.path_graph(30))]
    with pytest.raises(TooLargeError, match="up to 22 interacting qubits"):
        make_executor("fake_boston").probabilities(model, windows)


def test_fractional_gates_are_rehearsed_at_any_width():
    model, windows = load_model("wide"), [window_of(nx.random_labeled_tree(40, seed=1))]
    engine = engine_for(BackendOptions(backend="fake_boston", profile="heron-fractional"))
    ideal = make_executor("messages").marginals(model, windows)[0]
    assert engine.marginals(model, windows)[0] == pytest.approx(ideal, abs=0.09)


def test_a_time_limit_gives_the_best_answer_so_far():
    graph, calls = nx.random_regular_graph(3, 40, seed=1), []

    def end_the_time_after_a_circuit(progress):
        if progress.circuits:
            calls.append(deadline._deadline.set(0))

    result = solve(
        graph, shots=50, time_limit=600, check=False, progress=end_the_time_after_a_circuit, **WIDE
    )
    assert calls
    assert result.stopped
    assert result.signal.approximate


def test_the_signal_is_that_of_the_whole_circuit_under_any_router():
    graph = nx.random_regular_graph(3, 30, seed=1)
    assert estimate(graph, runs=1, profile=Profile(routing={"method": "sabre"}), **WIDE).signal >= 0.45


def test_a_simulator_with_a_coupling_map_gets_windows_that_a_state_can_hold():
    simulator = GenericBackendV2(64, coupling_map=CouplingMap.from_grid(8, 8), seed=1)
    graph = nx.random_regular_graph(3, 40, seed=1)
    assert estimate(graph, runs=1, **{**WIDE, "backend": simulator}).qubits <= 16
