"""`solve` and its kin: choose the backend and the guide, run the search, and report."""

from qiskit_qgnn.solver.clique_number import CliqueNumber, clique_numbers
from qiskit_qgnn.solver.options import SolveOptions, SolveProgress
from qiskit_qgnn.solver.repairing import repair
from qiskit_qgnn.solver.reporting import Report, report
from qiskit_qgnn.solver.result import (
    Baseline,
    Best,
    Repaired,
    RepairedAnswer,
    Result,
    RunRecord,
    Solution,
    Step,
)
from qiskit_qgnn.solver.resuming import resume
from qiskit_qgnn.solver.solve import estimate, solve, solve_many, solve_qubo

__all__ = [
    "Baseline",
    "Best",
    "CliqueNumber",
    "Repaired",
    "RepairedAnswer",
    "Report",
    "Result",
    "RunRecord",
    "Solution",
    "SolveOptions",
    "SolveProgress",
    "Step",
    "clique_numbers",
    "estimate",
    "repair",
    "report",
    "resume",
    "solve",
    "solve_many",
    "solve_qubo",
]
