"""Run circuits wherever the `backend` option says. No other part asks which backend that is."""

from qiskit_qgnn.execution.backend import Backend
from qiskit_qgnn.execution.engine import Engine, Evaluation
from qiskit_qgnn.execution.opening import OpenBackend, open_run
from qiskit_qgnn.execution.options import BackendOptions

__all__ = ["Backend", "BackendOptions", "Engine", "Evaluation", "OpenBackend", "open_run"]
