"""Run a model on a batch of graphs: exactly, or through a Sampler or an Estimator."""

from typing import Any

from qiskit_qgnn.execution.exact import ExactExecutor
from qiskit_qgnn.execution.executor import MAX_SHOTS, Executor
from qiskit_qgnn.support.errors import InputError, check_count
from qiskit_qgnn.support.seeds import Seed

__all__ = ["Executor", "make_executor"]


def make_executor(backend: Any = "exact", *, shots: int | None = None, seed: Seed = None) -> Executor:
    """The executor for "exact", "aer", or any `BaseSamplerV2` or `BaseEstimatorV2`."""
    if shots is not None:
        check_count("shots", shots, 1, MAX_SHOTS)
    if backend == "exact":
        return ExactExecutor(shots=shots, seed=seed)

    from qiskit.primitives import BaseEstimatorV2, BaseSamplerV2
    from qiskit_aer.primitives import SamplerV2

    from qiskit_qgnn.execution.primitive import PrimitiveExecutor

    primitive = SamplerV2() if backend == "aer" else backend
    if not isinstance(primitive, BaseSamplerV2 | BaseEstimatorV2):
        raise InputError(f"backend is {backend!r}; choose exact or aer, or pass a V2 Sampler or Estimator")
    return PrimitiveExecutor(primitive, shots=shots, seed=seed)
