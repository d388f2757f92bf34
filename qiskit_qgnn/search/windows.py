"""One step of the recursion, compiled: take the forced moves, then cut the candidates down to windows.

For a clique, peeling leaves one dense window. Where conflicts are sparse, that would be a set with no
conflict and so no choice. There, peeling stops when every connected part fits, and each part is a window.
"""

import numpy as np

from qiskit_qgnn.search.peeling import count_colours, induce, next_seed, peel, restrict, shuffled
from qiskit_qgnn.simulator.simd import popcount
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import kernel

MAX_WIDTH = 63  # a window's rows are 64-bit integers

_MANY_ARCS = 100_000
_OPEN, _TAKEN, _EXCLUDED = range(3)


@kernel
def forced_moves(offsets: Ints, neighbours: Ints, conflicts: bool, seed: int) -> Ints:
    """Each vertex's state after taking those that lie in some best answer whatever else does.

    That is a vertex compatible with all the others or, among conflicts, with all but one.
    """
    count = len(offsets) - 1
    state = np.zeros(count, np.int8)
    if not conflicts:
        for vertex in range(count):
            state[vertex] = _TAKEN if offsets[vertex + 1] - offsets[vertex] == count - 1 else _OPEN
        return state
    degree, stack, top = np.empty(count, np.int64), np.empty(count, np.int32), 0
    for vertex in shuffled(count, seed):
        degree[vertex] = offsets[vertex + 1] - offsets[vertex]
        stack[top] = vertex
        top += degree[vertex] <= 1
    while top:
        top -= 1
        vertex = stack[top]
        if state[vertex] != _OPEN:
            continue
        state[vertex] = _TAKEN
        for rival in neighbours[offsets[vertex] : offsets[vertex + 1]]:
            if state[rival] == _OPEN:
                state[rival] = _EXCLUDED
                for other in neighbours[offsets[rival] : offsets[rival + 1]]:
                    degree[other] -= 1
                    if degree[other] == 1 and state[other] == _OPEN:
                        stack[top] = other
                        top += 1
    return state


@kernel
def _write_rows(
    offsets: Ints, neighbours: Ints, conflicts: bool, window: Ints, place: Ints, rows: Ints
) -> int:
    """Write which pairs of the window are compatible, as bit rows, and count them twice."""
    sub_offsets, sub_neighbours = induce(offsets, neighbours, window, place)
    pairs = 0
    for vertex in range(len(window)):
        row = 0
        for other in sub_neighbours[sub_offsets[vertex] : sub_offsets[vertex + 1]]:
            row |= 1 << other
        rows[vertex] = row ^ ((1 << len(window)) - 1) ^ (1 << vertex) if conflicts else row
        pairs += popcount(rows[vertex])
    return pairs


@kernel
def _dense_window(offsets: Ints, neighbours: Ints, order: Ints, width: int, place: Ints) -> Ints:
    """Label with 1 the vertices that peeling leaves: by degree down to 63, and then by triangles.

    An edge counts as the cube of its triangles, which favours a few large cliques over many small ones.
    """
    pool = order[max(len(order) - MAX_WIDTH, 0) :]
    rows, alive = np.empty(len(pool), np.int64), (1 << len(pool)) - 1
    if len(pool) > width:
        _write_rows(offsets, neighbours, False, pool, place, rows)
    for _ in range(len(pool) - width):
        weakest, fewest = 0, 1 << 30
        for vertex in range(len(pool)):
            if alive >> vertex & 1:
                around, triangles = rows[vertex] & alive, 0
                for other in range(len(pool)):
                    triangles += (around >> other & 1) * (1 + popcount(rows[other] & around)) ** 3
                if triangles < fewest:
                    weakest, fewest = vertex, triangles
        alive ^= 1 << weakest
    label = np.zeros(len(order), np.int32)
    for vertex in range(len(pool)):
        label[pool[vertex]] = alive >> vertex & 1
    return label


