"""Run a model on a backend from your own code."""

from contextlib import ExitStack
from typing import Any

from qiskit_qgnn.execution import Backend, BackendOptions, Engine, Evaluation, OpenBackend
from qiskit_qgnn.execution.adapters.locality import free
from qiskit_qgnn.support.errors import InputError

__all__ = ["BackendOptions", "Engine", "Evaluation", "free", "make_executor"]


def make_executor(backend: Any = "exact", *, shots: int | None = None, seed: int = 0) -> Engine:
    """An engine for your own guide or training loop. It keeps no journal, so the backend must cost nothing."""
    chosen = Backend.of(BackendOptions(backend=backend, shots=shots))
    if chosen.spends:
        raise InputError(
            "this backend counts as paid, so it needs a journal and a budget; use solve or train, or if it "
            "costs nothing, pass qiskit_qgnn.backends.free(backend)"
        )
    return OpenBackend(chosen, None, ExitStack()).engine(seed, list)
