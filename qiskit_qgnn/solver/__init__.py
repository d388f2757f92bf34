"""`solve` and its kin: choose the backend and the guide, run the search, and report."""

from qiskit_qgnn.solver.clique_number import CliqueNumber, clique_numbers
from qiskit_qgnn.solver.options import SolveOptions, SolveProgress
from qiskit_qgnn.solver.result import Result
from qiskit_qgnn.solver.solve import estimate, resume, solve, solve_many

__all__ = [
    "CliqueNumber",
    "Result",
    "SolveOptions",
    "SolveProgress",
    "clique_numbers",
    "estimate",
    "resume",
    "solve",
    "solve_many",
]
