"""Label the windows that a search meets by the whole graph: a pick is good if a best answer holds it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.features import Context
from qiskit_qgnn.graphs.problems import Problem
from qiskit_qgnn.search.guides import MAX_DEGREE
from qiskit_qgnn.search.objective import NO_PICKS, SetObjective, as_array
from qiskit_qgnn.search.problems import Instance
from qiskit_qgnn.search.questions import USUAL_WIDTH, Question, Shape, take_step
from qiskit_qgnn.training.example import MAX_WHOLE_VERTICES, Example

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
    graph: Graph, problem: Problem, width: int, rng: np.random.Generator, context: Context = "crowding"
) -> Iterator[Example]:
    """The windows in which a pick can be right or wrong, on one pass of mostly right picks.

    While the candidates are too many to solve exactly, largest degree picks and there is no example.
    """
    # Every graph but the smallest gets the search among conflicts, which alone has wide windows.
    instance = Instance(graph, problem, min(width, USUAL_WIDTH) if context == "local" else width)
    objective = instance.objective
    if context not in instance.strategy.other_cuts:
        width = min(width, MAX_WHOLE_VERTICES)
    # Where the scores of windows are compared, the model must also know those that hold no sure pick.
    shape = Shape(width) if context == "beliefs" else Shape(width, windows_a_pick=1)
    step = partial(take_step, objective, instance.strategy.cut_for(context), need=0, shape=shape)
    candidates = objective.everything
    picked = NO_PICKS
    memory = None
    most = _MOST_CANDIDATES
    while question := step(candidates, picked, seed=int(rng.integers(1, 2**30)), memory=memory):
        if not question.windows:
            return
        candidates = question.candidates
        memory = question.memory
        good = None
        if len(candidates) <= most and (good := _good_vertices(objective, question)) is None:
            most = len(candidates) * 4 // 5
        picks = []
        by_degree = MAX_DEGREE.scores(question.windows)
        for at, (members, window, scores) in enumerate(
            zip(question.members, question.windows, by_degree, strict=True)
        ):
            is_good = np.array([vertex in (good or ()) for vertex in members.tolist()])
            is_compared = question.shares_scores and at >= question.closed
            if good and (is_compared or 0 < is_good.sum() < len(window)):
                mask = sum(1 << place for place in np.flatnonzero(is_good).tolist())
                yield Example(window, (), mask, graph, is_compared)
            picks.append(members.item(np.lexsort((scores + rng.gumbel(size=len(window)) / 2, is_good))[-1]))
        picked = as_array([picks[at] for at in objective.first_compatible(picks, len(picks))])
