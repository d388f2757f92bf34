import itertools
import os
import subprocess
import sys
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.primitives import BackendEstimatorV2
from qiskit.quantum_info import DensityMatrix, Kraus, pauli_basis
from qiskit_ibm_runtime.executor_sampler import Sampler
from qiskit_ibm_runtime.fake_provider import FakeManilaV2

from qiskit_qgnn import InputError, estimate, load_model, resume, solve
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits import AsymKA, SymKA, qaoa
from qiskit_qgnn.circuits.templates import window_pub
from qiskit_qgnn.execution.noisy_states import sample_bits
from qiskit_qgnn.execution.pauli_frames import NotLayeredError, PauliProgram
from qiskit_qgnn.execution.rehearsal import (
    AerProgram,
    RehearsalSampler,
    decay_chances,
    measured_parts,
    noisy_operations,
)
from qiskit_qgnn.ibm.catalogue import fake_backend
from qiskit_qgnn.ibm.limits import check_pub
from qiskit_qgnn.jobs.readings import Reading
from qiskit_qgnn.simulator import marginals
from qiskit_qgnn.support import deadline
from qiskit_qgnn.transpile import Device, Profile
from tests.reference.graphs import bits, is_clique

SHOTS = 20_000


def with_strong_noise(operations):
    def error(each):
        return (
            0.0
            if each.gate.name in ("rz", "measure")
            else 0.002 * len(each.qubits) ** 2 * (1 + each.qubits[0] % 2)
        )

    return [
        each._replace(error=error(each), decays=tuple((at, (0.002, 0.004, 0.01)) for at, _ in each.decays))
        for each in operations
    ]


def noisy_distribution(operations, values):
    """Each decay, each gate, then the Kraus operators of depolarising noise with its average error."""
    state, read = DensityMatrix.from_int(0, 16), {}

    def mixed(chances, qubits):
        paulis = pauli_basis(len(qubits)).to_matrix(array=True)
        return state.evolve(
            Kraus(list(np.sqrt([1 - sum(chances), *chances])[:, None, None] * paulis)), qubits
        )

    for gate, qubits, bit, error, decays in operations:
        for qubit, chances in decays:
            state = mixed(chances, [qubit])
        if bit is not None:
            read[bit] = qubits[0]
            continue
        angles = [float(each.bind_all(values)) if hasattr(each, "bind_all") else each for each in gate.params]
        state, size = state.evolve(gate.operation.base_class(*angles), qubits), 2 ** len(qubits)
        if error:
            state = mixed([error * (size + 1) / size / (size**2 - 1)] * (size**2 - 1), qubits)
    return state.probabilities([read[bit] for bit in sorted(read)])


@pytest.mark.parametrize(
    ("name", "profile", "ansatz", "kind"),
    [
        ("fake_boston", None, SymKA(layers=2), PauliProgram),
        ("fake_boston", None, SymKA(layers=2), AerProgram),
        ("fake_boston", "heron-fractional", SymKA(layers=2), PauliProgram),
        ("fake_sherbrooke", None, SymKA(layers=2), PauliProgram),
        ("fake_boston", None, qaoa(2), partial(PauliProgram, from_plus=True)),
        ("fake_manila", None, AsymKA(layers=1), AerProgram),
    ],
)
def test_noisy_shots_match_the_density_matrix(name, profile, ansatz, kind, rng):
    graph = nx.lollipop_graph(3, 1) if isinstance(ansatz, SymKA | AsymKA) else nx.empty_graph(4)
    pub = window_pub(ansatz, rng.normal(size=ansatz.num_angles), bits(graph))
    device = Device(fake_backend(name, fractional_gates=bool(profile)), profile)
    placement = device.place(pub.skeleton)
    circuit, (values,) = placement.circuit, placement.bind(pub.values)
    ((_, operations),) = measured_parts(
        with_strong_noise(noisy_operations(circuit, device)), circuit.num_qubits
    )
    assert any(each.decays for each in operations)
    expected = noisy_distribution(operations, dict(zip(circuit.parameters, values.tolist(), strict=True)))
    program = kind(operations, 4, {parameter: at for at, parameter in enumerate(circuit.parameters)})
    sample = program.sample if kind is AerProgram else partial(sample_bits, program)
    found = np.bincount(sample(values, SHOTS, rng) @ [1, 2, 4, 8], minlength=16) / SHOTS
    assert (abs(found - expected) < 5 * np.sqrt(expected * (1 - expected) / SHOTS)).all()


def test_a_circuit_outside_the_fast_method_goes_to_aer():
    bell = QuantumCircuit(2)
    bell.h(0)
    bell.cx(0, 1)
    bell.measure_all()
    device = Device(fake_backend("fake_boston"))
    with pytest.raises(NotLayeredError):
        PauliProgram(noisy_operations(bell, device), 2, {})
    counts = (
        RehearsalSampler(device, seed=1).run([device._manager.run(bell)]).result()[0].data.meas.get_counts()
    )
    assert 1900 < counts["00"] + counts["11"] < 2000


