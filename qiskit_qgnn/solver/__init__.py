"""`solve` and `solve_many`: choose the backend and the guide, run the search, and report."""

from qiskit_qgnn.solver.result import Result
from qiskit_qgnn.solver.solve import Options, Progress, solve, solve_many

__all__ = ["Options", "Progress", "Result", "solve", "solve_many"]
