"""The vertices within some steps of each vertex, compiled."""

import numpy as np

from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros

TREE = 0


@kernel
def balls(offsets: Ints, neighbours: Ints, radius: int, most: int, skips_trees: bool) -> tuple[Ints, Ints]:
    """Each ball's size, and [vertex, member]. It stops at the first one with more than `most` members.

    With `skips_trees`, a ball of any size has the size `TREE` if only edges between its outermost members close a loop.
    """
    count = len(offsets) - 1
    sizes = zeros(count, np.int64)
    members = empty((count, most), np.int32)
    queue = empty(count, np.int32)
    parents = empty(count, np.int32)
    seen_from = zeros(count, np.int32)
    for centre in range(count):
        queue[0] = parents[centre] = centre
        seen_from[centre] = centre + 1
        is_tree = skips_trees
        read = 0
        size = 1
        for _ in range(radius):
            shell = queue[read:size]
            read = size
            for vertex in shell:
                for other in neighbours_of(offsets, neighbours, vertex):
                    if seen_from[other] <= centre:
                        seen_from[other] = centre + 1
                        parents[other] = vertex
                        queue[size] = other
                        size += 1
                    elif other != parents[vertex]:
                        is_tree = False
        if is_tree:
            continue
        sizes[centre] = size
        if size > most:
            break
        for at in range(size):
            members[centre, at] = queue[at]
    return sizes, members
