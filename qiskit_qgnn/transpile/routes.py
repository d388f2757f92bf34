"""How one layer of commuting couplings runs on a region of a device. The next layer runs it backwards."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import rustworkx as rx

from qiskit_qgnn.transpile.swaps import find_paths

Pair = tuple[int, int]


class Move(NamedTuple):
    """Two neighbouring qubits, the pair of vertices that is coupled on them if any, and whether they swap."""

    first: int
    second: int
    pair: Pair | None
    swaps: bool


class Route(NamedTuple):
    """`start[vertex]` is its physical qubit."""

    start: tuple[int, ...]
    moves: tuple[Move, ...]

    @property
    def gates(self) -> int:
        return sum(3 if move.swaps else 2 for move in self.moves)

    @property
    def qubits(self) -> set[int]:
        """All that it uses."""
        return {*self.start, *(qubit for move in self.moves for qubit in move[:2])}

    @property
    def depth(self) -> int:
        busy: dict[int, int] = defaultdict(int)
        for first, second, _, swaps in self.moves:
            busy[first] = busy[second] = max(busy[first], busy[second]) + (3 if swaps else 2)
        return max(busy.values(), default=0)


def cheapest(routes: Iterable[Route]) -> Route | None:
    """That with the fewest gates. One that is deeper than the full swap network must save a quarter of them."""

    def cost(route: Route) -> tuple[float, int]:
        is_deep = route.depth > 3 * len(route.start) - 2
        return route.gates / 0.75 if is_deep else route.gates, route.depth

    return min(routes, key=cost, default=None)


def _ordered(first: int, second: int) -> Pair:
    return min(first, second), max(first, second)


def _along(
    start: Sequence[int], swaps: Sequence[Pair], couplers: dict[Pair, int], pairs: Iterable[Pair]
) -> list[Move]:
    """A coupling goes with a swap of its own pair if there is one, and otherwise on the best coupler where they meet.

    A pair that never meets is left out.
    """
    held = {qubit: vertex for vertex, qubit in enumerate(start)}
    touching = defaultdict(list)
    for coupler in couplers:
        for qubit in coupler:
            touching[qubit].append(coupler)
    meetings: dict[Pair, list[tuple[int, int, Pair]]] = {pair: [] for pair in pairs}

    def meet(among: Iterable[Pair], time: int, *, is_swap: bool = False) -> None:
        for a, b in among:
            if (pair := _ordered(held[a], held[b])) in meetings:
                meetings[pair].append((0 if is_swap else couplers[a, b], time, (a, b)))

    listed = list(couplers)
    in_halves = listed[::2] + listed[1::2]  # along a line, those in each half run side by side
    for time, coupler in enumerate(in_halves, -len(listed)):
        meet([coupler], time)
    for number, (a, b) in enumerate(swaps):
        meet([(a, b)], 2 * number, is_swap=True)
        held[a], held[b] = held[b], held[a]
        meet(touching[a] + touching[b], 2 * number + 1)
    moves = {(2 * number, swap): Move(*swap, None, True) for number, swap in enumerate(swaps)}
    for pair, met in meetings.items():
        if met:
            price, time, coupler = min(met)
            moves[time, coupler] = Move(*coupler, pair, price == 0)
    return [move for _, move in sorted(moves.items())]


def _walks(region: rx.PyGraph, where: list[int], pairs: Iterable[Pair]) -> list[Pair]:
    """The swaps that walk each pair together in turn. `where` gives each vertex's place, and is kept up to date."""
    swaps = []
    for first, second in pairs:
        path = rx.dijkstra_shortest_paths(region, where[first], where[second], float)[where[second]]
        for here, there in pairwise(list(path)[:-1]):
            where[where.index(there)] = here
            where[first] = there
            swaps.append((here, there))
    return swaps


def searched_route(
    num_vertices: int, pairs: Sequence[Pair], qubits: Sequence[int], couplers: dict[Pair, int]
) -> Route:
    """With the start and the swaps that a search finds. The qubits are connected, and some may be spare.

    `couplers` says for how many good ones each counts.
    """
    place = {qubit: at for at, qubit in enumerate(qubits)}
    local = {(place[a], place[b]): price for (a, b), price in couplers.items()}
    region = rx.PyGraph()
    region.add_nodes_from(qubits)
    region.add_edges_from([(*coupler, price) for coupler, price in local.items()])
    distances = rx.graph_floyd_warshall_numpy(region, float, parallel_threshold=len(qubits) + 1)
    direct = [coupler for coupler, price in local.items() if price == distances[coupler]]
    pair_array, coupler_array = (np.array(each, np.int64).reshape(-1, 2) for each in (pairs, direct))
    paths = find_paths(pair_array, coupler_array, distances).T.tolist()
    swaps = [(a, b) for before, after in pairwise(paths) for a, b in zip(before, after, strict=True) if a < b]
    moves = _along(paths[0], swaps, local, pairs)
    if unmet := set(pairs) - {move.pair for move in moves}:
        moves = _along(paths[0], swaps + _walks(region, paths[-1][:], sorted(unmet)), local, pairs)
    start = tuple(qubits[at] for at in paths[0][:num_vertices])
    return Route(start, tuple(Move(qubits[a], qubits[b], pair, swaps) for a, b, pair, swaps in moves))


def network_route(pairs: Sequence[Pair], line: Sequence[int]) -> Route:
    """The odd-even swap network, in whose n steps every pair meets.

    The first and last steps need no swap, so all pairs cost 3n(n-1)/2 - (n-1) two-qubit gates at depth 3n - 2.
    """
    held, pending, moves = list(range(len(line))), set(pairs), []
    for step in range(len(line)):
        places = range(step % 2, len(line) - 1, 2)
        due = [pair if (pair := _ordered(*held[at : at + 2])) in pending else None for at in places]
        pending.difference_update(due)
        swaps = step > 0 and bool(pending)
        for at, coupled in zip(places, due, strict=True):
            if swaps or coupled:
                moves.append(Move(line[at], line[at + 1], coupled, swaps))
            if swaps:
                held[at], held[at + 1] = held[at + 1], held[at]
    return Route(tuple(line), tuple(moves))
