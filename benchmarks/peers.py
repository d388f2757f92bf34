"""The same circuits on other simulators, each through its quickest interface, in double precision.

Every function takes a gate list with RZ already fused. A peer differentiates gate by gate with its own
adjoint method, and `shared_gradient` adds those up for each shared angle.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pennylane as qml
import qulacs
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

from qiskit_qgnn.simulator.gates.gate import Gate, gate_values
from qiskit_qgnn.support.arrays import Complexes, Floats

_PENNYLANE_GATES = {"rx": qml.RX, "ry": qml.RY, "rz": qml.RZ, "rzz": qml.IsingZZ, "crx": qml.CRX}
# Each gate as rotations about Pauli strings: (places among its qubits, Qulacs' Pauli numbers, share of the angle).
_QULACS_ROTATIONS = {
    "rx": [((0,), [1], 1.0)],
    "ry": [((0,), [2], 1.0)],
    "rz": [((0,), [3], 1.0)],
    "rzz": [((0, 1), [3, 3], 1.0)],
    "crx": [((1,), [1], 0.5), ((0, 1), [3, 1], -0.5)],
}


def shared_gradient(gates: list[Gate], by_gate: Floats, num_angles: int) -> Floats:
    gradient = np.zeros(num_angles)
    for gate, derivative in zip(gates, by_gate, strict=True):
        for index, weight in gate.terms:
            gradient[index] += weight * derivative
    return gradient


@cache
def _lightning(n: int) -> Any:
    return qml.device("lightning.qubit", wires=n)


def _tape(n: int, gates: list[Gate], angles: Floats, measurement: Any) -> Any:
    # PennyLane's wire 0 is the highest bit.
    operations = [
        _PENNYLANE_GATES[gate.name](value, wires=[n - 1 - qubit for qubit in gate.qubits])
        for gate, value in zip(gates, gate_values(gates, angles).tolist(), strict=True)
    ]
    return qml.tape.QuantumScript(operations, [measurement], trainable_params=list(range(len(gates))))


def lightning_state(n: int, gates: list[Gate], angles: Floats) -> Complexes:
    return _lightning(n).execute(_tape(n, gates, angles, qml.state()))


def lightning_gradient(n: int, gates: list[Gate], angles: Floats, weights: Floats) -> Floats:
    """The gradient of the weighted sum of Z."""
    observable = qml.Hamiltonian(weights, [qml.Z(n - 1 - qubit) for qubit in range(n)])
    by_gate = _lightning(n).compute_derivatives(_tape(n, gates, angles, qml.expval(observable)))
    return shared_gradient(gates, np.array(by_gate), len(angles))


@cache
def _aer() -> AerSimulator:
    return AerSimulator(method="statevector", max_parallel_threads=1)


def aer_state(n: int, gates: list[Gate], angles: Floats) -> Complexes:
    circuit = QuantumCircuit(n)
    for gate, value in zip(gates, gate_values(gates, angles).tolist(), strict=True):
        getattr(circuit, gate.name)(value, *gate.qubits)
    circuit.save_statevector()
    return _aer().run(circuit, shots=1).result().get_statevector().data


def _qulacs_circuit(n: int, gates: list[Gate], angles: Floats) -> Any:
    # Qulacs turns the other way: exp(+i angle P / 2).
    circuit = qulacs.ParametricQuantumCircuit(n)
    single = {
        1: circuit.add_parametric_RX_gate,
        2: circuit.add_parametric_RY_gate,
        3: circuit.add_parametric_RZ_gate,
    }
    for gate, value in zip(gates, gate_values(gates, angles).tolist(), strict=True):
        for places, paulis, share in _QULACS_ROTATIONS[gate.name]:
            if len(places) == 1:
                single[paulis[0]](gate.qubits[places[0]], -share * value)
            else:
                circuit.add_parametric_multi_Pauli_rotation_gate(list(gate.qubits), paulis, -share * value)
    return circuit


def qulacs_state(n: int, gates: list[Gate], angles: Floats) -> Complexes:
    state = qulacs.QuantumState(n)
    _qulacs_circuit(n, gates, angles).update_quantum_state(state)
    return state.get_vector()


def qulacs_gradient(n: int, gates: list[Gate], angles: Floats, weights: Floats) -> Floats:
    observable = qulacs.Observable(n)
    for qubit, weight in enumerate(weights):
        observable.add_operator(weight, f"Z {qubit}")
    by_rotation = iter(_qulacs_circuit(n, gates, angles).backprop(observable))
    by_gate = [
        sum(-share * next(by_rotation) for *_, share in _QULACS_ROTATIONS[gate.name]) for gate in gates
    ]
    return shared_gradient(gates, np.array(by_gate), len(angles))


STATES: dict[str, Callable[..., Complexes]] = {
    "Lightning": lightning_state,
    "Aer": aer_state,
    "Qulacs": qulacs_state,
}
GRADIENTS: dict[str, Callable[..., Floats]] = {"Lightning": lightning_gradient, "Qulacs": qulacs_gradient}
