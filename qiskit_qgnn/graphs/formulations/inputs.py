"""The objects that optimisation users hold, as a `Formulation`. None of their libraries is imported."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.convert import is_from
from qiskit_qgnn.graphs.formulation import Formulation, Terms
from qiskit_qgnn.support.errors import InputError

_Row = tuple[Iterable[tuple[int, float]], str, float]  # a constraint's terms, its sense and its right side
SPIN = -1.0, 1.0, 2.0


def _domain(name: Hashable, kind: str, least: float, most: float) -> tuple[float, float, float]:
    if kind in ("CONTINUOUS", "REAL"):
        if str(name).startswith("Rg"):
            raise InputError(
                f"{name!r} is a continuous variable, as CPLEX adds for a range; write two constraints"
            )
        raise InputError(
            f"the variable {name!r} is continuous; only binary, spin and integer variables are solved"
        )
    if kind == "SPIN":
        return SPIN
    if max(abs(least), abs(most)) > 2**40:
        raise InputError(f"the integer variable {name!r} has no bounds, or ones past 2^40; give it both")
    if np.ceil(least) > np.floor(most):
        raise InputError(
            f"the variable {name!r} has no whole value from {least:g} to {most:g}; widen its bounds"
        )
    return np.ceil(least), np.floor(most), 1.0


def _with_constraints(formulation: Formulation, rows: Sequence[_Row]) -> Formulation:
    entries = [(number, *term) for number, (terms, _, _) in enumerate(rows) for term in terms]
    limits = [
        (-np.inf if sense == "<=" else side, np.inf if sense == ">=" else side) for _, sense, side in rows
    ]
    return replace(
        formulation, constraints=Terms.of(*zip(*entries, strict=True)), limits=np.reshape(limits, (-1, 2))
    )


def _of_pairs(terms: Mapping[tuple[int, int], float]) -> Terms:
    rows, columns = np.reshape(list(terms), (-1, 2)).T
    return Terms.of(rows, columns, list(terms.values()))


def of_problem(problem: Any) -> Formulation:
    """Of an `OptimizationProblem` of qiskit-addon-opt-mapper."""
    objective = problem.objective
    if any(each.to_dict() for each in objective.higher_order.values()):
        raise InputError(
            "the objective has terms of degree 3 or more; only linear and quadratic ones are solved"
        )
    if problem.quadratic_constraints or problem.higher_order_constraints:
        raise InputError("a constraint has a product of variables; only linear constraints are solved")
    variables = problem.variables
    linear = objective.linear.to_dict()
    domains = [_domain(each.name, each.vartype.name, each.lowerbound, each.upperbound) for each in variables]
    formulation = replace(
        Formulation.of_qubo([each.name for each in variables], _of_pairs(objective.quadratic.to_dict())),
        linear=np.array([linear.get(at, 0) for at in range(len(variables))], float),
        offset=float(objective.constant),
        maximises=objective.sense.name == "MAXIMIZE",
        domains=np.reshape(domains, (-1, 3)),
    )
    senses = {"LE": "<=", "GE": ">=", "EQ": "=="}
    rows = [
        (each.linear.to_dict().items(), senses[each.sense.name], each.rhs)
        for each in problem.linear_constraints
    ]
    return _with_constraints(formulation, rows)


def of_dimod(model: Any) -> Formulation:
    """Of dimod's binary, plain or constrained quadratic model."""
    variables = list(model.variables)
    place = {name: at for at, name in enumerate(variables)}
    objective = getattr(model, "objective", model)
    if is_from("dimod", model, "BinaryQuadraticModel"):
        domains = [_domain(name, model.vartype.name, 0, 1) for name in variables]
    else:
        bounds = (
            (model.vartype(name).name, model.lower_bound(name), model.upper_bound(name)) for name in variables
        )
        domains = [_domain(name, *own) for name, own in zip(variables, bounds, strict=True)]
    entries = [(place[first], place[second], value) for first, second, value in objective.iter_quadratic()]
    formulation = replace(
        Formulation.of_qubo(variables, Terms.of(*zip(*entries, strict=True)), float(objective.offset)),
        linear=np.array([objective.linear.get(name, 0) for name in variables], float),
        domains=np.reshape(domains, (-1, 3)),
    )
    rows: list[_Row] = []
    for label, constraint in getattr(model, "constraints", {}).items():
        side = constraint.lhs
        if not side.is_linear():
            raise InputError(
                f"the constraint {label!r} has a product of variables; only linear constraints are solved"
            )
        if side.is_soft():
            raise InputError(
                f"the constraint {label!r} is soft; make it hard, or add its penalty to the objective"
            )
        terms = [(place[name], value) for name, value in side.iter_linear()]
        rows.append((terms, constraint.sense.value, constraint.rhs - side.offset))
    return _with_constraints(formulation, rows)