@kernel
def _sparse_windows(offsets: Ints, neighbours: Ints, order: Ints, width: int) -> Ints:
    """Put vertices back in reverse peeling order while their part still fits. Each part gets a label above 0."""
    count = len(order)
    label, size = np.zeros(count, np.int32), np.zeros(count + 1, np.int32)
    following, seen_by = np.full(count, -1, np.int32), np.full(count + 1, -1, np.int32)
    for turn in range(count - 1, -1, -1):
        vertex, joined = order[turn], 1
        own = neighbours[offsets[vertex] : offsets[vertex + 1]]
        for other in own:
            if label[other] and seen_by[label[other]] != vertex:
                seen_by[label[other]] = vertex
                joined += size[label[other]]
        if joined > width:
            continue
        # A part is a chain that starts at the vertex which names it.
        label[vertex], size[vertex + 1], last = vertex + 1, joined, vertex
        for other in own:
            if label[other] and label[other] != vertex + 1:
                following[last] = label[other] - 1
                while following[last] >= 0:
                    last = following[last]
                    label[last] = vertex + 1
    has_choice = False
    for vertex in range(count):
        has_choice |= size[label[vertex]] > 1
    for vertex in range(count if has_choice else 0):  # a lone vertex waits for the picks around it
        label[vertex] *= size[label[vertex]] > 1
    return label


@kernel
def _group(label: Ints) -> tuple[Ints, Ints]:
    """The labelled vertices, part by part and in increasing order, and where each part starts and ends."""
    start = np.zeros(len(label) + 2, np.int64)
    for part in label:
        start[part + 1] += part > 0
    ends, parts = np.zeros(len(label) + 1, np.int64), 0
    for part in range(1, len(label) + 1):
        parts += start[part + 1] > 0
        start[part + 1] += start[part]
        ends[parts] = start[part + 1]
    members = np.empty(ends[parts], np.int32)
    for vertex in range(len(label)):
        if label[vertex]:
            members[start[label[vertex]]] = vertex
            start[label[vertex]] += 1
    return members, ends[: parts + 1]


@kernel
def narrow(
    offsets: Ints,
    neighbours: Ints,
    conflicts: bool,
    candidates: Ints,
    picked: Ints,
    width: int,
    need: int,
    seed: int,
    place: Ints,
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Apply the picks, and go on until the guide has a choice to make.

    Returns the vertices taken without it, the candidates left, and the windows: their vertices, their rows
    and their ends. The ends are empty if a colouring shows that `need` more vertices cannot be found.
    """
    taken, count = np.empty(len(candidates), np.int32), 0
    while True:
        seed = next_seed(seed)
        candidates = restrict(offsets, neighbours, conflicts, candidates, picked, place)
        sub_offsets, sub_neighbours = induce(offsets, neighbours, candidates, place)
        state, left = forced_moves(sub_offsets, sub_neighbours, conflicts, seed), 0
        for index in range(len(state)):
            if state[index] == _TAKEN:
                taken[count] = candidates[index]
                count += 1
            candidates[left] = candidates[index]
            left += state[index] == _OPEN
        if left < len(candidates):
            candidates = candidates[:left]
            sub_offsets, sub_neighbours = induce(offsets, neighbours, candidates, place)
        order, _ = peel(sub_offsets, sub_neighbours, conflicts, seed)
        if need > count and count + count_colours(sub_offsets, sub_neighbours, conflicts, order) < need:
            return taken[:0], candidates, taken[:0], np.zeros(0, np.int64), np.zeros(0, np.int64)

        if conflicts:
            members, ends = _group(_sparse_windows(sub_offsets, sub_neighbours, order, width))
        else:
            members, ends = _group(_dense_window(sub_offsets, sub_neighbours, order, width, place))
        rows, choices, alike = np.empty(len(members), np.int64), 0, np.empty(len(ends), np.int32)
        for part in range(len(ends) - 1):
            window = members[ends[part] : ends[part + 1]]
            pairs = _write_rows(sub_offsets, sub_neighbours, conflicts, window, place, rows[ends[part] :])
            choices += 0 < pairs < len(window) * (len(window) - 1)
            if pairs == 0 or pairs == len(window) * (len(window) - 1):
                # All its vertices are alike, so no guide can help: take the most compatible with the rest.
                best, best_degree = 0, -(1 << 40)
                for index in shuffled(len(window), seed):
                    degree = (sub_offsets[window[index] + 1] - sub_offsets[window[index]]) * (
                        1 - 2 * conflicts
                    )
                    if degree > best_degree:
                        best, best_degree = window[index], degree
                alike[part - choices] = taken[count] = candidates[best]
                count += 1
        picked = alike[: len(ends) - 1 - choices]
        if not conflicts and len(picked) and len(sub_neighbours) > _MANY_ARCS and rows[0]:
            # Each step reads every edge again, so in a huge dense part a complete window is taken whole.
            for index in range(len(members)):
                members[index] = taken[count - 1 + index] = candidates[members[index]]
            picked, count = members, count - 1 + len(members)
        if not len(picked):
            for index in range(len(members)):
                members[index] = candidates[members[index]]
            return taken[:count], candidates, members, rows, ends
