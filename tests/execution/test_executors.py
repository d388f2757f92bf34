import networkx as nx
import numpy as np
import pytest
from qiskit.primitives import BackendEstimatorV2, BackendSamplerV2, StatevectorEstimator, StatevectorSampler
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import EstimatorV2, SamplerV2
from qiskit_machine_learning.primitives import QMLEstimator, QMLSampler

from qiskit_qgnn import InputError, Model
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits import SymKA
from qiskit_qgnn.simulator import thread_limit
from tests.reference.clique_circuits import reference_marginals
from tests.reference.graphs import bits

GRAPHS = [nx.bull_graph(), nx.path_graph(3), nx.complete_graph(5), nx.empty_graph(1), nx.lollipop_graph(3, 2)]
MODEL = Model(SymKA(layers=2), np.random.default_rng(5).normal(size=17))
SHOTS = 4000

# The users' own fixed seeds are the trap: left alone, they repeat the same shots.
NOISY = {
    "exact": lambda: "exact",
    "aer": lambda: "aer",
    "aer sampler": lambda: SamplerV2(seed=7),
    "aer estimator": lambda: EstimatorV2(options={"run_options": {"seed_simulator": 7}}),
    "statevector sampler": lambda: StatevectorSampler(seed=7),
    "statevector estimator": lambda: StatevectorEstimator(seed=7),
    "backend sampler": lambda: BackendSamplerV2(backend=AerSimulator(), options={"seed_simulator": 7}),
    "backend estimator": lambda: BackendEstimatorV2(backend=AerSimulator(), options={"seed_simulator": 7}),
}


def largest_error(executor):
    found = executor.marginals(MODEL, [bits(graph) for graph in GRAPHS])
    return max(
        abs(row - reference_marginals(graph, MODEL.angles)).max()
        for row, graph in zip(found, GRAPHS, strict=True)
    )


@pytest.mark.parametrize(
    "backend", ["exact", StatevectorEstimator(), EstimatorV2(), QMLEstimator(), QMLSampler()]
)
def test_exact_backends_match_statevector(backend):
    assert largest_error(make_executor(backend)) < 1e-10


@pytest.mark.parametrize("name", NOISY)
def test_shots_lie_within_five_sigma(name):
    assert 0 < largest_error(make_executor(NOISY[name](), shots=SHOTS, seed=1)) < 5 * 0.5 / np.sqrt(SHOTS)


@pytest.mark.parametrize("name", NOISY)
def test_a_seed_repeats_a_run_but_no_two_rows_or_calls_share_noise(name):
    def run():
        executor = make_executor(NOISY[name](), shots=500, seed=3)
        return np.array([executor.marginals(MODEL, [bits(GRAPHS[0])] * 2) for _ in range(3)]).reshape(6, 5)

    rows = run()
    assert np.array_equal(rows, run())
    # A stream that was only shifted by a shot or two would move no marginal by more than 0.004.
    assert min(abs(rows[i] - rows[j]).max() for i in range(6) for j in range(i)) > 0.005


def test_the_users_primitive_keeps_its_seed():
    sampler = SamplerV2(seed=7)
    largest_error(make_executor(sampler, seed=1))
    assert sampler.seed == 7


def test_a_batch_is_one_call_with_one_pub_for_each_size():
    shapes = []

    class Recording(StatevectorSampler):
        def run(self, pubs, *, shots=None):
            shapes.append([(circuit.num_qubits, len(values)) for circuit, values in pubs])
            return super().run(pubs, shots=shots)

    largest_error(make_executor(Recording(), shots=10))
    assert shapes == [[(5, 3), (3, 1), (1, 1)]]


def test_thread_count_changes_nothing():
    graphs = [bits(nx.gnp_random_graph(10 + seed % 6, 0.5, seed=seed)) for seed in range(30)]
    found = []
    for threads in (1, 3):
        with thread_limit(threads):
            found.append(np.concatenate(make_executor(shots=100, seed=1).marginals(MODEL, graphs)))
    assert np.array_equal(*found)


def test_an_unknown_backend_is_refused():
    with pytest.raises(InputError, match="backend is 'qasm'"):
        make_executor("qasm")