@pytest.mark.parametrize("kind", ["exact", "parities"])
def test_readout_correction_restores_the_order_of_marginals(kind):
    errors, true = np.array([[0.01, 0.2], [0.1, 0.02]]), np.array([0.6, 0.55])
    seen = true * (1 - errors[:, 1]) + (1 - true) * errors[:, 0]
    data = np.kron([1 - seen[1], seen[1]], [1 - seen[0], seen[0]]) if kind == "exact" else 1 - 2 * seen
    reading = Reading(kind, data, errors, 0)
    assert seen[0] < seen[1]
    assert reading.corrected("marginals") == pytest.approx(true)
    assert kind != "exact" or reading.corrected("probabilities") == pytest.approx(
        np.kron([0.45, 0.55], [0.4, 0.6])
    )


def test_a_rehearsal_removes_the_devices_uneven_readout_bias():
    model, graph = load_model("hardware"), nx.empty_graph(1)
    executor = make_executor("fake_armonk", shots=200_000)
    (found,) = executor.marginals(model, [bits(graph)])
    assert fake_backend("fake_armonk").properties().readout_error(0) > 0.02
    assert found == pytest.approx(marginals(graph, model.angles), abs=0.009)


@pytest.mark.parametrize(
    "make", [lambda device: device, Sampler, lambda device: BackendEstimatorV2(backend=device)]
)
def test_a_device_or_its_primitive_gets_transpiled_circuits(make):
    graph = nx.path_graph(4)
    result = solve(graph, backend=make(FakeManilaV2()), runs=1, shots=4000, seed=1)
    assert result.steps[0].vertex in (1, 2)
    assert result == solve(graph, backend=make(FakeManilaV2()), runs=1, shots=4000, seed=1)


def test_a_noisier_device_gets_a_narrower_default_and_nighthawk_costs_more():
    graph = nx.gnp_random_graph(40, 0.5, seed=1)
    boston, torino, berlin = (
        estimate([graph], backend=f"fake_{name}") for name in ("boston", "torino", "berlin")
    )
    assert 4 <= torino.qubits <= boston.qubits <= 16
    assert boston.qpu_seconds < 60
    assert berlin.qpu_seconds / berlin.circuits > 3 * boston.qpu_seconds / boston.circuits


def test_a_rehearsal_keeps_a_budget_and_resumes_with_any_labels(tmp_path):
    graph = nx.relabel_nodes(nx.complete_multipartite_graph(2, 2, 2, 2), lambda vertex: ("v", vertex))
    options = {"backend": "fake_boston", "runs": 1, "seed": 1, "profile": Profile(packing={"enable": False})}
    stopped = solve(graph, **options, run_dir=tmp_path, max_qpu_seconds=4.5)
    assert (stopped.jobs, bool(stopped.stopped), is_clique(graph, stopped.vertices)) == (1, True, True)
    assert resume(tmp_path, max_qpu_seconds=60) == [solve(graph, **options, max_qpu_seconds=60)]


def test_what_a_device_would_reject_is_refused_before_sending():
    backend = fake_backend("fake_boston", fractional_gates=True)
    pub = window_pub(SymKA(layers=1), np.ones(10), bits(nx.path_graph(3)))
    placement = Device(backend).place(pub.skeleton)
    values = placement.bind(pub.values)
    check_pub((placement.circuit, values), backend)
    for circuit, rows, message in (
        (pub.skeleton.template(), pub.values, "cannot run"),
        (placement.circuit, values + 2, "takes 0 to pi/2"),
        (placement.circuit, values * np.nan, "NaN"),
    ):
        with pytest.raises(InputError, match=message):
            check_pub((circuit, rows), backend)


def test_a_waiting_qubit_loses_its_bloch_vector_by_t1_and_t2():
    x, y, z = decay_chances(3.0, 10.0, 8.0)
    assert (1 - 2 * (x + y), 1 - 2 * (y + z)) == pytest.approx((np.exp(-3 / 10), np.exp(-3 / 8)))


def test_a_circuit_that_is_too_wide_to_rehearse_is_refused_and_can_still_be_priced():
    graph, options = (
        nx.cycle_graph(30),
        {"problem": "independent-set", "backend": "fake_boston", "width": 30, "runs": 1},
    )
    options["model"] = replace(
        load_model("hardware"), provenance={}
    )  # as your own, it may be tried at any width
    with pytest.raises(InputError, match="up to 22 interacting qubits, not 30"):
        solve(graph, **options)
    assert estimate(graph, **options).qubits == 30


def test_a_rehearsal_in_a_forked_child_ends():
    script = """
import multiprocessing, networkx as nx
from qiskit_qgnn import solve

def size(seed):
    return solve(nx.bull_graph(), backend="fake_boston", shots=100, seed=seed).size

size(1)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(size, [2]).get(200))
"""
    threaded = os.environ | {"RAYON_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", script], text=True, env=threaded) == "3\n"


@pytest.mark.parametrize("has_folder", [False, True])
@pytest.mark.parametrize("looks", [0, 3, 60, 110])
def test_a_rehearsal_gives_up_wherever_its_time_runs_out(looks, has_folder, monkeypatch, tmp_path):
    clock = itertools.chain([0] * looks, itertools.count(10**9, 10**9))
    graph = nx.gnp_random_graph(40, 0.15, seed=1)
    solve(nx.path_graph(2), backend="fake_boston", time_limit=0)
    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    options = {"problem": "independent-set", "backend": "fake_boston", "shots": 10, "seed": 1}
    result = solve(graph, time_limit=1e6, run_dir=tmp_path if has_folder else None, **options)
    assert result.stopped == "the time limit was reached"
    assert nx.is_dominating_set(graph, result.vertices)
