"""A compiled search for the swaps that bring each coupled pair of one layer together.

The layer's gates commute, so a pair's RZZ may run whenever the two meet. A plan is a table, paths[vertex, step], of
each vertex's place in a region of the device. A place without a vertex holds a dummy, which has no partner.

Simulated annealing changes a plan by exchanging a stretch of two paths, which adds or removes a swap at each end of
the stretch. Its cost is in two-qubit gates: three for a swap, two fewer if that takes the pair's own RZZ with it,
and a rising penalty for each step of distance that a pair never closes. A poor coupler counts as several
steps, in both.
"""

import math
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty
from qiskit_qgnn.support.compiled.draws import next_state
from qiskit_qgnn.support.deadline import check_deadline

_SWAP_GATES = 3.0
_FUSED_SAVING = 2.0
_STAGES = 24
# Chosen on random and regular graphs, on both of IBM's lattices.
_PLACING_HEATS = 4.0, 0.5
_ROUTING_HEATS = 1.2, 0.25
_PENALTIES = 1.4, 10.0
_LEAST_STEPS = 7
_STEPS_A_GAP = 4  # of distance that the best start leaves, for each vertex
_TRIES = 12  # times the cube of the vertices, so that a small window stays quick
_PLACING_SHARE = 0.3
_LEAST_TRIES = 10_000
_MOST_LOOKUPS = 8e8  # in routing, which is under a second
_MOST_PLACING_TRIES = 4e6


class _Layer(NamedTuple):
    """`partners` lists each vertex's, `pair_of` numbers those pairs, and `distances` is [place, place]."""

    offsets: Ints
    partners: Ints
    pair_of: Ints
    couplers: Ints
    distances: Ints


@inlined
def _draw(state: Ints, limit: int) -> int:
    state[0] = next_state(state[0])
    return (state[0] >> 32 & 0xFFFFFFFF) * limit >> 32


@inlined
def _gap(paths: Ints, distances: Ints, first: int, second: int) -> int:
    """The steps of distance that a pair never closes, or -1 if it swaps."""
    nearest = 2**15
    for step in range(paths.shape[1]):
        nearest = min(nearest, distances[paths[first, step], paths[second, step]])
    if nearest > 1:
        return nearest - 1
    swaps = False
    for step in range(paths.shape[1] - 1):
        swaps |= (paths[first, step + 1] == paths[second, step]) & (
            paths[second, step + 1] == paths[first, step]
        )
    return -1 if swaps else 0


@inlined
def _exchange(paths: Ints, first: int, second: int, start: int, end: int) -> None:
    for step in range(start, end):
        paths[first, step], paths[second, step] = paths[second, step], paths[first, step]


@inlined
def _toggle_cost(paths: Ints, distances: Ints, first: int, second: int, step: int) -> float:
    """Of adding or removing the swap of two neighbours after this step. 0 if one of them is busy."""
    cost = _SWAP_GATES * distances[paths[first, step], paths[second, step]]
    if paths[first, step + 1] == paths[second, step]:
        return -cost
    are_free = paths[first, step + 1] == paths[first, step] and paths[second, step + 1] == paths[second, step]
    return cost if are_free else 0.0


@inlined
def _stretch(
    paths: Ints, distances: Ints, first: int, second: int, step: int, state: Ints
) -> tuple[int, int, float]:
    """A stretch that begins or ends at this step, and what the swap at its other end costs, if it has one."""
    steps = paths.shape[1]
    direction = 2 * _draw(state, 2) - 1
    other = step + direction if _draw(state, 2) else steps
    while 0 <= other < steps - 1:
        if distances[paths[first, other], paths[second, other]] == 1:
            cost = _toggle_cost(paths, distances, first, second, other)
            if cost < 0 or (cost > 0 and _draw(state, 2)):
                return min(step, other) + 1, max(step, other) + 1, cost
        other += direction
    return (step + 1, steps, 0.0) if direction > 0 else (0, step + 1, 0.0)


@inlined
def _cost(gap: int, penalty: float) -> float:
    return penalty * gap if gap >= 0 else -_FUSED_SAVING


