"""Which objects count as paid, and what happens when one returns too little."""

import networkx as nx
import numpy as np
import pytest
from qiskit.primitives import BackendSamplerV2, BaseSamplerV2, StatevectorEstimator, StatevectorSampler
from qiskit.providers import BackendV2, Options
from qiskit.providers.basic_provider import BasicSimulator
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import CouplingMap, Target
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import EstimatorV2
from qiskit_ibm_runtime import QiskitRuntimeService
from qiskit_ibm_runtime.executor_sampler import Sampler
from qiskit_ibm_runtime.fake_provider import FakeManilaV2

from qiskit_qgnn import InputError, JobError, dissipative, estimate, resume, solve, symka, training
from qiskit_qgnn.backends import free, make_executor
from qiskit_qgnn.qnn import GraphQNN, encode
from qiskit_qgnn.transpile import generate_pass_manager
from tests.ibm.stand_in import DEVICE

GRAPH = nx.complete_multipartite_graph(2, 2, 2)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


class CountsOnly(BackendV2):
    """It cannot fetch a job again. `spoil` may change each result."""

    max_circuits = 2

    def __init__(self, spoil=lambda result: None, coupling=None):
        super().__init__(name="a vendor/trap")
        self.spoil, self.circuits = spoil, []
        self._target = Target.from_configuration(["rx", "ry", "rz", "rxx", "measure"], 8, coupling)

    @property
    def target(self):
        return self._target

    @classmethod
    def _default_options(cls):
        return Options(shots=1024)

    def run(self, circuits, shots, seed_simulator=1):
        assert len(circuits) <= self.max_circuits
        self.circuits += circuits
        job = AerSimulator().run(circuits, shots=shots, seed_simulator=seed_simulator)
        self.spoil(job.result())
        return job


class UnknownSampler(BaseSamplerV2):
    calls = 0

    def run(self, pubs, *, shots=None):
        self.calls += 1
        return StatevectorSampler(seed=1).run(pubs, shots=shots)


class BraketLocalBackend(CountsOnly):
    """Known by its name."""


@pytest.mark.parametrize(
    "make",
    [
        AerSimulator,
        BasicSimulator,
        BraketLocalBackend,
        EstimatorV2,
        FakeManilaV2,
        StatevectorEstimator,
        lambda: GenericBackendV2(3, seed=1),
        lambda: BackendSamplerV2(backend=AerSimulator()),
        lambda: Sampler(FakeManilaV2()),
        lambda: free(CountsOnly()),
        lambda: free(UnknownSampler()),
    ],
)
def test_a_local_backend_needs_no_budget(make):
    result = solve(nx.path_graph(4).subgraph([0, 1, 3]), backend=make(), runs=1, seed=1)
    assert (result.size, result.circuits > 0, result.is_billed, result.run_dir) == (2, True, False, None)


def test_ibms_devices_cannot_be_marked_free(ibm):
    with pytest.raises(InputError, match="without free"):
        make_executor(free(QiskitRuntimeService().backend(DEVICE)))


@pytest.mark.parametrize("kind", [CountsOnly, UnknownSampler])
def test_every_call_that_runs_circuits_needs_max_shots_and_keeps_to_it(kind):
    data = dissipative.unitary(4, 2, qubits=(1, 1), seed=1)
    recipe = training.Recipe(
        ansatz={"layers": 1}, stages=[{"data": [{"vertices": [3], "count": 2}], "steps": 1}]
    )
    calls = [
        lambda **given: GraphQNN(3, 1, **given).forward(encode(nx.path_graph(3)), np.ones(10)),
        lambda **given: dissipative.fit_on_shots("1,1", data, epochs=1, **given),
        lambda **given: training.train(recipe, **given),
    ]
    backend = kind()
    for call in calls:
        with pytest.raises(InputError, match="give max_shots"):
            call(backend=backend, shots=100)
        with pytest.raises(JobError, match="0 of 99 are spent"):
            call(backend=backend, shots=100, max_shots=99)
    assert not getattr(backend, "circuits", None)
    assert not getattr(backend, "calls", None)


@pytest.mark.parametrize("kind", [CountsOnly, UnknownSampler])
def test_a_paid_backend_is_planned_for_its_shots_and_is_not_paid_twice(kind):
    graph, backend = nx.gnp_random_graph(30, 0.15, seed=1), kind()
    options = {
        "problem": "independent-set",
        "backend": backend,
        "shots": 50,
        "width": 5,
        "seed": 1,
        "check": False,
    }
    forecast, result = estimate(graph, max_shots=3000, **options), solve(graph, max_shots=3000, **options)
    assert (result.stopped, len(result.runs) > 1) == (None, True)
    assert max(forecast.total_shots, result.total_shots) <= 3000
    assert result.total_shots == 50 * result.circuits
    assert solve(graph, **options).total_shots == result.total_shots


@pytest.mark.parametrize(
    "spoil",
    [
        lambda result: setattr(result.results[0].data, "counts", {}),
        lambda result: (
            delattr(result.results[0].data, "counts") or result.results[0].data._data_attributes.clear()
        ),
        lambda result: result.results.clear(),
        lambda result: (
            setattr(result.results[0].data, "counts", {"0x1": 9}),
            result.results[0].header.update(memory_slots=2, creg_sizes=[["meas", 2]]),
        ),
        lambda result: setattr(result.results[0], "success", False),
    ],
)
@pytest.mark.parametrize("is_free", [True, False])
def test_missing_data_is_an_error_and_never_zeros(spoil, is_free):
    options = (
        {"backend": free(CountsOnly(spoil))}
        if is_free
        else {"backend": CountsOnly(spoil), "max_shots": 10**5}
    )
    with pytest.raises(JobError, match=r"no shots|no counts|lack|fewer than"):
        solve(GRAPH, runs=1, seed=1, **options)


def test_a_job_that_cannot_be_fetched_again_is_not_sent_again_unasked(tmp_path):
    class Interrupting(CountsOnly):
        def run(self, circuits, **options):
            job = super().run(circuits, **options)
            job.result = interrupt
            return job

    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(GRAPH, backend=Interrupting(), max_shots=10**5, runs=1, seed=1, run_dir=tmp_path / "run")
    backend = CountsOnly()
    with pytest.raises(JobError, match="may have been billed"):
        resume(tmp_path / "run", backend=backend)
    assert not backend.circuits


@pytest.mark.parametrize("coupling", [None, CouplingMap.from_full(8)])
def test_all_pairs_take_one_gate_for_each_coupling(coupling):
    circuit = symka(nx.gnp_random_graph(7, 0.5, seed=1), 2)
    assert generate_pass_manager(CountsOnly(coupling=coupling)).run(circuit).count_ops()["rxx"] == 42


def test_a_higher_budget_that_is_declined_leaves_the_runs_plan(tmp_path):
    graph, backend = nx.gnp_random_graph(40, 0.15, seed=1), CountsOnly()
    options = {"problem": "independent-set", "shots": 10, "width": 4, "check": False, "seed": 1}
    first = solve(graph, backend=backend, max_shots=300, run_dir=tmp_path / "run", **options)
    assert "coarser" in first.notes[-1]
    with pytest.raises(InputError, match="not confirmed"):
        resume(tmp_path / "run", backend=backend, max_shots=10**5, confirm=lambda _: False)
    assert resume(tmp_path / "run", backend=backend) == [first]
