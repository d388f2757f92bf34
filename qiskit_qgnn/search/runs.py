"""A search's runs. Each makes one pass of R(.), then improvement rounds that solve a part of its answer again."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from qiskit_qgnn.search.lockstep import Task, in_step
from qiskit_qgnn.search.neighbourhoods import around_clique, around_conflicts, exchange, shift_members
from qiskit_qgnn.search.recursion import NO_PICKS, Answer, Search, as_array
from qiskit_qgnn.support.arrays import Ints

_STEP_DOWN = 0.1  # the chance that a round may end one vertex worse, to leave a local optimum
_SWEEP_SHARE = 0.25  # of a clique search's rounds
_WIDEST_PART = 2.0  # in windows
_VERTICES_A_MOVE = 256  # among sparse conflicts, a round makes one move for each this many vertices
_MOST_MOVES = 64

Start = tuple[Answer, Ints, Ints]
"""An answer so far, candidates, and its picks that those have not been checked against."""


def all_runs(search: Search, runs: int, *, tries_one_first: bool = False) -> Task[None]:
    """Run the search to its end, with all its runs in step, unless one pass alone proves its answer first."""
    space = search.space
    if tries_one_first:
        yield from _clique_pass(search, ({}, space.everything, NO_PICKS))
    if space.conflicts:
        yield from in_step([_conflict_run(search) for _ in range(runs)], lambda: search.is_proved)
    elif not search.is_proved:
        # After a first pass, the others leave out the vertices that cannot lie in a larger clique.
        candidates = np.sort(space.core(len(search.best))) if search.best else space.everything
        starts: list[Start | None] = [({}, candidates, NO_PICKS)] * runs
        if search.guide.pick == "top" and runs > 1:
            ranked = yield from _ranked_starts(search, candidates, runs)
            starts = [*ranked, *[None] * (runs - len(ranked))]
        sweep = _sweep(search)
        yield from in_step([_clique_run(search, start, sweep) for start in starts], lambda: search.is_proved)
    search.finished = True


def _rounds(search: Search) -> Iterator[int]:
    for number in count():
        if number >= search.rounds or search.is_proved:
            return
        search.stopped = search.brake.check()
        if search.stopped:
            return
        yield number


def _ranked_starts(search: Search, candidates: Ints, runs: int) -> Task[list[Start]]:
    """With the top pick all passes would agree, so each takes its own first pick, and leaves out the better ones."""
    starts: list[Start] = []
    answer: Answer = {}
    while len(starts) < runs and (step := search.step(candidates, NO_PICKS, 0)):
        forced, candidates, windows, graphs = step
        answer = answer | forced
        if not windows:
            return [*starts, (answer, candidates, NO_PICKS)]
        for vertex, choice in search.pick(windows, graphs, (yield graphs), runs - len(starts)).items():
            starts.append(({**answer, vertex: choice}, candidates, as_array([vertex])))
            candidates = candidates[candidates != vertex]
        if search.stopped:
            break
    return starts


def _sweep(search: Search) -> Iterator[Start]:
    """Each vertex that could still lead a larger clique, with its later neighbours, over and over."""
    space = search.space
    while True:
        for vertex in space.by_promise:
            if space.vertex_bounds[vertex] <= len(search.best) < space.bound:
                break
            search.classical_picks += 1
            yield {int(vertex): None}, space.later_neighbours(vertex), NO_PICKS


def _clique_pass(search: Search, start: Start) -> Task[Answer | None]:
    answer, candidates, picked = start
    grown = yield from search.grow(candidates, picked, lambda: len(search.best) + 1 - len(answer))
    if grown is None:
        return None
    whole = answer | grown
    if whole and candidates is not search.space.everything:  # a vertex that the start left out may still fit
        offsets, neighbours = search.space.lists
        first = next(iter(whole))
        around = neighbours[offsets[first] : offsets[first + 1]]
        whole |= (yield from search.grow(around, as_array(whole), must_finish=True)) or {}
    search.offer(whole)
    return whole


def _clique_run(search: Search, start: Start | None, sweep: Iterator[Start]) -> Task[None]:
    current = (yield from _clique_pass(search, start)) if start else None
    for _ in _rounds(search):
        picks_before = search.guided_picks
        current = current or search.best
        if not current or search.random.random() < _SWEEP_SHARE:
            current = (yield from _clique_pass(search, next(sweep))) or current
        else:
            current = (yield from _clique_move(search, current)) or current
            search.offer(current)
        if search.guided_picks == picks_before:
            yield []  # the clock and the other searches still get their turn


def _part_size(search: Search) -> int:
    return round(search.width * search.random.uniform(0.75, _WIDEST_PART))


def _clique_move(search: Search, current: Answer) -> Task[Answer | None]:
    space, core = search.space, search.space.core(len(search.best))
    vertex = core.item(search.random.randrange(len(core)))
    members = as_array(current)
    kept, candidates = around_clique(
        *space.lists, members, vertex, _part_size(search), search.draw_seed(), space.scratch
    )
    need = len(current) - 1 - len(kept) - (search.random.random() < _STEP_DOWN)
    grown = yield from search.grow(candidates, NO_PICKS, lambda: need)
    search.classical_picks += 1
    return (
        None
        if grown is None
        else {**{member: current[member] for member in kept.tolist()}, vertex: None, **grown}
    )


def _conflict_run(search: Search) -> Task[None]:
    space = search.space
    current = yield from search.grow(space.everything, NO_PICKS)
    if current is None:
        return
    search.offer(current)
    is_member, blockers = np.zeros(space.size, np.int8), np.zeros(space.size, np.int32)
    is_member[as_array(current)] = 1
    shift_members(*space.lists, blockers, as_array(current), 1)
    moves = min(math.ceil(len(space.undecided) / _VERTICES_A_MOVE), _MOST_MOVES)

    def move() -> Task[None]:
        while is_member[vertex := space.undecided.item(search.random.randrange(len(space.undecided)))]:
            pass
        removed, free = around_conflicts(
            *space.lists, is_member, blockers, vertex, _part_size(search), search.draw_seed()
        )
        # A large graph has many places to go wrong at once, so it steps down less often.
        need = len(removed) - 1 - (search.random.random() < _STEP_DOWN / moves**2)
        grown = yield from search.grow(np.sort(free), NO_PICKS, lambda: need)
        search.classical_picks += 1
        if grown is not None and exchange(
            *space.lists, is_member, blockers, removed, as_array([vertex, *grown])
        ):
            for member in removed.tolist():
                del current[member]
            current.update({vertex: None, **grown})

    for _ in _rounds(search):
        picks_before = search.guided_picks
        yield from in_step([move() for _ in range(moves)]) if moves > 1 else move()
        search.offer(current)
        if search.guided_picks == picks_before:
            yield []
