"""Quantum graph neural networks for Qiskit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qiskit_qgnn.circuits import asymka, symka
    from qiskit_qgnn.graphs import Graph, read_graphs
    from qiskit_qgnn.models import Model, load_model
    from qiskit_qgnn.solver import (
        Result,
        clique_numbers,
        estimate,
        repair,
        report,
        resume,
        solve,
        solve_many,
        solve_qubo,
    )
    from qiskit_qgnn.support.errors import InputError, Interrupted, JobError

__all__ = [
    "Graph",
    "InputError",
    "Interrupted",
    "JobError",
    "Model",
    "Result",
    "asymka",
    "clique_numbers",
    "estimate",
    "load_model",
    "read_graphs",
    "repair",
    "report",
    "resume",
    "solve",
    "solve_many",
    "solve_qubo",
    "symka",
]

# Loaded on first use, so that `qgnn --help` imports neither Qiskit nor Numba.
_HOMES = {
    "Graph": "graphs",
    "InputError": "support.errors",
    "Model": "models",
    "Result": "solver",
    "asymka": "circuits",
    "load_model": "models",
    "read_graphs": "graphs",
    "Interrupted": "support.errors",
    "JobError": "support.errors",
    "clique_numbers": "solver",
    "estimate": "solver",
    "repair": "solver",
    "report": "solver",
    "resume": "solver",
    "solve": "solver",
    "solve_many": "solver",
    "solve_qubo": "solver",
    "symka": "circuits",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
