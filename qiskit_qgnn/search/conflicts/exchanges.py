"""The part of an answer that an improvement round opens for the guide to solve again."""

import numpy as np

from qiskit_qgnn.search.shuffling import next_seed
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import neighbours_of

_LONGEST_LIST = 1000  # of a hub's rivals, only so many are read


@kernel
def shift_members(offsets: Ints, neighbours: Ints, blockers: Ints, vertices: Ints, sign: int) -> None:
    """Add (1) or remove (-1) members. blockers[v] counts the members that conflict with v, or are v."""
    for vertex in vertices:
        blockers[vertex] += sign
        for other in neighbours_of(offsets, neighbours, vertex):
            blockers[other] += sign


@kernel
def least_blocked(movable: Ints, is_member: Ints, blockers: Ints, draws: int, seed: int) -> int:
    """Of so many random vertices outside the answer, the one that displaces the fewest members."""
    best = -1
    while draws:
        seed = next_seed(seed)
        vertex = movable[seed % len(movable)]
        if not is_member[vertex]:
            draws -= 1
            if best < 0 or blockers[vertex] < blockers[best]:
                best = vertex
    return best


@kernel
def open_around(
    offsets: Ints, neighbours: Ints, is_member: Ints, blockers: Ints, vertex: int, size: int, seed: int
) -> tuple[Ints, Ints]:
    """Force a vertex in, drop the members in its way, then drop nearby ones until about `size` vertices are free.

    Returns the members dropped and the free vertices. The work is local, and the arrays are left as they were.
    """
    forced = np.full(1, vertex, np.int32)
    shift_members(offsets, neighbours, blockers, forced, 1)
    dropped, free = [np.int32(0)][:0], [np.int32(0)][:0]
    waiting = [np.int32(0)][:0]
    for other in neighbours_of(offsets, neighbours, vertex):
        if is_member[other]:
            waiting.append(other)
    required = len(waiting)
    while waiting and (len(dropped) < required or len(free) < size):
        seed = next_seed(seed)
        member = waiting.pop(0 if len(dropped) < required else seed % len(waiting))
        if not is_member[member]:
            continue
        is_member[member] = 0
        dropped.append(member)
        blockers[member] -= 1
        if blockers[member] == 0:
            free.append(member)
        own = neighbours_of(offsets, neighbours, member)
        for other in own:
            blockers[other] -= 1
            if blockers[other] == 0:
                free.append(other)
        # The next to go is a member that alone, or nearly alone, still blocks one of those vertices.
        for other in own:
            if 0 < blockers[other] <= 2 and len(waiting) < 8 * size:
                for blocker in neighbours_of(offsets, neighbours, other)[:_LONGEST_LIST]:
                    if is_member[blocker]:
                        waiting.append(blocker)
    removed = np.array(dropped, np.int32)
    for member in removed:
        is_member[member] = 1
    shift_members(offsets, neighbours, blockers, removed, 1)
    shift_members(offsets, neighbours, blockers, forced, -1)
    return removed, np.array(free, np.int32)


@kernel
def exchange(
    offsets: Ints, neighbours: Ints, is_member: Ints, blockers: Ints, removed: Ints, added: Ints
) -> bool:
    """Swap members, unless another move of the same round has changed that part of the answer."""
    for vertex in removed:
        if not is_member[vertex]:
            return False
    shift_members(offsets, neighbours, blockers, removed, -1)
    fits = True
    for vertex in added:
        fits &= blockers[vertex] == 0
    shift_members(offsets, neighbours, blockers, added if fits else removed, 1)
    if fits:
        for vertex in removed:
            is_member[vertex] = 0
        for vertex in added:
            is_member[vertex] = 1
    return fits
