"""Windows of real couplings: narrow ones whose outside beliefs speak for, and wide ones for a local ansatz."""

import math

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.features import quadratic_window
from qiskit_qgnn.search.heap import make_queue, remove, reorder
from qiskit_qgnn.search.objective import NO_PICKS
from qiskit_qgnn.search.quadratic.beliefs import Beliefs, beliefs_among
from qiskit_qgnn.search.quadratic.moves import Lists, induce
from qiskit_qgnn.search.quadratic.objective import QuadraticObjective
from qiskit_qgnn.search.questions import Question, Shape
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of

USUAL_PACE = 32  # candidates for each pick of a level
_MOST_FOR_CARE = 400  # candidates. With more, a level makes many picks, so that a pass needs few
_HASTY_VERTICES_A_PICK = 6
_VERTICES_A_PICK_IN_A_ROUND = 4


@kernel
def _grow(lists: Lists, seeds: Ints, sureness: Floats, sways: Floats, width: int, seed: int) -> Ints:
    """[window, member]: each row of `seeds`, and then one at a time the candidate with the most pull on the window.

    That is its couplings to the members, times its sway, which is high where it could go either way.
    """
    offsets, partners, couplings = lists
    keys = empty(len(sureness), np.float64)
    for variable in range(len(keys)):
        keys[variable] = 1 / (1 + sureness[variable])
    left = len(keys)
    queue, place = make_queue(keys, shuffled(left, seed))
    for window in range(len(seeds)):
        for variable in seeds[window]:
            left = remove(queue, place, keys, left, variable)
    members = empty((len(seeds), width), np.int32)
    for window in range(len(seeds)):
        for size in range(width):
            variable = members[window, size] = seeds[window, size] if size < seeds.shape[1] else queue[0]
            if place[variable] >= 0:
                left = remove(queue, place, keys, left, variable)
            for arc in range(offsets[variable], offsets[variable + 1]):
                other = partners[arc]
                if place[other] >= 0:
                    keys[other] = min(keys[other], 0.0) - abs(couplings[arc]) * sways[other]
                    reorder(queue, place, keys, left, other)
        for member in members[window]:
            for other in neighbours_of(offsets, partners, member):
                if place[other] >= 0:
                    keys[other] = 1 / (1 + sureness[other])
                    reorder(queue, place, keys, left, other)
    return members


@kernel
def _outside_logs(lists: Lists, messages: Floats, places: Ints, scratch: Ints) -> Floats:
    """For each member of a window, the logarithm of the product of its messages from outside."""
    offsets, partners, _ = lists
    logs = empty(len(places), np.float64)
    for member in places:
        scratch[member] = 0
    for index in range(len(places)):
        logs[index] = 0
        for arc in range(offsets[places[index]], offsets[places[index] + 1]):
            if scratch[partners[arc]] < 0:
                logs[index] += math.log(messages[arc])
    for member in places:
        scratch[member] = -1
    return logs


def _picks(candidates: int, shape: Shape) -> int:
    if shape.is_part:
        return 1 + candidates // _VERTICES_A_PICK_IN_A_ROUND
    if candidates > _MOST_FOR_CARE:
        return 1 + candidates // min(shape.vertices_a_pick, _HASTY_VERTICES_A_PICK)
    return 1 + candidates // shape.vertices_a_pick


def _groups(among: Lists, sureness: Floats, sways: Floats, width: int, picks: int, seed: int) -> list[Ints]:
    """The places of the members of enough windows for these picks. Up to half of each are among the surest."""
    count = len(sureness)
    if count <= width:
        return [np.arange(count, dtype=np.int32)]
    seeds_a_window = (width + 1) // 2
    windows = min(math.ceil(picks / seeds_a_window), count // width)
    seeds_a_window = min(seeds_a_window, picks + 1)
    seeds = np.argsort(-sureness, kind="stable")[: windows * seeds_a_window].reshape(windows, -1)
    return list(np.sort(_grow(among, seeds, sureness, sways, width, seed)))


def _window(among: Lists, places: Ints, fields: Floats, odds: Floats | None, scratch: Ints) -> Window:
    return quadratic_window(*induce(among, places, scratch), fields, odds)


def _question(
    candidates: Ints, groups: list[Ints], windows: list[Window], picks: int, memory: object
) -> Question:
    members = [candidates[places, 0] for places in groups]
    return Question(candidates, members, windows, open_picks=picks, shares_scores=True, memory=memory)


def cut(
    objective: QuadraticObjective,
    candidates: Ints,
    among: Lists,
    shape: Shape,
    seed: int,
    memory: Beliefs | None,
) -> tuple[Ints, Question]:
    """A member's field is its own, plus what the beliefs expect of its partners outside the window."""
    beliefs = beliefs_among(candidates, among, seed, memory)
    picks = _picks(len(candidates), shape)
    chances = beliefs.chances
    sways = chances * (1 - chances) + 0.01
    groups = _groups(among, abs(np.log(beliefs.odds)), sways, shape.width, picks, seed)
    windows = []
    for places in groups:
        outside = _outside_logs(among, beliefs.messages, places, objective.scratch) * beliefs.temperature / 2
        fields = candidates[places, 1] + outside
        windows.append(_window(among, places, fields, beliefs.odds[places], objective.scratch))
    return NO_PICKS, _question(candidates, groups, windows, picks, beliefs)


def cut_local(
    objective: QuadraticObjective, candidates: Ints, among: Lists, shape: Shape, seed: int, _: None
) -> tuple[Ints, Question]:
    """All the candidates or, past the width, those around the strongest fields. It leaves out the couplings it cuts."""
    picks = _picks(len(candidates), shape)
    fields = candidates[:, 1].astype(float)
    groups = _groups(among, abs(fields), np.ones(len(fields)), shape.width, picks, seed)
    windows = [_window(among, places, fields[places], None, objective.scratch) for places in groups]
    return NO_PICKS, _question(candidates, groups, windows, picks, None)


def cut_likeliest(
    objective: QuadraticObjective,
    candidates: Ints,
    among: Lists,
    shape: Shape,
    seed: int,
    memory: Beliefs | None,
) -> tuple[Ints, Question]:
    """One window without pairs, of the surest candidates. Beliefs cost no circuit, so a budget never hurries them."""
    beliefs = beliefs_among(candidates, among, seed, memory)
    picks = _picks(len(candidates), shape._replace(vertices_a_pick=USUAL_PACE))
    logs = np.log(beliefs.odds)
    surest = np.sort(np.argsort(-abs(logs), kind="stable")[: 2 * picks + 2])
    scores = 0.5 + logs[surest] / (1 + abs(logs[surest])) / 2  # chances would tie at 0 and 1
    window = Window.unchecked(np.zeros(len(surest), np.int64), scores[:, None])
    return NO_PICKS, _question(candidates, [surest], [window], picks, beliefs)
