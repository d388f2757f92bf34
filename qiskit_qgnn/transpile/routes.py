"""How one layer of commuting couplings runs on a region of a device. The next layer runs it backwards."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import rustworkx as rx

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.transpile.swaps import find_swaps

Pair = tuple[int, int]

_TRIALS_A_VERTEX = 50
_MOST_WORK = 4e9  # roughly the greedy search's steps, over all trials; about two seconds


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
    def depth(self) -> int:
        busy = dict.fromkeys(self.start, 0)
        for first, second, _, swaps in self.moves:
            busy[first] = busy[second] = max(busy[first], busy[second]) + (3 if swaps else 2)
        return max(busy.values())


def cheapest(routes: Iterable[Route]) -> Route | None:
    """That with the fewest gates, of those that are no deeper than the full swap network if there is one."""
    return min(
        routes,
        key=lambda route: (route.depth > 3 * len(route.start) - 2, route.gates, route.depth),
        default=None,
    )


def _ordered(first: int, second: int) -> Pair:
    return min(first, second), max(first, second)


def _along(
    start: Sequence[int], swaps: Sequence[Pair], couplers: Sequence[Pair], pairs: Iterable[Pair]
) -> Route:
    """Each coupling goes with a swap of its own pair if there is one, and otherwise where the pair first meets."""
    first_held = {qubit: vertex for vertex, qubit in enumerate(start)}
    held, pending, swap_moves = dict(first_held), set(pairs), []
    for a, b in swaps:
        pair = _ordered(held[a], held[b])
        swap_moves.append(Move(a, b, pair if pair in pending else None, True))
        pending.discard(pair)
        held[a], held[b] = held[b], held[a]

    held, moves = first_held, []
    touching = {qubit: [coupler for coupler in couplers if qubit in coupler] for qubit in held}

    def couple(among: Iterable[Pair]) -> None:
        for a, b in among:
            if (pair := _ordered(held[a], held[b])) in pending:
                pending.remove(pair)
                moves.append(Move(a, b, pair, False))

    couple([*couplers[::2], *couplers[1::2]])  # along a line, those in each half run side by side
    for move in swap_moves:
        moves.append(move)
        held[move.first], held[move.second] = held[move.second], held[move.first]
        couple(touching[move.first] + touching[move.second])
    assert not pending, "a route never drops a coupling"
    return Route(tuple(start), tuple(moves))


def searched_route(pairs: Sequence[Pair], qubits: Sequence[int], couplers: Sequence[Pair]) -> Route:
    """With the start and the swaps that a search finds. There is a qubit for each vertex, and they are connected."""
    n, place = len(qubits), {qubit: at for at, qubit in enumerate(qubits)}
    local = [(place[a], place[b]) for a, b in couplers]
    region = rx.PyGraph()
    region.add_nodes_from(range(n))
    region.add_edges_from_no_data(local)
    graph = Graph.from_edges(range(n), np.array(pairs, np.int64))
    trials = min(_TRIALS_A_VERTEX * n, int(_MOST_WORK / (len(pairs) ** 2 * n + 1) / 8))
    far = np.sqrt(rx.distance_matrix(region))
    start, swaps = find_swaps(
        graph.offsets, graph.neighbours, np.array(local, np.int64).reshape(-1, 2), far, trials
    )
    return _along([qubits[at] for at in start], [couplers[at] for at in swaps], couplers, pairs)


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
