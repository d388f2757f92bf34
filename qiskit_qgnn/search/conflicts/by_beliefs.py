"""The cuts that beliefs make among sparse conflicts. They keep their messages from one step of a pass to the next.

A level with many picks makes them in *turns*. After each, the beliefs are brought up to date, and each score moves
as its vertex's belief has. So a pick that spoils another is noticed without a new circuit.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.search.beliefs import Beliefs, beliefs_among
from qiskit_qgnn.search.conflicts.cavities import open_windows
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.conflicts.windows import cut_windows, picks_among
from qiskit_qgnn.search.likeliest import likeliest
from qiskit_qgnn.search.objective import NO_PICKS, Subgraph
from qiskit_qgnn.search.offers import OFFERS_A_PICK
from qiskit_qgnn.search.questions import Question, Shape
from qiskit_qgnn.support.arrays import Floats, Ints


class _Memory(NamedTuple):
    """The latest beliefs, and a level that has `picks_left`, with the beliefs from which it was cut."""

    beliefs: Beliefs
    level: Question
    at_start: Beliefs
    picks_left: int


def _picks_a_turn(candidates: Ints, shape: Shape) -> int:
    """As many as a level makes by default, which are too far apart to spoil each other."""
    return picks_among(len(candidates), Shape(shape.width))


def _chances_of(vertices: Ints, beliefs: Beliefs) -> Floats:
    """NaN for a vertex that is no candidate."""
    places = beliefs.candidates.searchsorted(vertices).clip(max=len(beliefs.candidates) - 1)
    return np.where(beliefs.candidates[places] == vertices, beliefs.chances[places], np.nan)


def _next_turn(memory: _Memory, beliefs: Beliefs, shape: Shape) -> Question | None:
    level = memory.level
    members = level.members[level.closed :]
    listed = np.concatenate(members)
    shifts = _chances_of(listed, beliefs) - _chances_of(listed, memory.at_start)
    if np.isnan(shifts).all():
        return None
    picks = min(_picks_a_turn(beliefs.candidates, shape), memory.picks_left)
    after = memory._replace(beliefs=beliefs, picks_left=memory.picks_left - picks)
    windows = level.windows[level.closed :]
    return Question(
        beliefs.candidates,
        members,
        windows,
        open_picks=picks,
        shares_scores=True,
        shifts=shifts,
        memory=after,
    )


def cut(
    objective: ConflictObjective,
    candidates: Ints,
    among: Subgraph,
    shape: Shape,
    seed: int,
    memory: _Memory | None,
) -> tuple[Ints, Question | None]:
    earlier = memory.beliefs if memory else None
    beliefs = beliefs_among(candidates, among, seed, earlier)
    if memory and memory.picks_left and (turn := _next_turn(memory, beliefs, shape)):
        return NO_PICKS, turn
    by_cavities = partial(
        open_windows, beliefs.offsets, beliefs.rivals, beliefs.factors, beliefs.messages, beliefs.odds
    )
    picked, level = cut_windows(objective, candidates, among, shape, seed, by_cavities)
    if level is None or level.closed == len(level.windows):
        return picked, level
    picks = min(_picks_a_turn(candidates, shape), level.open_picks)
    memory = _Memory(beliefs, level, beliefs, level.open_picks - picks)
    return picked, level._replace(open_picks=picks, shares_scores=True, memory=memory)


def cut_likeliest(
    objective: ConflictObjective,
    candidates: Ints,
    among: Subgraph,
    shape: Shape,
    seed: int,
    memory: Beliefs | None,
) -> tuple[Ints, Question]:
    """Beliefs alone cost no circuit, so each turn is a level of its own."""
    picks = _picks_a_turn(candidates, shape)
    beliefs = beliefs_among(candidates, among, seed, memory)
    members, windows = likeliest(beliefs, shape.width, OFFERS_A_PICK * picks, objective.scratch)
    return NO_PICKS, Question(
        candidates, members, windows, open_picks=picks, shares_scores=True, memory=beliefs
    )
