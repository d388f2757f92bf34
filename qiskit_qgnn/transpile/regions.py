"""Choose the qubits for a circuit: a line for dense couplings, and a compact patch for sparse ones."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from qiskit.transpiler import Target

from qiskit_qgnn.transpile.calibration import error_of, two_qubit_errors
from qiskit_qgnn.transpile.routes import Pair, Route, cheapest, network_route, searched_route

_BEAM = 150
_TYPICAL_LAYERS = 4  # weighs gate errors against readout errors
_DENSE_SHARE = 0.4  # of all pairs, from which a line serves best
_KEPT_REGIONS = 4096


class Region(NamedTuple):
    """Connected qubits, in order if they are a line. `loss` is minus the log of a typical circuit's fidelity."""

    loss: float
    qubits: tuple[int, ...]
    is_line: bool


def _loss(error: float) -> float:
    return -math.log(max(1 - error, 1e-9))


def is_dense(num_qubits: int, pairs: Sequence[Pair]) -> bool:
    return len(pairs) >= _DENSE_SHARE * num_qubits * (num_qubits - 1) / 2


class Chip:
    """A device's live qubits and couplers, with their errors."""

    def __init__(self, target: Target) -> None:
        qubits = range(target.num_qubits)
        self._readout = [_loss(error_of(target, "measure", (qubit,))) for qubit in qubits]
        one_qubit = [_loss(error_of(target, "sx", (qubit,))) for qubit in qubits]
        # A two-qubit gate brings about two one-qubit gates with it.
        self.links: list[dict[int, float]] = [{} for _ in qubits]
        for (a, b), error in two_qubit_errors(target).items():
            self.links[a][b] = self.links[b][a] = _loss(error) + one_qubit[a] + one_qubit[b] + 1e-6
        self.region = lru_cache(maxsize=_KEPT_REGIONS)(self._region)

    def couplers(self, qubits: Sequence[int]) -> list[Pair]:
        inside = set(qubits)
        return [(a, b) for a in sorted(inside) for b in self.links[a] if a < b and b in inside]

    def route(self, pairs: Sequence[Pair], region: Region) -> Route:
        n, routes = len(region.qubits), [network_route(pairs, region.qubits)] if region.is_line else []
        if not routes or 2 * len(pairs) < n * (n - 1):  # on all pairs, nothing beats the network
            routes.append(searched_route(pairs, region.qubits, self.couplers(region.qubits)))
        return cheapest(routes) or routes[0]

    def best_route(self, num_qubits: int, pairs: Sequence[Pair]) -> Route | None:
        """Of a line and a patch, the one with fewer gates. So it is never worse than the full swap network."""
        regions = (self.region(num_qubits, is_line, frozenset()) for is_line in (True, False))
        return cheapest(self.route(pairs, each) for each in regions if each)

    def given_route(self, pairs: Sequence[Pair], qubits: Sequence[int]) -> Route | None:
        """On a user's own layout, if that is a line and the couplings are not sparse."""
        is_line = all(b in self.links[a] for a, b in pairwise(qubits))
        suits_network = 4 * len(pairs) >= len(qubits) * (len(qubits) - 1) / 2
        return network_route(pairs, qubits) if is_line and suits_network else None

    def _region(self, size: int, is_line: bool, blocked: frozenset[int]) -> Region | None:
        """The best region of this size among the qubits that are not blocked."""
        return self._line(size, blocked) if is_line else self._patch(size, blocked)

    def _line(self, size: int, blocked: frozenset[int]) -> Region | None:
        gates_a_link = 1.5 * size * _TYPICAL_LAYERS
        beam: list[tuple[float, tuple[int, ...]]] = sorted(
            (loss, (qubit,)) for qubit, loss in enumerate(self._readout) if qubit not in blocked
        )
        for _ in range(size - 1):
            grown = {}
            for loss, path in beam:
                for line in (path, path[::-1]):
                    for qubit, link in self.links[line[-1]].items():
                        if qubit not in line and qubit not in blocked:
                            longer = (*line, qubit)
                            grown[min(longer, longer[::-1])] = (
                                loss + gates_a_link * link + self._readout[qubit]
                            )
            beam = sorted((loss, path) for path, loss in grown.items())[:_BEAM]
        return Region(*beam[0], True) if beam else None

    def _patch(self, size: int, blocked: frozenset[int]) -> Region | None:
        """Grown from each qubit in turn. A qubit far from the centre costs more, since it needs more swaps."""
        gates_a_link, best = 0.5 * size * _TYPICAL_LAYERS, None
        for centre in (qubit for qubit in range(len(self.links)) if qubit not in blocked):
            inside: dict[int, float] = {}
            frontier = {centre: (self._readout[centre], 0)}
            while frontier and len(inside) < size:
                qubit = min(frontier, key=frontier.__getitem__)
                inside[qubit], hops = frontier.pop(qubit)
                for other, link in self.links[qubit].items():
                    if other not in inside and other not in blocked:
                        loss = (
                            gates_a_link * link * (0.5 + (hops + 1) / math.sqrt(size)) + self._readout[other]
                        )
                        frontier[other] = min(frontier.get(other, (math.inf, 0)), (loss, hops + 1))
            if len(inside) == size and (best is None or sum(inside.values()) < best.loss):
                best = Region(sum(inside.values()), tuple(sorted(inside)), False)
        return best
