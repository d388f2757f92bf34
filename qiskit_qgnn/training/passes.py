"""Label the windows that a search meets by the whole graph: a pick is good if a best answer holds it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.problems import Problem
from qiskit_qgnn.search.guides import MAX_DEGREE
from qiskit_qgnn.search.objective import NO_PICKS, SetObjective, as_array
from qiskit_qgnn.search.problems import Instance
from qiskit_qgnn.search.questions import Question, Shape, take_step
from qiskit_qgnn.training.example import Example

_MOST_CANDIDATES = 400
_STEPS_A_LABEL = 20_000_000  # about 20 ms
_SLICE_STEPS = 20_000  # one good answer settles a label, so its search ends early


def _good_vertices(objective: SetObjective, question: Question) -> set[int] | None:
    """Those of the windows' vertices that lie in a best answer, or None if that is too hard to prove."""
    search = objective.branching(question.candidates)
    candidates = question.candidates
    search.advance(_STEPS_A_LABEL)
    if not search.is_finished:
        return None
    best = search.worth
    good = set(search.found or ())
    for place in np.searchsorted(candidates, np.concatenate(question.members)).tolist():
        if place not in good:
            search.restart(best - 1, holding=place)
            while not search.is_finished and search.worth < best:
                search.advance(_SLICE_STEPS)
            good.update(search.found or ())
    return set(candidates[list(good)].tolist())


def examples_on_a_pass(
    graph: Graph, problem: Problem, width: int, rng: np.random.Generator
) -> Iterator[Example]:
    """The windows in which a pick can be right or wrong, on one pass of mostly right picks.

    While the candidates are too many to solve exactly, the baseline picks and there is no example.
    """
    instance = Instance(graph, problem, width)
    objective = instance.objective
    step = partial(take_step, objective, instance.strategy.cut, need=0, shape=Shape(width, windows_a_pick=1))
    candidates = objective.everything
    picked = NO_PICKS
    most = _MOST_CANDIDATES
    while (question := step(candidates, picked, seed=int(rng.integers(1, 2**30)))) and question.windows:
        candidates = question.candidates
        good = None
        if len(candidates) <= most and (good := _good_vertices(objective, question)) is None:
            most = len(candidates) * 4 // 5
        picks = []
        for members, window, scores in zip(
            question.members, question.windows, MAX_DEGREE.scores(question.windows), strict=True
        ):
            is_good = np.array([vertex in (good or ()) for vertex in members.tolist()])
            if 0 < is_good.sum() < len(window):
                yield Example(window, (), int(is_good @ (1 << np.arange(len(window)))), graph)
            picks.append(members.item(np.lexsort((scores + rng.gumbel(size=len(window)) / 2, is_good))[-1]))
        picked = as_array([picks[at] for at in objective.first_compatible(picks, len(picks))])
