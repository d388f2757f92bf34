"""A result on the graph that a formulation was posed as, put in the user's own variables and sense."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.search.quadratic.constrained import walked
from qiskit_qgnn.solver.result import Best, Finder, Result, Solution
from qiskit_qgnn.support.arrays import Ints

Kind = TypeVar("Kind", bound=Solution)


def in_users_terms(result: Result, graph: Graph, *, may_walk: bool) -> Result:
    """Each answer is valued, and checked against the constraints, by the formulation itself."""
    formulation = graph.formulation
    place = {label: at for at, label in enumerate(graph.labels)}

    def valued(solution: Kind, x: Ints) -> Kind:
        ones = tuple(formulation.variables[at] for at in np.flatnonzero(x > 0))
        is_feasible = formulation.is_feasible(x)
        return replace(
            solution, vertices=ones, weight=formulation.value(x), x=tuple(x.tolist()), feasible=is_feasible
        )

    def decoded(solution: Kind) -> Kind:
        bits = np.zeros(graph.num_vertices, np.int64)
        bits[[place[label] for label in solution.vertices]] = 1
        return valued(solution, formulation.decoded(bits))

    def converted(weight: float) -> int | float:
        value = formulation.decoding.offset + formulation.sign * weight
        return int(value) if value % 1 == 0 else value

    # A penalty for wrong slack bits may have ranked an answer below its true value.
    own = decoded(Solution(result.vertices, result.weight))
    baseline = decoded(result.baseline)
    ranked = [decoded(each) for each in result.alternatives]
    proved = ranked[0].value if ranked[0].optimal and ranked[0].feasible else None
    searched: dict[Finder, Solution] = {"guide": own, "baseline": baseline}
    if may_walk and proved is None and formulation.has_penalties:
        found = walked(formulation, np.array(ranked[0].x), result.seed)
        searched["walk among the constraints"] = valued(own, found)
    for finder, each in searched.items():
        if each.feasible and (
            not ranked[0].feasible or formulation.sign * (each.value - ranked[0].value) > 0
        ):
            ranked.insert(0, Best(each.vertices, each.weight, False, finder, x=each.x))
    distinct: dict[Any, Best] = {}
    for each in ranked:
        distinct.setdefault(each.x, each)
    ranked = sorted(distinct.values(), key=lambda each: (not each.feasible, -formulation.sign * each.value))
    alternatives = tuple(
        replace(each, optimal=each.feasible and (each.optimal or each.value == proved))
        for each in ranked[: len(result.alternatives)]
    )
    best = alternatives[0]
    limit = best.value if best.optimal else converted(result.upper_bound or 0)
    if formulation.has_penalties and not best.optimal:  # those make the graph's own bound useless
        plain = formulation.plain_bound()
        limit = min(limit, plain) if formulation.maximises else max(limit, plain)
    repairs = {
        name: replace(decoded(each), mean_weight=converted(each.mean_weight))
        for name in ("repaired", "repaired_random")
        if (each := getattr(result, name))
    }
    return replace(
        result,
        problem="qubo",
        variables=tuple(formulation.variables),
        vertices=own.vertices,
        weight=own.weight,
        x=own.x,
        feasible=own.feasible,
        optimal=own.feasible and (result.optimal or own.value == proved),
        best=best,
        alternatives=alternatives,
        # A search of conflicts lists only the answers that no variable can join.
        alternatives_proved=all(each.optimal for each in alternatives) and result.alternatives_proved,
        runs=tuple(map(decoded, result.runs)),
        upper_bound=limit if formulation.maximises else None,
        lower_bound=None if formulation.maximises else limit,
        baseline=baseline,
        uniform=result.uniform and decoded(result.uniform),
        notes=result.notes + (() if best.feasible else ("no answer that was found meets the constraints",)),
        **repairs,
    )
