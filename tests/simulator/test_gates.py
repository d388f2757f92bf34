"""The general simulator, against Qiskit's Statevector."""

import networkx as nx
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter, ParameterVector
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Statevector

from qiskit_qgnn import InputError
from qiskit_qgnn.circuits import Ansatz, AsymKA, SymKA, circuit_gradient, circuit_statevector
from tests.reference.clique_circuits import finite_differences, reference_state
from tests.reference.graphs import bits

STANDARD = [
    gate
    for name, gate in get_standard_gate_name_mapping().items()
    if gate.num_qubits in (1, 2) and name not in ("measure", "reset", "delay")
]


def parametrised_circuit(n, length, rng):
    """Every kind of standard gate, on sums of five shared parameters."""
    angles, circuit = ParameterVector("a", 5), QuantumCircuit(n)
    for angle in angles:
        circuit.ry(angle, int(rng.integers(n)))
    usable = [gate for gate in STANDARD if gate.num_qubits <= n]
    for at in rng.integers(len(usable), size=length):
        gate = usable[at]
        values = [rng.normal() * angles[rng.integers(5)] - angles[0] + rng.normal() for _ in gate.params]
        circuit.append(gate.base_class(*values), rng.permutation(n)[: gate.num_qubits].tolist())
    return circuit


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 7, 11])
def test_random_circuits_equal_statevector(n):
    for seed in range(8):
        circuit = random_circuit(n, 12, max_operands=min(n, 3), seed=seed)
        assert abs(circuit_statevector(circuit) - Statevector(circuit).data).max() < 1e-10


@pytest.mark.parametrize("n", [1, 2, 3, 4, 6, 9])
def test_gradients_equal_finite_differences_of_statevector(n, rng):
    circuit, values, diagonal = parametrised_circuit(n, 80, rng), rng.normal(size=5), rng.normal(size=2**n)

    def expectation(at):
        return Statevector(circuit.assign_parameters(at)).probabilities() @ diagonal

    expected = Statevector(circuit.assign_parameters(values)).data
    assert abs(circuit_statevector(circuit, values) - expected).max() < 1e-10
    value, gradient = circuit_gradient(circuit, values, diagonal)
    assert value == pytest.approx(expectation(values), abs=1e-10)
    assert gradient == pytest.approx(finite_differences(expectation, values, 1e-6), abs=1e-6)


def test_what_cannot_be_simulated_is_named():
    angle, circuit = Parameter("a"), QuantumCircuit(1)
    circuit.rx(1 / angle, 0)
    with pytest.raises(InputError, match="NaN or infinite"):
        circuit_statevector(circuit, [0])
    with pytest.raises(InputError, match="'measure' is no gate"):
        circuit_statevector(QuantumCircuit(1).measure_all(inplace=False))


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-10), ("single", 1e-5)])
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 6, 11])
def test_asymkas_state_and_gradient(precision, tolerance, n, rng):
    graphs = [nx.gnp_random_graph(n, 0.5, seed=seed) for seed in range(2)]
    ansatz, rows = AsymKA(layers=2, inner_layers=2), [bits(graph) for graph in graphs]
    angles, diagonals = rng.normal(size=49), rng.normal(size=(2, 2**n))
    batch = ansatz.states(rows, angles, precision)
    assert abs(batch.amplitudes() - [reference_state(graph, angles, 2) for graph in graphs]).max() < tolerance
    gradients = batch.expectations_and_gradients(diagonals)[1]
    expected = finite_differences(
        lambda at: (ansatz.states(rows, at).probabilities() * diagonals).sum(axis=1), angles, 1e-6
    )
    assert gradients == pytest.approx(expected.T, abs=max(1e-7, 100 * tolerance))


@pytest.mark.parametrize("kind", [SymKA, AsymKA])
@pytest.mark.parametrize("options", [{}, {"start": "plus", "non_edges": False}, {"start": "zero"}])
@pytest.mark.parametrize("fill", [None, 0, np.pi])
def test_an_ansatzs_kernel_equals_its_gates(kind, options, fill, rng):
    ansatz, rows = kind(layers=2, **options), [bits(nx.bull_graph()), bits(nx.path_graph(5))]
    angles = rng.normal(size=ansatz.num_angles) if fill is None else np.full(ansatz.num_angles, float(fill))
    diagonals = rng.normal(size=(2, 32))
    own = np.column_stack(ansatz.states(rows, angles).expectations_and_gradients(diagonals))
    general = np.column_stack(Ansatz.states(ansatz, rows, angles).expectations_and_gradients(diagonals))
    assert own == pytest.approx(general, abs=1e-9)
