"""Exact vectors of a layered circuit of any width.

After p layers, a qubit's vector depends only on those within p coupled pairs of it, its *light cone*. Where that holds
no loop, messages are exact. Any other cone is simulated as a state, and equal cones share one.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.balls import TREE, balls
from qiskit_qgnn.simulator.batch import WIDEST_SHARED, check_state_fits, states_a_batch
from qiskit_qgnn.simulator.layered.circuit import Layered, Slopes
from qiskit_qgnn.simulator.layered.states import LayeredStates
from qiskit_qgnn.simulator.messages.passing import Messages
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.deadline import check_deadline
from qiskit_qgnn.support.threads import map_threads, thread_count

_MOST_LAYERS_BY_MESSAGES = 5  # deeper ones cost more than a small cone's state


class LargeConeError(Exception):
    """Its argument is a qubit whose cone has a loop and too many qubits."""


class _Cones(NamedTuple):
    """Some of one size.

    `qubits[k]` of the whole circuit is at `places[k]` in the cone `owners[k]`. Its pair `pairs[k]` is at the cone, the
    higher place and the lower place that the k-th of each of `pair_places` give.
    """

    members: Ints  # [cone, place], in increasing order
    qubits: Ints
    owners: Ints
    places: Ints
    pairs: Ints
    pair_places: tuple[Ints, ...]

    def states(self, circuit: Layered, precision: str) -> LayeredStates:
        couplings = np.zeros((*self.members.shape, self.members.shape[1], circuit.num_layers))
        couplings[self.pair_places] = circuit.couplings[self.pairs]
        return LayeredStates(couplings, circuit.turns[self.members], precision)


def _batches(qubits: Ints, members: Ints, keys: Ints, order: Ints) -> Iterator[_Cones]:
    """From the members [qubit, place] of each one's cone. `order` sorts the pairs' `keys`."""
    members = np.sort(members).astype(np.int64)
    distinct, owners = np.unique(members, axis=0, return_inverse=True)
    by_owner = np.argsort(owners, kind="stable")
    places = (members == qubits[:, None]).argmax(axis=1)
    step = states_a_batch(members.shape[1])
    firsts = np.arange(0, len(distinct), step)
    for first, own in zip(firsts, np.split(by_owner, owners[by_owner].searchsorted(firsts[1:])), strict=True):
        cones = distinct[first : first + step]
        wanted = cones[:, None, :] << 32 | cones[:, :, None]
        found = order[keys.searchsorted(wanted, sorter=order).clip(max=len(keys) - 1)]
        pair_places = np.nonzero(keys[found] == wanted)
        yield _Cones(cones, qubits[own], owners[own] - first, places[own], found[pair_places], pair_places)


@lru_cache(maxsize=4)  # each circuit of a layer has the same, forwards and backwards
def _cones(
    packed_pairs: bytes, count: int, layers: int, most_qubits: int
) -> tuple[NDArray[np.bool_], list[_Cones]]:
    """Whether each qubit's cone is a tree, and the others, from the largest down."""
    pairs = np.frombuffer(packed_pairs, np.int64).reshape(-1, 2)
    coupled = Graph.from_edges(range(count), pairs)
    sizes, members = balls(
        coupled.offsets, coupled.neighbours, layers, most_qubits, layers <= _MOST_LAYERS_BY_MESSAGES
    )
    if sizes.max(initial=0) > most_qubits:
        raise LargeConeError(int(sizes.argmax()))
    check_state_fits(int(sizes.max(initial=0)))
    keys = np.append(pairs[:, 0] << 32 | pairs[:, 1], -1)
    order = np.argsort(keys, kind="stable")
    batches: list[_Cones] = []
    for size in np.unique(sizes[sizes != TREE])[::-1]:
        qubits = np.flatnonzero(sizes == size)
        batches += _batches(qubits, members[qubits, :size], keys, order)
    return sizes == TREE, batches


class LightCones:
    """A `Simulation`. Every cone is found, or refused, before any is simulated."""

    def __init__(self, circuit: Layered, precision: str, most_qubits: int) -> None:
        self._circuit = circuit
        self._precision = precision
        count = len(circuit.turns)
        self._batches: list[_Cones] = []
        self._is_tree = np.ones(count, bool)
        if circuit.num_layers > 1:
            packed_pairs = np.asarray(circuit.pairs, np.int64).tobytes()
            self._is_tree, self._batches = _cones(packed_pairs, count, circuit.num_layers, most_qubits)

    @cached_property
    def _messages(self) -> Messages:
        return Messages(self._circuit, self._precision)

    def _in_turn(self) -> list[list[_Cones]]:
        """The batches that run at once, between two looks at the clock."""
        alone = sum(cones.members.shape[1] > WIDEST_SHARED for cones in self._batches)
        step = 4 * thread_count()
        shared = [self._batches[at : at + step] for at in range(alone, len(self._batches), step)]
        return [[cones] for cones in self._batches[:alone]] + shared

    def vectors(self) -> Floats:
        vectors = (
            self._messages.vectors().copy() if self._is_tree.any() else np.empty((len(self._is_tree), 3))
        )

        def read(cones: _Cones) -> None:
            states = cones.states(self._circuit, self._precision)
            vectors[cones.qubits] = states.vectors(cones.owners, cones.places)

        for batches in self._in_turn():
            check_deadline()
            map_threads(read, batches)
        return vectors

    def slopes(self, weights: Floats) -> Slopes:
        if self._is_tree.any():
            slopes = self._messages.slopes(weights * self._is_tree[:, None])
        else:
            slopes = Slopes.none(self._circuit)
        if not self._batches:
            return slopes
        circuit, on_marginals = self._circuit.aimed(weights)

        def sweep_back(cones: _Cones) -> Any:
            own = np.zeros(cones.members.shape)
            own[cones.owners, cones.places] = on_marginals[cones.qubits]
            return cones.states(circuit, self._precision).marginal_gradients(own)

        for batches in self._in_turn():
            batches = [cones for cones in batches if on_marginals[cones.qubits].any()]
            for cones, (in_couplings, torques) in zip(batches, map_threads(sweep_back, batches), strict=True):
                _add_rows(slopes.couplings, cones.pairs, in_couplings[cones.pair_places])
                _add_rows(
                    slopes.torques.reshape(len(weights), -1),
                    cones.members.ravel(),
                    torques.reshape(cones.members.size, -1),
                )
        return slopes


@kernel
def _add_rows(sums: Floats, places: Ints, rows: Floats) -> None:
    """As `np.add.at`, which is slow on rows."""
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            sums[places[row], column] += rows[row, column]
