"""The search as a solver of qiskit-addon-opt-mapper."""

from typing import Any

import numpy as np
from qiskit_addon_opt_mapper import OptimizationProblem
from qiskit_addon_opt_mapper.solvers import OptimizationSolver, SolverResult
from qiskit_addon_opt_mapper.solvers.solver import SolutionSample, SolverResultStatus

from qiskit_qgnn.graphs.quadratic_inputs import as_posed_graph
from qiskit_qgnn.solver import SolveOptions, solve_qubo
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.options import as_options

__all__ = ["GuidedSolver"]


class GuidedSolver(OptimizationSolver):
    """Solves an `OptimizationProblem` with `solve_qubo`, whose keyword options it takes.

    It returns the best answer known, which may be a classical one. `raw_results` is the whole `Result`, which says who
    found it, and holds the guide's own. The `samples` are that result's `alternatives`, with equal probabilities.
    """

    def __init__(self, **options: Any) -> None:
        as_options(SolveOptions, options)
        self._options = options

    def get_compatibility_msg(self, problem: OptimizationProblem) -> str:
        """Why the `problem` cannot be solved, or an empty text if it can."""
        if not isinstance(problem, OptimizationProblem):
            return f"got a {type(problem).__name__}; give an OptimizationProblem, or call solve_qubo"
        try:
            as_posed_graph(problem)
        except InputError as error:
            return str(error)
        return ""

    def solve(self, problem: OptimizationProblem) -> SolverResult:
        """The status is INFEASIBLE if no answer that was found meets the `problem`'s constraints."""
        self._verify_compatibility(problem)
        result = solve_qubo(problem, **self._options)
        samples = [
            SolutionSample(
                np.array(each.x, float),
                each.value,
                1 / len(result.alternatives),
                SolverResultStatus.SUCCESS if each.feasible else SolverResultStatus.INFEASIBLE,
            )
            for each in result.alternatives
        ]
        best = samples[0]
        return SolverResult(best.x, result.best.value, problem.variables, best.status, result, samples)
