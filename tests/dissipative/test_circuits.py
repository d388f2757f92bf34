import numpy as np
import pytest
from qiskit.primitives import StatevectorSampler
from qiskit.quantum_info import DensityMatrix, random_density_matrix, random_statevector, state_fidelity
from qiskit_machine_learning.primitives import QMLSampler

from qiskit_qgnn import JobError
from qiskit_qgnn.dissipative import (
    Network,
    can,
    fit,
    fit_on_shots,
    line,
    measure_distance,
    measure_fidelity,
    measure_score,
    to_circuits,
    unitary,
)
from qiskit_qgnn.dissipative.ascent import Ascent, Trial
from qiskit_qgnn.support.seeds import stream


@pytest.mark.parametrize("perceptron", ["generic", "can"])
@pytest.mark.parametrize(
    ("layers", "qubits", "count"), [("2,3r,2", 5, 2), ("2,3r,3r,2", 6, 4), ("1,2,2r,1,2", 4, 2)]
)
def test_the_circuits_reproduce_the_exact_output(perceptron, layers, qubits, count):
    network = Network.random(layers, perceptron=perceptron, seed=1)
    state = random_density_matrix(2 ** network.architecture.widths[0], seed=1)
    branches = to_circuits(network)
    mixture = 0
    for branch in branches:
        n = branch.circuit.num_qubits
        final = (
            DensityMatrix.from_int(0, 2 ** (n - state.num_qubits))
            .tensor(state)
            .evolve(branch.circuit)
            .data.reshape([2] * 2 * n)
        )
        # Trace out the other qubits, and put the outputs in their order.
        kept = [n - 1 - qubit for qubit in reversed(branch.output_qubits)]
        axes = [*range(n), *(n + axis if axis in kept else axis for axis in range(n))]
        mixture += branch.probability * np.einsum(final, axes, kept + [n + axis for axis in kept]).reshape(
            2 ** len(kept), -1
        )
    assert abs(mixture - network.predict(state).data).max() < 1e-10
    assert (max(branch.circuit.num_qubits for branch in branches), len(branches)) == (qubits, count)


@pytest.mark.parametrize("backend", ["aer", StatevectorSampler()])
@pytest.mark.parametrize("perceptron", ["generic", "can"])
def test_shot_estimates_lie_within_five_sigma(backend, perceptron):
    data = unitary(4, 3, qubits=(1, 1), seed=1)
    network = fit("1,2r,1", data, perceptron=perceptron, gamma=0, epochs=30, seed=1)
    states = [random_density_matrix(2, seed=2), random_statevector(2, seed=3)]
    target = random_statevector(2, seed=4)
    first, second = network.predict(states)
    options = {"backend": backend, "shots": 2000, "seed": 1}
    for found, exact in (
        (measure_fidelity(network, states[0], target, **options), state_fidelity(first, target)),
        (measure_distance(network, *states, **options), np.linalg.norm((first - second).data) ** 2),
        (measure_score(network, data, **options), network.score(data)),
    ):
        assert abs(found.value - exact) < 5 * found.error < 0.15


def test_error_bars_match_the_spread_of_repeats():
    network = Network.random("1,1", seed=1)
    found = [measure_fidelity(network, [1, 0], [0, 1], shots=200, seed=seed) for seed in range(60)]
    assert np.std([each.value for each in found]) == pytest.approx(found[0].error, rel=0.4)


def test_parameter_shift_takes_the_exact_gradients_step():
    data = line(3, 2, qubits=(1, 1), seed=1)
    start = Network.random("1,1r,1", perceptron="can", seed=stream(1, 0))
    ascent = Ascent([Trial(start, data, data.labelled, data.test, -0.5)], adaptive=True)
    (gradient,) = can.angle_gradients(start.architecture, ascent.weights[0], *ascent.slopes()[1:])
    trained = fit_on_shots(
        "1,1r,1", data, gamma=-0.5, epochs=1, learning_rate=0.1, backend=QMLSampler(), seed=1
    )
    assert (trained.weights[0] - start.weights[0]) == pytest.approx(
        0.1 * gradient / (abs(gradient) + 1e-8), abs=1e-6
    )


def test_training_from_shots_alone():
    data = unitary(8, 4, qubits=(1, 1), seed=1)
    network = fit_on_shots("1,1", data, shots=200, seed=1)
    assert network.history["labelled_fidelity"][0] < 0.8
    assert network.score(data) > 0.9


def test_a_device_run_uses_the_journal_and_the_budget(ibm):
    data, options = unitary(3, 1, qubits=(1, 1), seed=1), {"backend": "ibm_boston", "shots": 64, "epochs": 2}
    with pytest.raises(JobError, match="3 of 4 are spent"):
        fit_on_shots("1,1,1", data, max_qpu_seconds=4, **options)
    network = fit_on_shots("1,1,1", data, max_qpu_seconds=20, **options)
    assert [job.runs for job in ibm.jobs] == [1, 1]
    found = measure_score(network, data, backend="ibm_boston")
    assert abs(found.value - network.score(data)) < 5 * found.error + 0.01


def test_a_can_network_under_device_noise():
    data = unitary(6, 4, qubits=(1, 1), seed=1)
    network = fit("1,2r,1", data, perceptron="can", gamma=0, epochs=100, seed=1)
    assert (
        0.85
        < measure_score(network, data, backend="fake_boston", shots=500, seed=1).value
        < network.score(data) + 0.02
    )
