"""From a search's outcome to its result, in the user's labels and weights. Every answer is checked on the way."""

from collections.abc import Collection, Hashable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.search.answers import Answer, Worth
from qiskit_qgnn.search.driver import AnyInstance, Outcome
from qiskit_qgnn.search.objective import as_array
from qiskit_qgnn.solver.repairing import Repairs, repairs_of
from qiskit_qgnn.solver.result import Baseline, Best, Finder, Repaired, Result, RunRecord, Solution, Step
from qiskit_qgnn.solver.users_terms import in_users_terms


def _solution(instance: AnyInstance, answer: Collection[int]) -> Solution:
    graph = instance.graph
    if instance.has_conflict(answer):
        raise RuntimeError(
            f"the search returned a set that is no {instance.problem}; please report this graph"
        )
    members = instance.members(answer)
    x = None
    if instance.problem in QUADRATIC:
        x = tuple(np.bincount(members, minlength=graph.num_vertices).tolist())
    return Solution(tuple(map(graph.labels.__getitem__, members)), instance.weight_of(members), x=x)


def _steps(instance: AnyInstance, answer: Answer) -> tuple[Step, ...]:
    steps = []
    seen: dict[int, tuple[tuple[Hashable, ...], tuple[float, ...]]] = {}  # a wide window gives many picks
    for label, choice in zip(instance.labels(answer), answer.values(), strict=True):
        if choice:
            key = id(choice.window)
            if key not in seen:
                seen[key] = instance.labels(choice.window.tolist()), tuple(choice.scores.tolist())
            steps.append(Step(label, "guide", *seen[key]))
        else:
            steps.append(_numbered_step(label) if type(label) is int else Step(label, "classical"))
    return tuple(steps)


@lru_cache(maxsize=256)  # the small graphs of a batch share their labels
def _numbered_step(label: int) -> Step:
    return Step(label, "classical")


class _Known(NamedTuple):
    """An answer in the objective's vertices, at its sure worth."""

    worth: Worth
    vertices: Collection[int]
    found_by: Finder


def _known_answers(outcome: Outcome, repairs: tuple[Repairs, Repairs] | None) -> list[_Known]:
    """The best distinct answers of all who searched. A tie goes to the guide, and last to repaired shots."""
    instance, own, baselines, check = outcome
    is_alone = baselines[0] is own and own.before_walks is None and not (check and check.worth)
    if is_alone and not repairs and own.answers.top == 1:
        return [_Known(instance.sure_worth(own.answers.best, own.answers.worth), own.answers.best, "guide")]
    found: list[tuple[int, Collection[int], Finder]] = []
    for worth, answer in own.answers.ranked or [(0, {})]:
        has_walked = own.before_walks is not None and frozenset(answer) not in own.before_walks
        found.append((worth, answer, "guide and a classical walk" if has_walked else "guide"))
    found += [(worth, answer, "baseline") for worth, answer in baselines[0].answers.ranked]
    if check:
        listed = [answer for _, answer in check.listed.ranked]
        found += [(instance.objective.worth(answer), answer, "exact check") for answer in listed]
        if check.worth > own.answers.floor:
            # A check that was cut short may hold a set that can still grow.
            best = check.vertices + instance.objective.complete(as_array(check.vertices))
            found.append((instance.objective.worth(best), best, "exact check"))
    if repairs:
        measured, random = repairs
        found.append((instance.objective.worth(random.best), random.best, "repaired random bits"))
        found.append((instance.objective.worth(measured.best), measured.best, "repaired shots"))
    distinct: dict[frozenset[int], _Known] = {}
    for worth, vertices, finder in found:
        if (members := frozenset(vertices)) not in distinct:
            distinct[members] = _Known(instance.sure_worth(vertices, worth), vertices, finder)
    return sorted(distinct.values(), key=lambda each: -each.worth)[: own.answers.top]


def make_result(outcome: Outcome, notes: tuple[str, ...] = (), **known: Any) -> Result:
    instance, own, baselines, check = outcome
    graph = instance.graph
    repairs = repairs_of(outcome) if own.shots else None
    ranked = _known_answers(outcome, repairs)
    solutions: dict[frozenset[int], Solution] = {}

    def solution_of(vertices: Collection[int]) -> Solution:
        if (members := frozenset(vertices)) not in solutions:
            solutions[members] = _solution(instance, vertices)
        return solutions[members]

    answer = solution_of(own.answers.best)
    baseline = answer if baselines[0] is own else solution_of(baselines[0].answers.best)
    uniform = solution_of(baselines[1].answers.best) if len(baselines) > 1 else None
    for name, each in zip(("repaired", "repaired_random"), repairs or (), strict=False):
        solution = solution_of(each.best)
        known[name] = Repaired(solution.vertices, solution.weight, each.shots, each.mean_weight)
    bound = check.bound if check else instance.objective.first_bound
    if ranked[0].worth < bound:  # a graph that got no turn has not worked out this one yet
        bound = min(bound, instance.objective.bound)
    alternatives = []
    for worth, vertices, finder in ranked:
        solution = solution_of(vertices)
        alternatives.append(Best(solution.vertices, solution.weight, worth >= bound, finder, x=solution.x))
    best = alternatives[0]
    runs = []
    for attempt in own.attempts:
        if attempt.answer or attempt.is_finished:
            solution = solution_of(attempt.answer)
            runs.append(RunRecord(solution.vertices, solution.weight, attempt.is_finished, x=solution.x))
    limit = best.weight if best.optimal else instance.weight_bound(bound)
    are_all_optimal = len(alternatives) == own.answers.top and alternatives[-1].optimal
    is_quantum = own.guide.is_quantum or own.shots > 0
    quantum_picks = own.guided_picks if is_quantum else 0
    if is_quantum and own.stopped and own.classical_picks and not own.guided_picks:
        notes += ("no circuit finished before the stop, so a greedy rule made the guide's answer",)
    result = Result(
        name=graph.name,
        problem=instance.problem,
        num_vertices=graph.num_vertices,
        num_edges=graph.num_edges,
        is_weighted=graph.weights is not None or graph.edge_weights is not None,
        vertices=answer.vertices,
        weight=answer.weight,
        x=answer.x,
        variables=None if answer.x is None else tuple(graph.labels),
        optimal=instance.sure_worth(own.answers.best, own.answers.worth) >= bound,
        best=best,
        alternatives=tuple(alternatives),
        alternatives_proved=are_all_optimal or bool(check and check.has_listed_all),
        runs=tuple(runs),
        upper_bound=None if instance.is_cover else limit,
        lower_bound=limit if instance.is_cover else None,
        guide=own.guide.name,
        width=own.shape.width,
        circuits=len(own.asked) if is_quantum else 0,
        shots=own.shots,
        quantum_picks=quantum_picks,
        classical_picks=own.classical_picks + own.guided_picks - quantum_picks,
        baseline=Baseline(baseline.vertices, baseline.weight, instance.baseline.name, x=baseline.x),
        uniform=uniform,
        stopped=own.stopped or baselines[0].stopped,
        notes=graph.notes + notes,
        steps=_steps(instance, own.answers.best),
        **known,
    )
    return in_users_terms(result, graph, may_walk=check is not None) if graph.formulation else result
