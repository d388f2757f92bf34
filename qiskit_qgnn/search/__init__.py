"""The recursive search, its guides, windows and bounds."""

from qiskit_qgnn.search.driver import Oversight, run_searches
from qiskit_qgnn.search.guides import CLASSICAL_GUIDES, Guide, quantum_guide
from qiskit_qgnn.search.settings import Settings

__all__ = ["CLASSICAL_GUIDES", "Guide", "Oversight", "Settings", "quantum_guide", "run_searches"]
