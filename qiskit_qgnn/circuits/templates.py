"""Circuits with one parameter for each gate, so that graphs and shifts become rows of values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.gates.gate import ROTATIONS, Gate, gate_values
from qiskit_qgnn.support.arrays import Floats

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


def append_gate(circuit: QuantumCircuit, name: str, angles: Sequence[Any], qubits: Sequence[int]) -> None:
    if name != "crx":
        getattr(circuit, name)(*angles, *qubits)
        return
    # Aer's primitives do not bind the parameter of a CRX gate, and return wrong values without an error.
    control, target = qubits
    circuit.rx(angles[0] / 2, target)
    circuit.h(target)
    circuit.rzz(-angles[0] / 2, control, target)
    circuit.h(target)


class Skeleton(NamedTuple):
    """A circuit's gates without their angles. All SymKA circuits of one size and depth share one.

    Bit i of the output is `read_qubits[i]`.
    """

    num_qubits: int
    gates: tuple[tuple[str, tuple[int, ...]], ...]
    read_qubits: tuple[int, ...]

    @classmethod
    def of(cls, num_qubits: int, gates: list[Gate]) -> Skeleton:
        return cls(num_qubits, tuple((gate.name, gate.qubits) for gate in gates), tuple(range(num_qubits)))

    def template(self, measured: bool = False) -> QuantumCircuit:
        """The circuit whose parameters are its gates' angles, in time order."""
        from qiskit.circuit import ClassicalRegister, ParameterVector, QuantumCircuit

        values = iter(ParameterVector("g", sum(name in ROTATIONS for name, _ in self.gates)))
        circuit = QuantumCircuit(self.num_qubits)
        for name, qubits in self.gates:
            append_gate(circuit, name, [next(values)] if name in ROTATIONS else [], qubits)
        if measured:
            circuit.add_register(ClassicalRegister(len(self.read_qubits), "meas"))
            circuit.barrier()
            circuit.measure(self.read_qubits, circuit.clbits)
        return circuit


class Pub(NamedTuple):
    """Circuits that share a skeleton: `values[row, parameter]`."""

    skeleton: Skeleton
    values: Floats


def group_rows(circuits: Sequence[Pub]) -> tuple[list[Pub], list[tuple[int, slice]]]:
    """Merge pubs that share a skeleton. Also returns where each one went: a merged pub and its rows."""
    members: dict[Skeleton, list[int]] = defaultdict(list)
    for position, pub in enumerate(circuits):
        members[pub.skeleton].append(position)
    merged: list[Pub] = []
    places = {}
    for skeleton, positions in members.items():
        row = 0
        for position in positions:
            end = row + len(circuits[position].values)
            places[position] = len(merged), slice(row, end)
            row = end
        merged.append(Pub(skeleton, np.concatenate([circuits[position].values for position in positions])))
    return merged, [places[position] for position in range(len(circuits))]


def window_pub(ansatz: Ansatz, angles: Floats, window: Window) -> Pub:
    """One window's circuit, as a single row."""
    gates = ansatz.gates(window)
    return Pub(Skeleton.of(len(window), gates), gate_values(gates, angles)[None])
