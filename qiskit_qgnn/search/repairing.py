"""Turn any choice of vertices into a maximal answer: the greedy rule among those chosen, and then among the rest."""

from typing import NamedTuple

import numpy as np

from qiskit_qgnn.search.cliques import moves as clique_moves
from qiskit_qgnn.search.conflicts import moves as conflict_moves
from qiskit_qgnn.search.conflicts.objective import ConflictObjective
from qiskit_qgnn.search.objective import SetObjective
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros

_WORK_A_CALL = 2_000_000  # in vertices and neighbours, so that Ctrl-C gets its turn


class Repaired(NamedTuple):
    """`members` is [shot, vertex], with 1 for each vertex of that shot's answer, and `worths` is [shot]."""

    members: Ints
    worths: Ints


@kernel
def _complete(
    lists: tuple[Ints, Ints, Ints], are_rivals: bool, among: Ints, picked: Ints, place: Ints
) -> Ints:
    if are_rivals:
        return conflict_moves.complete_greedily(lists[0], lists[1], lists[2], among, picked, place)
    return clique_moves.complete_greedily(lists[0], lists[1], lists[2], among, picked, place)


@kernel
def _repair(
    lists: tuple[Ints, Ints, Ints],
    are_rivals: bool,
    everything: Ints,
    vertices: Ints,
    bits: Ints,
    place: Ints,
) -> tuple[Ints, Ints]:
    members = zeros((len(bits), len(everything)), np.uint8)
    worths = zeros(len(bits), np.int64)
    chosen = empty(len(vertices), np.int32)
    for shot in range(len(bits)):
        count = 0
        for bit in range(len(vertices)):
            chosen[count] = vertices[bit]
            count += bits[shot, bit]
        kept = _complete(lists, are_rivals, chosen[:count], chosen[:0], place)
        for part in (kept, _complete(lists, are_rivals, everything, kept, place)):
            for vertex in part:
                members[shot, vertex] = 1
                worths[shot] += lists[2][vertex]
    return members, worths


def work_a_shot(objective: SetObjective) -> int:
    return 1 + objective.size + len(objective.lists[1])


def repaired(objective: SetObjective, vertices: Ints, bits: Ints) -> Repaired:
    """bits[shot, k] says whether vertices[k] is chosen. Those are in increasing order."""
    lists = *objective.lists, objective.weights
    given = lists, isinstance(objective, ConflictObjective), objective.everything, vertices.astype(np.int32)
    bits = np.ascontiguousarray(bits, np.uint8)
    step = 1 + _WORK_A_CALL // work_a_shot(objective)
    parts = [_repair(*given, bits[at : at + step], objective.scratch) for at in range(0, len(bits), step)]
    return Repaired(*map(np.concatenate, zip(*parts, strict=True)))
