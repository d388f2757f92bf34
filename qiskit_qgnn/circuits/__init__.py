"""Ansätze, their plain Qiskit circuits, observables and symmetry checks. Qiskit is imported on first use."""

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.circuits.asymmetric import AsymKA
from qiskit_qgnn.circuits.builders import asymka, build_circuit, symka
from qiskit_qgnn.circuits.conv_ansatz import ConvAnsatz
from qiskit_qgnn.circuits.custom import custom_ansatz
from qiskit_qgnn.circuits.ising_ansatz import IsingAnsatz
from qiskit_qgnn.circuits.layered import LayeredAnsatz
from qiskit_qgnn.circuits.layers import Layer, Layers, Term
from qiskit_qgnn.circuits.observables import BITS, BW, KW, Observable
from qiskit_qgnn.circuits.prepared import circuit_gradient, circuit_statevector
from qiskit_qgnn.circuits.qaoa_ansatz import qaoa
from qiskit_qgnn.circuits.symmetric import SymKA
from qiskit_qgnn.circuits.symmetry import (
    GroupElement,
    check_semi_symmetry,
    symmetric_group,
    vertex_permutation,
)
from qiskit_qgnn.simulator.gates.gate import Gate

__all__ = [
    "BITS",
    "BW",
    "KW",
    "Ansatz",
    "AsymKA",
    "ConvAnsatz",
    "Gate",
    "GroupElement",
    "IsingAnsatz",
    "Layer",
    "LayeredAnsatz",
    "Layers",
    "Observable",
    "SymKA",
    "Term",
    "asymka",
    "build_circuit",
    "check_semi_symmetry",
    "circuit_gradient",
    "circuit_statevector",
    "custom_ansatz",
    "qaoa",
    "symka",
    "symmetric_group",
    "vertex_permutation",
]
