"""A clique search's runs. Each makes one pass, then rounds that solve a part of its answer again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.search.answers import Answer, Attempt
from qiskit_qgnn.search.cliques.moves import open_around
from qiskit_qgnn.search.cliques.objective import CliqueObjective
from qiskit_qgnn.search.lockstep import Task, in_step
from qiskit_qgnn.search.objective import NO_PICKS, as_array
from qiskit_qgnn.search.recursion import STEP_DOWN, Search
from qiskit_qgnn.support.arrays import Ints

_USUAL_RUNS = 8
_SWEEP_SHARE = 0.25  # of the rounds


class Start(NamedTuple):
    """An answer so far, candidates, and its picks that those have not been checked against."""

    answer: Answer
    candidates: Ints
    picked: Ints = NO_PICKS


def all_runs(objective: CliqueObjective, search: Search, count: int | None) -> Task[None]:
    runs = count or _USUAL_RUNS
    # One pass nearly always settles a graph that fits a window, and the later ones reuse its circuits.
    if count is None and objective.size <= search.shape.width:
        first = Start({}, objective.everything)
        yield from _one_pass(objective, search, first, search.begin_run(first.answer))
    if search.is_proved:
        return
    # After a first pass, the others leave out the vertices that cannot lie in a heavier clique.
    floor = search.answers.floor
    candidates = np.sort(objective.core(floor)) if floor else objective.everything
    starts: list[Start | None] = [Start({}, candidates) for _ in range(runs)]
    if search.guide.pick == "top" and runs > 1:
        ranked = yield from _ranked_starts(search, candidates, runs)
        starts = [*ranked, *[None] * (runs - len(ranked))]
    sweep = _sweep(objective, search)
    yield from in_step([_run(objective, search, start, sweep) for start in starts], lambda: search.is_proved)


def _ranked_starts(search: Search, candidates: Ints, runs: int) -> Task[list[Start]]:
    """With the top pick all passes would agree, so each takes its own first pick, and leaves out the better ones."""
    starts: list[Start] = []
    answer: Answer = {}
    while len(starts) < runs and (question := search.step(candidates, NO_PICKS, 0)):
        answer = answer | dict.fromkeys(question.forced)
        candidates = question.candidates
        if not question.windows:
            return [*starts, Start(answer, candidates)]
        replies = yield question.windows
        for vertex, choice in search.ranked_picks(question, replies[0], runs - len(starts)).items():
            starts.append(Start({**answer, vertex: choice}, candidates, as_array([vertex])))
            candidates = candidates[candidates != vertex]
    return starts


def _sweep(objective: CliqueObjective, search: Search) -> Iterator[Start]:
    """Each vertex that could still lead a heavier clique, with its later neighbours, over and over."""
    while True:
        for vertex in objective.by_promise:
            if objective.vertex_bounds[vertex] <= search.answers.floor < objective.bound:
                break
            search.classical_picks += 1
            yield Start({int(vertex): None}, objective.later_neighbours(vertex))


def _one_pass(
    objective: CliqueObjective, search: Search, start: Start, attempt: Attempt
) -> Task[Answer | None]:
    answer = start.answer
    if not (yield from search.grow(answer, start.candidates, start.picked, lambda: search.answers.floor + 1)):
        return None
    # A vertex that the start left out may still fit.
    if answer and start.candidates is not objective.everything:
        offsets, neighbours = objective.lists
        first = next(iter(answer))
        yield from search.grow(answer, neighbours[offsets[first] : offsets[first + 1]], as_array(answer))
    attempt.offer(answer, objective.worth(answer))
    return answer


def _run(
    objective: CliqueObjective, search: Search, start: Start | None, sweep: Iterator[Start]
) -> Task[None]:
    attempt = search.begin_run(start.answer if start else {})
    current = (yield from _one_pass(objective, search, start, attempt)) if start else None

    def one_round() -> Task[None]:
        nonlocal current
        current = current or search.answers.best
        if not current or search.random.random() < _SWEEP_SHARE:
            current = (yield from _one_pass(objective, search, next(sweep), attempt)) or current
        else:
            current = yield from _move(objective, search, current, attempt)

    yield from search.improve(one_round)


def _move(objective: CliqueObjective, search: Search, current: Answer, attempt: Attempt) -> Task[Answer]:
    """Force a vertex in, and let the guide solve what is around it. Returns the answer to go on from."""
    core = objective.core(search.answers.floor)
    vertex = core.item(search.random.randrange(len(core)))
    size = search.part_size()
    seed = search.draw_seed()
    kept, candidates = open_around(*objective.lists, as_array(current), vertex, size, seed, objective.scratch)
    worth = objective.worth(current)
    if search.random.random() < STEP_DOWN:
        worth -= worth // len(current)
    answer: Answer = {member: current[member] for member in kept.tolist()}
    answer[vertex] = None
    is_grown = yield from search.grow(
        answer, candidates, NO_PICKS, lambda: min(worth, search.answers.floor + 1)
    )
    search.classical_picks += 1
    if not is_grown:
        return current
    new_worth = objective.worth(answer)
    attempt.offer(answer, new_worth)
    return answer if new_worth >= worth else current
