"""Builders of plain Qiskit circuits. Qiskit itself is imported when the first circuit is built."""

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.circuits.builders import asymka, build_circuit, symka
from qiskit_qgnn.circuits.templates import Pub, Skeleton, gate_values, graph_pub

__all__ = ["Ansatz", "Pub", "Skeleton", "asymka", "build_circuit", "gate_values", "graph_pub", "symka"]
