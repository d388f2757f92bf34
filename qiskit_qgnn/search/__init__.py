"""The recursive search R(.), its guides, windows and bounds."""

from qiskit_qgnn.search.guides import CLASSICAL_GUIDES, Guide, quantum_guide

__all__ = ["CLASSICAL_GUIDES", "Guide", "quantum_guide"]
