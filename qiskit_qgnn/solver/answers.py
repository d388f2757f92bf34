"""From a search's outcome to its result, in the user's labels and weights. Every answer is checked on the way."""

from collections.abc import Collection
from typing import Any

from qiskit_qgnn.graphs.weights import total_weight
from qiskit_qgnn.search.answers import Answer
from qiskit_qgnn.search.driver import Outcome
from qiskit_qgnn.search.problems import Instance
from qiskit_qgnn.solver.result import Best, Result, Solution, Step


def _solution(instance: Instance, answer: Collection[int]) -> Solution:
    graph = instance.graph
    pairs = len(answer) * (len(answer) - 1) // 2
    if graph.edges_among(instance.positions(answer)) != (pairs if instance.problem == "clique" else 0):
        raise RuntimeError(
            f"the search returned a set that is no {instance.problem}; please report this graph"
        )
    members = instance.members(answer)
    return Solution(tuple(map(graph.labels.__getitem__, members)), total_weight(graph, members))


def _steps(instance: Instance, answer: Answer) -> tuple[Step, ...]:
    return tuple(
        Step(label, "guide", instance.labels(choice.window.tolist()), tuple(choice.scores.tolist()))
        if choice
        else Step(label, "classical")
        for label, choice in zip(instance.labels(answer), answer.values(), strict=True)
    )


def make_result(outcome: Outcome, notes: tuple[str, ...] = (), **known: Any) -> Result:
    instance, own, rivals, check = outcome
    graph, is_cover = instance.graph, instance.problem == "vertex-cover"
    alternatives = tuple(_solution(instance, answer) for _, answer in own.answers.ranked or [(0, {})])
    is_same = rivals[0].answers.best.keys() == own.answers.best.keys()
    baseline = alternatives[0] if is_same else _solution(instance, rivals[0].answers.best)
    uniform = _solution(instance, rivals[1].answers.best) if len(rivals) > 1 else None
    own_worth = instance.sure_worth(own.answers.best, own.answers.worth)
    best, worth, found_by = alternatives[0], own_worth, "guide"
    if own.worth_before_walks is not None and own.answers.worth > own.worth_before_walks:
        found_by = "guide and a classical walk"
    if (theirs := instance.sure_worth(rivals[0].answers.best, rivals[0].answers.worth)) > worth:
        best, worth, found_by = baseline, theirs, "baseline"
    if check and (theirs := instance.sure_worth(check.vertices, check.worth)) > worth:
        best, worth, found_by = _solution(instance, check.vertices), theirs, "exact check"
    bound = check.bound if check else instance.objective.first_bound
    if worth < bound:  # a graph that got no turn has not worked out this one yet
        bound = min(bound, instance.objective.bound)
    limit = best.weight if worth >= bound else instance.weight_bound(bound)
    is_quantum = own.guide.is_quantum or own.shots > 0
    if is_quantum and own.stopped and own.classical_picks and not own.guided_picks:
        notes += ("no circuit finished before the stop, so a greedy rule made the guide's answer",)
    return Result(
        name=graph.name,
        problem=instance.problem,
        num_vertices=graph.num_vertices,
        num_edges=graph.num_edges,
        is_weighted=graph.weights is not None,
        vertices=alternatives[0].vertices,
        weight=alternatives[0].weight,
        optimal=own_worth >= bound,
        best=Best(best.vertices, best.weight, worth >= bound, found_by),  # type: ignore[arg-type]
        alternatives=alternatives,
        upper_bound=None if is_cover else limit,
        lower_bound=limit if is_cover else None,
        guide=own.guide.name,
        width=own.shape.width,
        circuits=len(own.asked) * is_quantum,
        shots=own.shots,
        quantum_picks=own.guided_picks * is_quantum,
        classical_picks=own.classical_picks + own.guided_picks * (not is_quantum),
        baseline=baseline,
        uniform=uniform,
        stopped=own.stopped or rivals[0].stopped,
        notes=graph.notes + notes,
        steps=_steps(instance, own.answers.best),
        **known,
    )
