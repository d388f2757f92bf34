"""Constraints and integer variables as penalties on bits, by the converters of qiskit-addon-opt-mapper."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.formulation import Formulation, Terms
from qiskit_qgnn.graphs.formulations.inputs import of_problem
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError, TooLargeError
from qiskit_qgnn.support.extras import imported

MAX_PENALTY_TERMS = 2_000_000  # the converters keep each in a dictionary


def _check_size(formulation: Formulation) -> None:
    """A constraint's penalty couples all the bits in it."""
    least, most, step = formulation.domains.T
    bits = np.ceil(np.log2(1 + (most - least) / step))
    rows, columns, _ = formulation.constraints
    terms = int((np.bincount(rows, bits[columns]) ** 2).sum() / 2)
    if terms > MAX_PENALTY_TERMS:
        raise TooLargeError(
            f"the constraints make about {terms:,} penalty terms, past the limit of {MAX_PENALTY_TERMS:,}; "
            "use a smaller model, or a MILP solver"
        )


def _as_problem(formulation: Formulation, names: list[str]) -> Any:
    problem = imported("qiskit_addon_opt_mapper", "constraints and integer variables").OptimizationProblem()
    for name, (least, most, step) in zip(names, formulation.domains.astype(int).tolist(), strict=True):
        if step == 2:
            problem.spin_var(name)
        elif (least, most) == (0, 1):
            problem.binary_var(name)
        else:
            problem.integer_var(least, most, name)
    quadratic: dict[tuple[int, int], float] = defaultdict(float)
    for row, column, value in zip(*(part.tolist() for part in formulation.quadratic), strict=True):
        quadratic[row, column] += value
    set_objective = problem.maximize if formulation.maximises else problem.minimize
    set_objective(formulation.offset, formulation.linear, dict(quadratic))
    terms: list[dict[int, float]] = [{} for _ in formulation.limits]
    for row, column, value in zip(*(part.tolist() for part in formulation.constraints), strict=True):
        terms[row][column] = value
    for own, (least, most) in zip(terms, formulation.limits.tolist(), strict=True):
        # Its terms are whole, and a right side that is not would get a guessed penalty.
        if least == most and np.isfinite(most):
            problem.linear_constraint(own, "==", most)
        elif np.isfinite(most):
            problem.linear_constraint(own, "<=", np.floor(most))
        elif np.isfinite(least):
            problem.linear_constraint(own, ">=", np.ceil(least))
    return problem


def with_penalties(formulation: Formulation) -> tuple[Formulation, Terms, Floats]:
    """A QUBO to minimise, and the matrix and the constants that turn its bits into the variables."""
    if (formulation.constraints.values % 1).any():
        raise InputError(
            "a constraint has a coefficient that is not whole, so it has no exact penalty; multiply it until it is"
        )
    _check_size(formulation)
    names = [
        f"v{at}" for at in range(len(formulation.variables))
    ]  # the user's own may hold the converters' marks
    problem = _as_problem(formulation, names)
    from qiskit_addon_opt_mapper import OptimizationError
    from qiskit_addon_opt_mapper.converters import OptimizationProblemToQubo

    converter = OptimizationProblemToQubo()
    try:
        qubo = of_problem(converter.convert(problem))
    except OptimizationError as error:
        raise InputError(f"the constraints cannot be turned into penalties: {error.message}") from None
    bits = np.zeros(len(qubo.variables))
    constants = np.array(converter.interpret(bits), float)
    place = {name: at for at, name in enumerate(names)}
    labels: list[Any] = []
    entries = []
    for column, name in enumerate(map(str, qubo.variables)):
        stem, _, part = name.partition("@")
        if stem not in place:
            labels.append(("slack", column))
            continue
        own = formulation.variables[place[stem]]
        labels.append((own, part) if part else own)
        bits[column] = 1
        size = converter.interpret(bits)[place[stem]] - constants[place[stem]] if part else 1
        bits[column] = 0
        entries.append((place[stem], column, size))
    return replace(qubo, variables=labels), Terms.of(*zip(*entries, strict=True)), constants
