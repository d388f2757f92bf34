import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qiskit_qgnn import InputError, simulator
from qiskit_qgnn.simulator import expectation_and_gradient, probabilities
from qiskit_qgnn.simulator.symka import narrow, wide
from qiskit_qgnn.simulator.symka.states import SymkaBatch
from tests.reference.clique_circuits import finite_differences, reference_marginals, reference_state
from tests.reference.graphs import bits, small_graphs

ANGLE_KINDS = {
    "random": lambda rng: rng.uniform(-7, 7, 17),
    "zero": lambda rng: np.zeros(17),
    "pi": lambda rng: np.full(17, np.pi),
    "zero or pi": lambda rng: rng.choice([0, np.pi], 17),
    "near the identity": lambda rng: rng.uniform(0, 1e-3, 17),
    "near pi": lambda rng: rng.choice([0, np.pi], 17) + rng.uniform(0, 3e-3, 17),
}


# The sizes reach every remainder of the passes over two and three qubits, inside a row and across rows.
@pytest.mark.parametrize("n", range(1, 15))
def test_outputs_match_statevector(n, rng):
    graph, angles = nx.gnp_random_graph(n, 0.5, seed=n), rng.normal(size=17)
    expected = reference_state(graph, angles)
    assert abs(simulator.statevector(graph, angles) - expected).max() < 1e-10
    assert abs(probabilities(graph, angles) - abs(expected) ** 2).max() < 1e-10
    assert abs(simulator.marginals(graph, angles) - reference_marginals(graph, angles)).max() < 1e-10


@given(small_graphs(), st.sampled_from(list(ANGLE_KINDS)), st.integers(0, 99))
def test_state_matches_on_any_graph_at_awkward_angles(graph, kind, seed):
    angles = ANGLE_KINDS[kind](np.random.default_rng(seed))
    assert abs(simulator.statevector(graph, angles) - reference_state(graph, angles)).max() < 1e-10


@pytest.mark.parametrize("kind", ANGLE_KINDS)
@pytest.mark.parametrize("n", [1, 2, 3, 5])
def test_gradient_matches_finite_differences_of_statevector(kind, n, rng):
    graph = nx.gnp_random_graph(n, 0.5, seed=n)
    angles = ANGLE_KINDS[kind](rng)
    diagonal = rng.normal(size=2**n)

    def expectation(at):
        return diagonal @ abs(reference_state(graph, at)) ** 2

    value, gradient = expectation_and_gradient(graph, angles, diagonal)
    assert value == pytest.approx(expectation(angles), abs=1e-10)
    assert gradient == pytest.approx(finite_differences(expectation, angles), abs=1e-7)


@pytest.mark.parametrize("n", [8, 9, 10, 11, 13, 16])
def test_gradient_across_rows_matches_finite_differences(n, rng):
    graph, angles, diagonal = nx.gnp_random_graph(n, 0.6, seed=n), rng.normal(size=17), rng.normal(size=2**n)
    expected = finite_differences(lambda at: diagonal @ probabilities(graph, at), angles, 1e-6)
    assert expectation_and_gradient(graph, angles, diagonal)[1] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-7), ("single", 2e-3)])
@pytest.mark.parametrize("n", [2, 4, 11])
def test_a_batch_gives_each_graph_its_own_marginals_and_gradient(precision, tolerance, n, rng):
    graphs = [nx.gnp_random_graph(n, 0.5, seed=seed) for seed in range(3)]
    angles, weights = rng.normal(size=17), rng.normal(size=(3, n))
    batch = SymkaBatch([bits(graph) for graph in graphs], angles, precision)
    marginals, gradients = batch.marginals(), batch.marginal_gradients(weights)
    for graph, weight, marginal, gradient in zip(graphs, weights, marginals, gradients, strict=True):
        expected = finite_differences(
            lambda at, g=graph, w=weight: w @ simulator.marginals(g, at), angles, 1e-6
        )
        assert marginal == pytest.approx(reference_marginals(graph, angles), abs=tolerance / 100)
        assert gradient == pytest.approx(expected, abs=tolerance)


