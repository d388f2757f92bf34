"""Plain Qiskit circuits, observables and symmetry checks. Qiskit is imported when it is first needed."""

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.circuits.builders import asymka, build_circuit, symka
from qiskit_qgnn.circuits.observables import BITS, BW, KW, Observable
from qiskit_qgnn.circuits.symmetry import (
    GroupElement,
    check_semi_symmetry,
    symmetric_group,
    vertex_permutation,
)
from qiskit_qgnn.circuits.templates import Pub, Skeleton, gate_values, graph_pub

__all__ = [
    "BITS",
    "BW",
    "KW",
    "Ansatz",
    "GroupElement",
    "Observable",
    "Pub",
    "Skeleton",
    "asymka",
    "build_circuit",
    "check_semi_symmetry",
    "gate_values",
    "graph_pub",
    "symka",
    "symmetric_group",
    "vertex_permutation",
]
