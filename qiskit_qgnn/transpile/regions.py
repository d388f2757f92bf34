"""Choose the qubits for a circuit: a line for dense couplings, and a compact patch for sparse ones."""

import math
import statistics
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from qiskit.transpiler import Target

from qiskit_qgnn.transpile.calibration import decay_rate, error_of, two_qubit_errors
from qiskit_qgnn.transpile.routes import Pair, Route, cheapest, network_route, searched_route

_BEAM = 150
_TYPICAL_LAYERS = 4  # weighs gate errors against readout errors
_DENSE_SHARE = 0.4  # of all pairs, from which a line serves best
_KEPT_REGIONS = 4096
_KEPT_ROUTES = 256
_WIDE = 32  # qubits. A wider patch gets spare ones, which would keep narrower ones from packing
_SPARE_SHARE = 0.55  # they offer shorter paths, and more of the lattice's junctions
_POOR_LINK = 3.0  # for each such multiple of the median loss, a coupler counts as one more
_MOST_PRICE = 20
_WAIT_A_GATE = 2e-7  # in seconds: how long a vertex waits on a qubit, for each gate that it gets there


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
        self._decay = [_WAIT_A_GATE * decay_rate(target, qubit) / 2 for qubit in qubits]
        self.route = lru_cache(maxsize=_KEPT_ROUTES)(self._route)
        self.region = lru_cache(maxsize=_KEPT_REGIONS)(self._region)

    def couplers(self, qubits: Sequence[int]) -> dict[Pair, int]:
        """Those among the qubits, and for how many good ones each counts."""
        inside = set(qubits)
        losses = {
            (a, b): link + self._decay[a] + self._decay[b]
            for a in sorted(inside)
            for b, link in self.links[a].items()
            if a < b and b in inside
        }
        unit = _POOR_LINK * statistics.median(losses.values() or [1])
        return {coupler: min(math.ceil(loss / unit), _MOST_PRICE) for coupler, loss in losses.items()}

    def _route(self, num_qubits: int, pairs: tuple[Pair, ...], region: Region) -> Route:
        routes = [network_route(pairs, region.qubits)] if region.is_line else []
        has_all_pairs = 2 * len(pairs) == num_qubits * (num_qubits - 1)  # then nothing beats the network
        if not (routes and (has_all_pairs or num_qubits > _WIDE)):
            routes.append(searched_route(num_qubits, pairs, region.qubits, self.couplers(region.qubits)))
        return cheapest(routes) or routes[0]

    def best_route(self, num_qubits: int, pairs: Sequence[Pair]) -> Route | None:
        """Of a line and a patch, the one with fewer gates. So it is never worse than the full swap network."""
        regions = (self.region(num_qubits, is_line, frozenset()) for is_line in (True, False))
        return cheapest(self.route(num_qubits, tuple(pairs), each) for each in regions if each)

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
        with_spares = size + round(_SPARE_SHARE * size) if size > _WIDE else size
        for centre in (qubit for qubit in range(len(self.links)) if qubit not in blocked):
            inside: dict[int, float] = {}
            frontier = {centre: (self._readout[centre], 0)}
            while frontier and len(inside) < with_spares:
                qubit = min(frontier, key=frontier.__getitem__)
                inside[qubit], hops = frontier.pop(qubit)
                for other, link in self.links[qubit].items():
                    if other not in inside and other not in blocked:
                        loss = (
                            gates_a_link * link * (0.5 + (hops + 1) / math.sqrt(size)) + self._readout[other]
                        )
                        frontier[other] = min(frontier.get(other, (math.inf, 0)), (loss, hops + 1))
            total = sum(inside.values()) * (size / len(inside))
            if len(inside) >= size and (best is None or total < best.loss):
                best = Region(total, tuple(sorted(inside)), False)
        return best
