"""A compiled queue of vertices, with the least key first, whose keys may change.

`queue[:size]` is a binary heap, and `place[v]` is v's place in it, or -1 once v has left.
"""

import numpy as np

from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty


@kernel
def reorder(queue: Ints, place: Ints, keys: Floats, size: int, vertex: int) -> None:
    """Move a vertex to where its key now belongs."""
    at, key = place[vertex], keys[vertex]
    while at and key < keys[queue[(at - 1) // 2]]:
        queue[at] = queue[(at - 1) // 2]
        place[queue[at]] = at
        at = (at - 1) // 2
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and keys[queue[child + 1]] < keys[queue[child]]
        if key <= keys[queue[child]]:
            break
        queue[at] = queue[child]
        place[queue[at]] = at
        at = child
    queue[at], place[vertex] = vertex, at


@kernel
def make_queue(keys: Floats, order: Ints) -> tuple[Ints, Ints]:
    """All the vertices, added in an order that decides the ties."""
    queue, place = empty(len(keys), np.int32), empty(len(keys), np.int32)
    for size in range(len(order)):
        place[order[size]] = size
        reorder(queue, place, keys, size + 1, order[size])
    return queue, place


@inlined
def remove(queue: Ints, place: Ints, keys: Floats, size: int, vertex: int) -> int:
    """Returns the new size."""
    last = queue[size - 1]
    if last != vertex:
        place[last] = place[vertex]
        reorder(queue, place, keys, size - 1, last)
    place[vertex] = -1
    return size - 1
