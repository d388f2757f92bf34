"""Run a model on a backend from your own code."""

from typing import Any

from qiskit_qgnn.execution import BackendOptions, Engine, Evaluation, engine_for
from qiskit_qgnn.execution.adapters.locality import free
from qiskit_qgnn.execution.pub_engine import UNJOURNALLED
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.options import as_options

__all__ = ["BackendOptions", "Engine", "Evaluation", "free", "make_executor"]


def make_executor(backend: Any = "exact", *, shots: int | None = None, seed: int = 0) -> Engine:
    """An engine for your own guide or training loop.

    Args:
        backend: As in `BackendOptions`. The engine keeps no journal, so it must cost nothing.
        shots: For each circuit, with the same default.
        seed: Of the shots.
    """
    engine = engine_for(as_options(BackendOptions, {"backend": backend, "shots": shots}))
    if engine.is_paid:
        raise InputError(UNJOURNALLED)
    engine.seed = seed
    return engine
