"""Run a model on a batch of graphs: exactly, or through a Sampler or an Estimator."""

from qiskit_qgnn.execution.exact import ExactExecutor
from qiskit_qgnn.execution.executor import Executor
from qiskit_qgnn.execution.primitive import PrimitiveExecutor

__all__ = ["ExactExecutor", "Executor", "PrimitiveExecutor"]