@inlined
def _fits(
    layer: _Layer, paths: Ints, gaps: Ints, moved: tuple[int, int], room: float, penalty: float, new: Ints
) -> bool:
    """Whether the pairs of the moved vertices now cost at most `room` more. `new` gets their gaps."""
    offsets, partners, pair_of, _, distances = layer
    least = _FUSED_SAVING if paths.shape[1] > 1 else 0.0
    for vertex in moved:
        for arc in range(offsets[vertex], offsets[vertex + 1]):
            if partners[arc] != moved[0]:
                room += _cost(gaps[pair_of[arc]], penalty) + least
    for vertex in moved:
        for arc in range(offsets[vertex], offsets[vertex + 1]):
            new[arc] = _gap(paths, distances, vertex, partners[arc])
            if partners[arc] != moved[0]:
                room -= _cost(new[arc], penalty) + least
            if room < 0:
                return False
    return room >= 0


@kernel
def _anneal(layer: _Layer, paths: Ints, tries: int, heat: float, penalty: float, state: Ints) -> int:
    """Change the paths at one temperature. Returns the distance that is left."""
    offsets, partners, pair_of, couplers, distances = layer
    places, steps = paths.shape
    held = empty((steps, places), np.int64)
    gaps = empty(len(partners) // 2, np.int64)
    new = empty(len(partners), np.int64)
    for vertex in range(places):
        for step in range(steps):
            held[step, paths[vertex, step]] = vertex
        for arc in range(offsets[vertex], offsets[vertex + 1]):
            gaps[pair_of[arc]] = _gap(paths, distances, vertex, partners[arc])
    for _ in range(tries):
        step = _draw(state, max(steps - 1, 1))
        coupler = _draw(state, len(couplers))
        first = held[step, couplers[coupler, 0]]
        second = held[step, couplers[coupler, 1]]
        if steps == 1 or _draw(state, 5) == 0:  # whole paths, which needs no swap
            if _draw(state, 2):
                second = _draw(state, places)
            start, end, cost = 0, steps, 0.0
        else:
            here = _toggle_cost(paths, distances, first, second, step)
            if here == 0:
                continue
            start, end, cost = _stretch(paths, distances, first, second, step, state)
            cost += here
        if first == second:
            continue
        room = -heat * math.log((1 + _draw(state, 2**20)) / 2**20) - cost
        _exchange(paths, first, second, start, end)
        if not _fits(layer, paths, gaps, (first, second), room, penalty, new):
            _exchange(paths, first, second, start, end)
            continue
        for vertex in (first, second):
            for arc in range(offsets[vertex], offsets[vertex + 1]):
                gaps[pair_of[arc]] = new[arc]
            for step in range(start, end):
                held[step, paths[vertex, step]] = vertex
    left = 0
    for gap in gaps:
        left += max(gap, 0)
    return left


def _cool(layer: _Layer, paths: Ints, tries: float, heats: Floats, penalties: Floats, state: Ints) -> int:
    for heat, penalty in zip(heats, penalties, strict=True):
        check_deadline()
        left = _anneal(layer, paths, math.ceil(tries / _STAGES), heat, penalty, state)
    return left


def find_paths(pairs: Ints, couplers: Ints, distances: Floats) -> Ints:
    """[vertex, step]: the places, with the dummies last. A few pairs may not have met by the last step."""
    places = len(distances)
    ends = pairs.reshape(-1)
    arcs = np.argsort(ends, kind="stable")
    offsets = np.append(0, np.bincount(ends, minlength=places).cumsum())
    layer = _Layer(offsets, ends[arcs ^ 1], arcs // 2, couplers, distances.astype(np.int16))
    vertices = int(np.count_nonzero(np.diff(offsets)))
    state = np.ones(1, np.int64)
    paths = np.arange(places, dtype=np.int16)[:, None].copy()
    if not vertices:
        return paths
    heats = np.geomspace(*_PLACING_HEATS, _STAGES)
    tries: float = max(_TRIES * vertices**3, _LEAST_TRIES)
    left = _cool(
        layer, paths, min(_PLACING_SHARE * tries, _MOST_PLACING_TRIES), heats, np.ones(_STAGES), state
    )
    if not left:
        return paths
    steps = _LEAST_STEPS + math.ceil(_STEPS_A_GAP * left / vertices)
    paths = paths.repeat(steps, axis=1)
    tries = min(tries, _MOST_LOOKUPS * vertices / (4 * len(pairs) * steps))
    rise = np.linspace(0, 1, _STAGES) ** 2
    penalties = _PENALTIES[0] * (_PENALTIES[1] / _PENALTIES[0]) ** rise
    _cool(layer, paths, tries, np.geomspace(*_ROUTING_HEATS, _STAGES), penalties, state)
    return paths
