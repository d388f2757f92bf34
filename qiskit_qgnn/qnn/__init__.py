"""SymKA, or your own ansatz, as a network of qiskit-machine-learning whose input is a graph."""

from qiskit_qgnn.qnn.encoding import encode
from qiskit_qgnn.qnn.network import GraphQNN
from qiskit_qgnn.qnn.scikit import Cloneable

__all__ = ["Cloneable", "GraphQNN", "encode"]
