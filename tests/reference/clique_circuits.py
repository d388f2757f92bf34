"""The paper's circuits, one gate at a time with nothing fused, on Qiskit's Statevector."""

from itertools import combinations

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector


def _euler(circuit, angles):
    for qubit in range(circuit.num_qubits):
        circuit.rx(angles[0], qubit)
        circuit.rz(angles[1], qubit)
        circuit.rx(angles[2], qubit)


def _symmetric_pair(circuit, i, j, angles):
    circuit.rzz(angles[0], i, j)
    circuit.rz(angles[1], i)
    circuit.rz(angles[1], j)


def _sim4_pair(circuit, i, j, angles):
    for block in angles.reshape(-1, 5):
        circuit.rx(block[0], i)
        circuit.rx(block[1], j)
        circuit.rz(block[2], i)
        circuit.rz(block[3], j)
        circuit.crx(block[4], j, i)


def reference_state(graph, angles, inner_layers=None):
    """SymKA's amplitudes for a networkx graph, or AsymKA's if `inner_layers` is given."""
    couple, size = (_sim4_pair, 5 * inner_layers) if inner_layers else (_symmetric_pair, 2)
    labels, circuit = list(graph), QuantumCircuit(len(graph))
    _euler(circuit, angles[:3])
    for layer in np.reshape(angles[3:], (-1, 2 * size + 3)):
        for is_edge, shared in ((True, layer[:size]), (False, layer[size : 2 * size])):
            for i, j in combinations(range(len(graph)), 2):
                if graph.has_edge(labels[i], labels[j]) == is_edge:
                    couple(circuit, i, j, shared)
        _euler(circuit, layer[-3:])
    return Statevector(circuit).data


def reference_marginals(graph, angles, inner_layers=None):
    state = Statevector(reference_state(graph, angles, inner_layers))
    return np.array([state.probabilities([qubit])[1] for qubit in range(len(graph))])


def finite_differences(function, angles, step=1e-5):
    shifts = step * np.eye(len(angles))
    return np.array([(function(angles + shift) - function(angles - shift)) / (2 * step) for shift in shifts])
