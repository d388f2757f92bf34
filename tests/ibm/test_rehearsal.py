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
from qiskit_qgnn.circuits import Ansatz, graph_pub
from qiskit_qgnn.execution.readings import Reading
from qiskit_qgnn.ibm.limits import check_pub
from qiskit_qgnn.ibm.pauli_frames import NotLayeredError, PauliProgram
from qiskit_qgnn.ibm.rehearsal import AerProgram, RehearsalSampler, fake_backend, used_part
from qiskit_qgnn.simulator import marginals
from qiskit_qgnn.transpile import Device
from tests.reference.graphs import bits, is_clique

SHOTS = 20_000


def gate_error(name, qubits):
    return 0.0 if name == "rz" else 0.002 * len(qubits) ** 2 * (1 + qubits[0] % 2)


def noisy_distribution(circuit):
    """Each gate, then the Kraus operators of depolarising noise with its average error."""
    state, read = DensityMatrix.from_int(0, 2**circuit.num_qubits), {}
    for instruction in circuit.data:
        qubits = tuple(circuit.find_bit(qubit).index for qubit in instruction.qubits)
        if instruction.name == "measure":
            read[circuit.find_bit(instruction.clbits[0]).index] = qubits[0]
            continue
        state, size = state.evolve(instruction.operation, qubits), 2 ** len(qubits)
        if wrong := gate_error(instruction.name, qubits) * (size + 1) / size:
            weights = np.sqrt([1 - wrong] + [wrong / (size**2 - 1)] * (size**2 - 1))
            state = state.evolve(
                Kraus(list(weights[:, None, None] * pauli_basis(len(qubits)).to_matrix(array=True))), qubits
            )
    return state.probabilities([read[bit] for bit in sorted(read)])


@pytest.mark.parametrize(
    ("name", "profile", "ansatz", "kind"),
    [
        ("fake_boston", None, Ansatz(layers=2), PauliProgram),
        ("fake_boston", None, Ansatz(layers=2), AerProgram),
        ("fake_boston", "heron-fractional", Ansatz(layers=2), PauliProgram),
        ("fake_sherbrooke", None, Ansatz(layers=2), PauliProgram),
        ("fake_manila", None, Ansatz(name="asymka", layers=1), AerProgram),
    ],
)
def test_noisy_shots_match_the_density_matrix(name, profile, ansatz, kind, rng):
    pub = graph_pub(ansatz, rng.normal(size=ansatz.num_angles), bits(nx.lollipop_graph(3, 1)))
    placement = Device(fake_backend(name, fractional_gates=bool(profile)), profile).place(pub.skeleton)
    circuit, (values,) = used_part(placement.circuit)[0], placement.bind(pub.values)
    expected = noisy_distribution(circuit.assign_parameters(values))
    found = (
        np.bincount(kind(circuit, gate_error).sample(values, SHOTS, rng) @ [1, 2, 4, 8], minlength=16) / SHOTS
    )
    assert (abs(found - expected) < 5 * np.sqrt(expected * (1 - expected) / SHOTS)).all()


def test_a_circuit_outside_the_fast_method_goes_to_aer():
    bell = QuantumCircuit(2)
    bell.h(0)
    bell.cx(0, 1)
    bell.measure_all()
    with pytest.raises(NotLayeredError):
        PauliProgram(used_part(bell)[0], gate_error)
    device = Device(fake_backend("fake_boston"))
    counts = (
        RehearsalSampler(device, seed=1).run([device._manager.run(bell)]).result()[0].data.meas.get_counts()
    )
    assert 1900 < counts["00"] + counts["11"] < 2000


@pytest.mark.parametrize("kind", ["exact", "parities"])
def test_readout_correction_restores_the_order_of_marginals(kind):
    errors, true = np.array([[0.01, 0.2], [0.1, 0.02]]), np.array([0.6, 0.55])
    seen = true * (1 - errors[:, 1]) + (1 - true) * errors[:, 0]
    data = np.kron([1 - seen[1], seen[1]], [1 - seen[0], seen[0]]) if kind == "exact" else 1 - 2 * seen
    reading = Reading(kind, data[None], errors)
    assert seen[0] < seen[1]
    assert reading.corrected("marginals")[0] == pytest.approx(true)
    assert kind != "exact" or reading.corrected("probabilities")[0] == pytest.approx(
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
    assert 4 <= torino.qubits < boston.qubits <= 16
    assert boston.qpu_seconds < 60
    assert berlin.qpu_seconds / berlin.circuits > 5 * boston.qpu_seconds / boston.circuits


def test_a_rehearsal_keeps_a_budget_and_resumes_with_any_labels(tmp_path):
    graph = nx.relabel_nodes(nx.complete_multipartite_graph(2, 2, 2, 2), lambda vertex: ("v", vertex))
    options = {"backend": "fake_boston", "runs": 1, "seed": 1}
    stopped = solve(graph, **options, run_dir=tmp_path, max_qpu_seconds=4)
    assert (stopped.jobs, bool(stopped.stopped), is_clique(graph, stopped.vertices)) == (1, True, True)
    assert resume(tmp_path, max_qpu_seconds=60) == [solve(graph, **options, max_qpu_seconds=60)]


def test_what_a_device_would_reject_is_refused_before_sending():
    backend = fake_backend("fake_boston", fractional_gates=True)
    pub = graph_pub(Ansatz(layers=1), np.ones(10), bits(nx.path_graph(3)))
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
