"""Put small circuits side by side, since a device bills a shot the same however many qubits it uses."""

from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.circuits.layering import Layering
from qiskit_qgnn.circuits.templates import Pub, Skeleton
from qiskit_qgnn.support.deadline import check_deadline
from qiskit_qgnn.transpile.passes import repeated_pairs
from qiskit_qgnn.transpile.regions import Chip, Region, is_dense
from qiskit_qgnn.transpile.routes import Pair

# A circuit waits for the next round of shots sooner than take qubits that lose more than the best ones by this.
_WORST_RATIO, _WORST_EXCESS = 1.8, 0.05

Source = tuple[int, int]
"""A pub's position, and one of its rows."""


class Seat(NamedTuple):
    skeleton: Skeleton
    region: Region


class Packed(NamedTuple):
    """Skeletons side by side. It stands for a skeleton whose parameters and bits are theirs in turn."""

    seats: tuple[Seat, ...]

    @property
    def num_qubits(self) -> int:
        return sum(seat.skeleton.num_qubits for seat in self.seats)

    @property
    def gates(self) -> tuple[tuple[str, tuple[int, ...]], ...]:
        return tuple(gate for seat in self.seats for gate in seat.skeleton.gates)


class Packing(NamedTuple):
    """`sources[pub][seat][row]` says where each circuit of the new pubs came from."""

    pubs: list[Pub]
    sources: list[list[list[Source]]]


def unpacked(pubs: Sequence[Pub]) -> Packing:
    return Packing(
        list(pubs), [[[(at, row) for row in range(len(pub.values))]] for at, pub in enumerate(pubs)]
    )


@lru_cache(maxsize=4096)
def coupling_layers(skeleton: Skeleton) -> tuple[int, list[Pair]] | None:
    """How many layers of RZZ a skeleton has and their pairs, or None if it is of another kind."""
    layers: Layering[None] = Layering(skeleton.num_qubits)
    for name, qubits in skeleton.gates:
        if name == "rzz":
            layers.add_coupling(qubits[0], qubits[1], None)
        elif len(qubits) == 1 and name != "reset":
            layers.add_local(list(qubits), None, is_diagonal=name == "rz")
        else:
            return None
    pairs = repeated_pairs(layers, skeleton.num_qubits)
    return None if pairs is None else (len(layers.local), pairs)


def _qubits_in_use(chip: Chip, seat: Seat) -> Collection[int]:
    """A region's spare qubits stay free for others, unless its route passes through them."""
    size = seat.skeleton.num_qubits
    if len(seat.region.qubits) == size:
        return seat.region.qubits
    _, pairs = coupling_layers(seat.skeleton) or (0, [])
    return chip.route(size, tuple(pairs), seat.region).qubits


def _with_margin(chip: Chip, qubits: Collection[int], idle_qubits: int) -> set[int]:
    near = set(qubits)
    for _ in range(idle_qubits):
        near |= {other for qubit in near for other in chip.links[qubit]}
    return near


def pack(pubs: Sequence[Pub], chip: Chip, idle_qubits: int) -> Packing:
    """The rows in as few circuits as the good qubits allow, the widest on the best."""
    waiting: dict[tuple[int, bool], deque[Source]] = defaultdict(deque)
    circuits: dict[Skeleton | Packed, list[list[Source]]] = defaultdict(list)
    for at, pub in enumerate(pubs):
        size, layers = pub.skeleton.num_qubits, coupling_layers(pub.skeleton)
        kind = layers and (size, is_dense(size, layers[1]))
        rows = [(at, row) for row in range(len(pub.values))]
        if kind and chip.region(*kind, frozenset()):
            waiting[kind] += rows
        else:
            circuits[pub.skeleton] += [[row] for row in rows]

    while any(waiting.values()):
        check_deadline()
        seats, sources, blocked = [], [], frozenset[int]()
        for kind, queue in sorted(waiting.items(), reverse=True):
            best = chip.region(*kind, frozenset())
            assert best is not None
            while queue and (region := chip.region(*kind, blocked)):
                if region.loss > _WORST_RATIO * best.loss + _WORST_EXCESS:
                    break
                sources.append(queue.popleft())
                seats.append(Seat(pubs[sources[-1][0]].skeleton, region))
                if any(waiting.values()):
                    blocked |= _with_margin(chip, _qubits_in_use(chip, seats[-1]), idle_qubits)
        circuits[Packed(tuple(seats)) if len(seats) > 1 else seats[0].skeleton].append(sources)

    packed = [
        Pub(skeleton, np.array([np.concatenate([pubs[at].values[row] for at, row in each]) for each in rows]))  # type: ignore[arg-type]
        for skeleton, rows in circuits.items()
    ]
    return Packing(packed, [list(map(list, zip(*rows, strict=True))) for rows in circuits.values()])