def of_operator(operator: Any) -> Formulation:
    """The energy of a `SparsePauliOp`, as a function of the bits, where Z = 1 - 2 * bit."""
    if operator.coeffs.dtype == object:
        raise InputError("the operator has parameters; bind them with assign_parameters")
    is_used = operator.coeffs != 0
    paulis, coefficients = operator.paulis[is_used], operator.coeffs[is_used]
    if paulis.x.any():
        raise InputError("the operator has terms in X or Y; only terms in I and Z are solved")
    if abs(coefficients.imag).max(initial=0) > 1e-12 * abs(coefficients.real).max(initial=0):
        raise InputError("the operator has complex coefficients; give real ones")
    degrees = paulis.z.sum(axis=1)
    if degrees.max(initial=0) > 2:
        raise InputError(f"the operator has a term of {degrees.max()} Z; only those of one or two are solved")
    values = coefficients.real
    terms, qubits = np.nonzero(paulis.z)
    pairs = qubits[degrees[terms] == 2].reshape(-1, 2)
    # Each part of a bit's own term is kept apart, so that the value is their exact sum.
    entries = (
        np.append(pairs[:, 0], qubits),
        np.append(pairs[:, 1], qubits),
        np.append(4 * values[degrees == 2], -2 * values[terms]),
    )
    return Formulation.of_qubo(range(operator.num_qubits), Terms.of(*entries), math.fsum(values))


def of_mapping(terms: Mapping[Any, Any]) -> Formulation:
    """Of {(u, v): value}. The variables are in the order of first use or, if they are whole numbers, sorted."""
    for key, value in terms.items():
        if not (isinstance(key, tuple) and len(key) <= 2):
            raise InputError(
                f"a key is {key!r:.60}; give pairs (u, v), with (u, u) for a linear term, and none of three"
            )
        if not isinstance(value, Real):
            raise InputError(f"the term {key!r:.60} has the value {value!r:.40}; give a real number")
    variables = list(dict.fromkeys(name for key in terms for name in key))
    if all(isinstance(name, int | np.integer) for name in variables):
        variables.sort()
    place = {name: at for at, name in enumerate(variables)}
    entries = [(place[key[0]], place[key[-1]], value) for key, value in terms.items() if key]
    return Formulation.of_qubo(variables, Terms.of(*zip(*entries, strict=True)), float(terms.get((), 0)))


def _reader(given: Any) -> Callable[[Any], Formulation] | None:
    if is_from("qiskit_addon_opt_mapper", given, "OptimizationProblem"):
        return of_problem
    if is_from("dimod", given, "BinaryQuadraticModel", "QuadraticModel", "ConstrainedQuadraticModel"):
        return of_dimod
    if is_from("qiskit.quantum_info", given, "SparsePauliOp"):
        return of_operator
    is_matrix = hasattr(given, "tocoo")  # SciPy has one that is a dictionary
    return of_mapping if isinstance(given, Mapping) and not is_matrix else None


def is_formulation(given: Any) -> bool:
    return _reader(given) is not None


def formulation_of(given: Any) -> Formulation | None:
    """None for anything else, such as a matrix."""
    reader = _reader(given)
    return reader(given) if reader else None
