"""From the scores of a question's windows to the moves that they offer, the surest first."""

import math
from collections.abc import Callable

import numpy as np

from qiskit_qgnn.search.objective import Objective
from qiskit_qgnn.search.questions import Question
from qiskit_qgnn.support.arrays import Floats

OFFERS_A_PICK = 2  # some conflict with a surer one

Offer = tuple[int, int]
"""A window's place in its question, and a move."""

Keys = Callable[[Floats], list[float]]
"""From how sure each move is, a number that is least for the one to make."""


def _shared_offers(
    question: Question, scores: list[Floats], objective: Objective, keys_of: Keys
) -> list[Offer]:
    """The surest moves of all the open windows by their mean scores, each with the first window that has it."""
    members = question.members[question.closed :]
    listed = np.concatenate(scores[question.closed :])
    if question.shifts is not None:
        listed += question.shifts
    variables, first, places = np.unique(np.concatenate(members), return_index=True, return_inverse=True)
    means = np.bincount(places, listed) / np.bincount(places)
    is_left = ~np.isnan(means)
    moves, sureness = objective.moves_of(variables[is_left], means[is_left])
    ranked = np.argsort(keys_of(sureness))[: OFFERS_A_PICK * question.open_picks]
    ends = np.cumsum(list(map(len, members)))
    windows = question.closed + ends.searchsorted(first[is_left][ranked], "right")
    return list(zip(windows.tolist(), moves[ranked].tolist(), strict=True))


def offers_of(
    question: Question, scores: list[Floats], objective: Objective, keys_of: Keys, rank: int
) -> list[Offer]:
    """The closed windows' come first. With a `rank` above 0, each window offers its choice of that number."""
    has_choice = len(scores) - question.closed > 1 or question.open_picks > 1 or question.shifts is not None
    is_shared = question.shares_scores and has_choice and not rank
    keyed = []
    for at in range(question.closed if is_shared else len(scores)):
        moves, sureness = objective.moves_of(question.members[at], scores[at])
        keys = keys_of(sureness)
        key = sorted(keys)[rank % len(keys)] if rank else min(keys)
        keyed.append((-math.inf if at < question.closed else key, at, moves.item(keys.index(key))))
    offers = [(at, move) for _, at, move in sorted(keyed)]
    return offers + _shared_offers(question, scores, objective, keys_of) if is_shared else offers