def test_samples_follow_the_distribution(rng):
    graph, angles, shots = nx.bull_graph(), rng.normal(size=17), 50_000
    samples = simulator.samples(graph, angles, shots, seed=1)
    expected = abs(reference_state(graph, angles)) ** 2
    assert (
        abs(np.bincount(samples, minlength=32) / shots - expected) < 5 * np.sqrt(expected / shots) + 1e-4
    ).all()
    assert np.array_equal(samples, simulator.samples(graph, angles, shots, seed=1))
    assert abs(np.corrcoef(samples, np.arange(shots))[0, 1]) < 5 / np.sqrt(shots)


def test_a_result_outlives_the_next_call(rng):
    angles = rng.normal(size=10)
    first = probabilities(nx.path_graph(6), angles)
    probabilities(nx.cycle_graph(6), angles)
    assert first == pytest.approx(abs(reference_state(nx.path_graph(6), angles)) ** 2)


@pytest.mark.parametrize(("n", "size"), [(40, r"[\d,.]+ GiB"), (3000, r"over 2\^3004 bytes")])
def test_a_state_past_memory_is_refused_with_its_size(n, size):
    with pytest.raises(InputError, match=f"qubits needs {size}"):
        probabilities(nx.empty_graph(n), np.zeros(10))


@pytest.mark.parametrize(
    ("angles", "diagonal", "message"),
    [
        (np.zeros(9), np.zeros(8), r"3 \+ 7L"),
        (np.full(10, np.nan), np.zeros(8), "NaN"),
        (np.zeros(10), np.zeros(4), "needs 8 real"),
        (np.zeros(10), np.zeros(8, complex), "needs 8 real"),
    ],
)
def test_bad_arrays_are_refused(angles, diagonal, message):
    with pytest.raises(InputError, match=message):
        expectation_and_gradient(nx.path_graph(3), angles, diagonal)


@pytest.mark.parametrize("precision", ["double", "single"])
@pytest.mark.parametrize("n", [5, 8, 14, 15])
def test_the_three_kernels_agree_and_ignore_batches_and_threads(precision, n, rng, monkeypatch):
    graphs, angles = [bits(nx.gnp_random_graph(n, 0.5, seed=seed)) for seed in range(11)], rng.normal(size=17)
    weights = rng.normal(size=(11, n))

    def run(count=11, threads=1):
        with simulator.thread_limit(threads):
            amplitudes = SymkaBatch(graphs[:count], angles, precision).amplitudes()
            batch = SymkaBatch(graphs[:count], angles, precision)
            return np.hstack([amplitudes, batch.marginals(), batch.marginal_gradients(weights[:count])])

    monkeypatch.setattr(wide, "MIN_QUBITS", 14)
    special = run()
    assert np.array_equal(special, run(threads=3))
    assert np.array_equal(special[:2], run(count=2))
    monkeypatch.setattr(wide, "MIN_QUBITS", 99)
    monkeypatch.setattr(narrow, "MAX_QUBITS", 0)
    assert abs(special - run()).max() < (1e-11 if precision == "double" else 1e-3)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_and_threaded_callers_get_the_same_answers(rng):
    graphs, angles = [nx.gnp_random_graph(n, 0.5, seed=n) for n in (19, 12, 19, 7)], rng.normal(size=10)
    with simulator.thread_limit(2):
        expected = np.concatenate([simulator.marginals(graph, angles) for graph in graphs])
        with multiprocessing.get_context("fork").Pool(1) as pool:
            forked = pool.starmap_async(simulator.marginals, [(graph, angles) for graph in graphs]).get(120)
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(simulator.marginals, graphs, [angles] * 4))
    assert np.array_equal(np.concatenate(forked), expected)
    assert np.array_equal(np.concatenate(threaded), expected)
