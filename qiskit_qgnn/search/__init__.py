"""The recursive search R(.), its guides, windows and bounds."""

from qiskit_qgnn.search.driver import Settings, run_searches
from qiskit_qgnn.search.guides import CLASSICAL_GUIDES, Guide, quantum_guide

__all__ = ["CLASSICAL_GUIDES", "Guide", "Settings", "quantum_guide", "run_searches"]
