"""Circuits that equal their mirror image, and those that just fail to, against Qiskit's `Statevector`."""

import networkx as nx
import numpy as np
import pytest
from qiskit.circuit import ParameterVector, QuantumCircuit
from qiskit.quantum_info import SparsePauliOp, Statevector

from qiskit_qgnn.circuits import circuit_gradient, circuit_statevector
from qiskit_qgnn.circuits.prepared import prepared
from qiskit_qgnn.primitives import Estimator

SPECIAL = [0, np.pi, -np.pi, np.pi / 2, 2 * np.pi, 1e-9]


def max_cut(size, seed, start=lambda circuit: circuit.h(circuit.qubits)):
    """Each gate has an angle of its own, and the last qubit has no RX in one layer."""
    edges = list(nx.gnm_random_graph(size, 2 * size, seed=seed).edges)
    angles = iter(ParameterVector("a", 9 * size))
    circuit = QuantumCircuit(size)
    start(circuit)
    circuit.rzz(0.3, 0, size - 1)
    for qubit in range(size - 1):
        circuit.rzz(0.2, qubit, qubit + 1)
    for layer in range(3):
        for edge in edges:
            circuit.rzz(next(angles), *edge)
        for qubit in range(size - (layer == seed % 4)):
            circuit.rx(next(angles), qubit)
    rng = np.random.default_rng(seed)
    count = circuit.num_parameters
    return circuit, np.where(rng.random(count) < 0.3, rng.choice(SPECIAL, count), rng.uniform(-7, 7, count))


def check(circuit, values, single_precision=False):
    def state(row):
        return Statevector(circuit.assign_parameters(row))

    options = {"single_precision": single_precision}
    tolerance = 1e-4 if single_precision else 1e-8
    exact = state(values)
    assert np.linalg.norm(circuit_statevector(circuit, values, **options) - exact.data) < tolerance

    rng = np.random.default_rng(0)
    labels = ["".join(rng.choice(list("IIIXYZ"), circuit.num_qubits)) for _ in range(5)]
    labels += [top.ljust(circuit.num_qubits, "I") for top in ("X", "YZ", "ZZ")]
    for observable in (SparsePauliOp(labels), SparsePauliOp(labels[-1])):
        (result,) = Estimator(**options).run([(circuit, observable, [values, values])]).result()
        assert result.data.evs == pytest.approx([exact.expectation_value(observable).real] * 2, abs=tolerance)

    diagonal = rng.normal(size=2**circuit.num_qubits) * 30
    value, gradient = circuit_gradient(circuit, values, diagonal, **options)
    assert value == pytest.approx(diagonal @ exact.probabilities(), abs=tolerance)
    for direction in rng.normal(size=(3, len(values))):
        high, low = (diagonal @ state(values + step * direction).probabilities() for step in (1e-6, -1e-6))
        assert gradient @ direction == pytest.approx((high - low) / 2e-6, abs=30 * tolerance)


@pytest.mark.parametrize("single_precision", [False, True])
@pytest.mark.parametrize(("size", "seed"), [(10, 0), (11, 0), (11, 1), (12, 2), (13, 3), (14, 4)])
def test_half_a_state_gives_the_whole(size, seed, single_precision):
    circuit, values = max_cut(size, seed)
    assert prepared(circuit)._layers.is_mirrored
    check(circuit, values, single_precision)


@pytest.mark.parametrize(
    "start",
    [
        lambda circuit: circuit.h(range(10)),
        lambda circuit: circuit.h([*range(11), 3]),
        lambda circuit: (circuit.h(range(11)), circuit.rz(0.4, 2)),
        lambda circuit: (circuit.x(4), circuit.h(range(11))),
        lambda circuit: (circuit.rzz(0.4, 0, 1), circuit.h(range(11))),
        lambda circuit: (circuit.h(range(11)), circuit.rx(0.7, 10)),
    ],
)
def test_another_start(start):
    check(*max_cut(11, 5, start))
