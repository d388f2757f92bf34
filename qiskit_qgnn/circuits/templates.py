"""Circuits with one parameter for each gate, so that graphs and shifts become rows of values."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qiskit_qgnn.circuits.ansatz import Gate
from qiskit_qgnn.support.arrays import Floats

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


class Skeleton(NamedTuple):
    """A circuit's gates without their angles. All SymKA circuits of one size and depth share one."""

    num_qubits: int
    gates: tuple[tuple[str, tuple[int, ...]], ...]

    @classmethod
    def of(cls, num_qubits: int, gates: list[Gate]) -> Skeleton:
        return cls(num_qubits, tuple((gate.name, gate.qubits) for gate in gates))

    def template(self) -> QuantumCircuit:
        """The circuit whose i-th parameter is the angle of its i-th rotation."""
        from qiskit.circuit import ParameterVector, QuantumCircuit

        values = iter(ParameterVector("g", sum(name != "h" for name, _ in self.gates)))
        circuit = QuantumCircuit(self.num_qubits)
        for name, qubits in self.gates:
            getattr(circuit, name)(*(() if name == "h" else (next(values),)), *qubits)
        return circuit


def gate_values(gates: list[Gate], angles: Floats) -> Floats:
    """The template's row of values for these gates at these angles."""
    values = angles.tolist()
    return np.array(
        [sum(weight * values[index] for index, weight in gate.terms) for gate in gates if gate.terms]
    )
