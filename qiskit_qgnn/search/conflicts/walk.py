"""The classical walk that a search with a time limit takes after each round: a short simulated annealing."""

import math

import numpy as np

from qiskit_qgnn.search.shuffling import next_seed
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import neighbours_of, zeros

_HOPELESS = 10  # a loss of this many temperatures is refused without a draw
_SEED_BITS = 31


@inlined
def _shift(offsets: Ints, neighbours: Ints, in_the_way: Ints, vertex: int, weight: int) -> int:
    """Add a weight to what is in the way of the vertex's rivals. Returns their number, as the work done."""
    for other in neighbours_of(offsets, neighbours, vertex):
        in_the_way[other] += weight
    return offsets[vertex + 1] - offsets[vertex]


@kernel
def walk(
    offsets: Ints,
    neighbours: Ints,
    weights: Ints,
    movable: Ints,
    is_member: Ints,
    hottest: float,
    work: int,
    shortfall: int,
    seed: int,
) -> tuple[int, int]:
    """Let random vertices displace the members in their way, at a loss with the chance exp(-loss / temperature).

    It cools in the second half of its work, and at once when it has gained more than `shortfall`. Returns its
    gain, and how many vertices joined.
    """
    in_the_way = zeros(len(weights), np.int64)  # the weight of the members that conflict with each vertex
    for vertex in range(len(weights)):
        if is_member[vertex]:
            _shift(offsets, neighbours, in_the_way, vertex, weights[vertex])
    gain, joined, left, temperature = 0, 0, work, hottest
    while left > 0:
        seed = next_seed(seed)
        vertex = movable[seed * len(movable) >> _SEED_BITS]
        loss = in_the_way[vertex] - weights[vertex]
        left -= 4
        if loss > _HOPELESS * temperature or is_member[vertex]:
            continue
        if loss > 0:
            seed = next_seed(seed)
            left -= 8
            if seed > (1 << _SEED_BITS) * math.exp(-loss / temperature):
                continue
        for other in neighbours_of(offsets, neighbours, vertex):
            if is_member[other]:
                is_member[other] = 0
                left -= _shift(offsets, neighbours, in_the_way, other, -weights[other])
        is_member[vertex] = 1
        left -= 30 + 2 * _shift(offsets, neighbours, in_the_way, vertex, weights[vertex])
        gain -= loss
        joined += 1
        temperature = 0.0 if gain > shortfall else min(temperature, 2 * hottest * left / work)
    for vertex in range(len(weights)):
        if in_the_way[vertex] == 0 and not is_member[vertex]:
            is_member[vertex] = 1
            _shift(offsets, neighbours, in_the_way, vertex, weights[vertex])
            gain += weights[vertex]
            joined += 1
    return gain, joined
