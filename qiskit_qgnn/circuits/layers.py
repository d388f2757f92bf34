"""The one description of a layered circuit: a diagonal of one- and two-qubit terms, then a rotation of each qubit.

It does not depend on the window. The gates, the kernel's numbers and the messages are all read from it.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.own_numbers import check_known
from qiskit_qgnn.graphs.window import WORD_VERTICES
from qiskit_qgnn.simulator.gates.gate import Gate
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.memory import check_memory

# The first rows of a window's table of vertices. Its features follow.
FIELD_ROWS: dict[str | int, int] = {"edges": 0, "conflicts": 1, "one": 2}


class Term(NamedTuple):
    """`factor * angles[angle]`, times the number that `of` names. `Layer` lists those."""

    of: str | int
    angle: int
    factor: float = 1


class Layer(NamedTuple):
    """RZZ on pairs, then RZ on each vertex, then the same rotations on every qubit.

    Attributes:
        couplings: A pair's RZZ angle is their sum. "edge" and "conflict" are 1 on such a pair, and "value" is a
            listed pair's own value, as a number is that column of its features. A pair that no term names gets no gate.
        fields: A vertex's RZ angle is their sum. "edges" and "conflicts" count its own, "one" is 1, and a
            number names that column of its features.
        rotations: One gate for each, in order: "rx", "ry" or "rz".
    """

    couplings: tuple[Term, ...]
    fields: tuple[Term, ...]
    rotations: tuple[Term, ...]


class Layers(NamedTuple):
    """A whole circuit: its `start`, which is rotations of |0> or "plus" for H on every qubit, then its `layers`."""

    start: tuple[Term, ...] | Literal["plus"]
    layers: tuple[Layer, ...]

    @property
    def coupled_kinds(self) -> set[str | int]:
        """What its couplings read."""
        return {term.of for layer in self.layers for term in layer.couplings}

    @property
    def coupled_kind(self) -> str | int | None:
        """The same where that is at most one thing."""
        return next(iter(self.coupled_kinds), None)

    @property
    def field_kinds(self) -> set[str | int]:
        """What its fields read."""
        return {term.of for layer in self.layers for term in layer.fields}

    def gates(self, window: Window) -> list[Gate]:
        """Pairs keep one order, so windows with the same coupled pairs differ only in their angles."""
        qubits = range(len(window))
        gates = start_gates(self.start, qubits)
        of_pairs = {kind: _pair_numbers(window, kind) for kind in self.coupled_kinds}
        of_vertices = _vertex_numbers(window, self.field_kinds)
        for layer in self.layers:
            gates += _summed("rzz", layer.couplings, of_pairs)
            gates += _summed("rz", layer.fields, of_vertices)
            gates += rotation_gates(layer.rotations, qubits)
        return gates


def coupled_pairs(window: Window, kind: str | int | None) -> tuple[Ints, Floats]:
    """[pair, 2] and [pair]: the pairs that a coupling of this kind names, and their numbers."""
    if kind == "value":
        check_known(window.pair_values)
        return window.pairs, window.pair_values
    if isinstance(kind, int):
        has_it = kind < window.pair_features.shape[1]
        return window.pairs, window.pair_features[:, kind] if has_it else np.zeros(len(window.pairs))
    if kind is None:
        return np.zeros((0, 2), np.int64), np.zeros(0)
    if window.are_conflicts == (kind == "edge") and len(window) > WORD_VERTICES:
        check_memory(
            40 * len(window) ** 2, f"coupling all {kind}s of {len(window):,} vertices", "use a local ansatz"
        )
    pairs = window.edges if kind == "edge" else window.conflicts
    return pairs, np.ones(len(pairs))


def field_row(kind: str | int) -> int:
    return FIELD_ROWS[kind] if isinstance(kind, str) else len(FIELD_ROWS) + kind


def field_table(windows: Sequence[Window], rows: int, *, has_counts: bool = True) -> Floats:
    """[window, row, vertex]: the first `rows` of the numbers that fields read, in windows of one size."""
    size = len(windows[0])
    table = np.zeros((len(windows), max(rows, len(FIELD_ROWS)), size))
    if has_counts:
        table[:, FIELD_ROWS["edges"]] = [window.degrees for window in windows]
        table[:, FIELD_ROWS["conflicts"]] = size - 1 - table[:, FIELD_ROWS["edges"]]
    table[:, FIELD_ROWS["one"]] = 1
    if rows > len(FIELD_ROWS):
        for padded, window in zip(table[:, len(FIELD_ROWS) :], windows, strict=True):
            own = window.features.T[: len(padded)]
            padded[: len(own)] = own
    return table[:, :rows]


_Numbers = list[tuple[tuple[int, ...], float]]  # the qubits of each pair or vertex, and its number


def _pair_numbers(window: Window, kind: str | int) -> _Numbers:
    pairs, values = coupled_pairs(window, kind)
    return list(zip(map(tuple, pairs.tolist()), values.tolist(), strict=True))


def _vertex_numbers(window: Window, kinds: set[str | int]) -> dict[str | int, _Numbers]:
    (table,) = field_table([window], field_row(window.features.shape[1]))
    return {
        kind: [((vertex,), number) for vertex, number in enumerate(table[field_row(kind)].tolist())]
        for kind in kinds
        if field_row(kind) < len(table)
    }


def _summed(name: str, terms: tuple[Term, ...], numbers: dict[str | int, _Numbers]) -> list[Gate]:
    """The gates commute, so all that fall on the same qubits are one."""
    weights: dict[tuple[int, ...], dict[int, float]] = defaultdict(dict)
    for of, angle, factor in terms:
        if of not in numbers:  # a feature that the window lacks is zero
            continue
        for qubits, number in numbers[of]:
            own = weights[qubits]
            own[angle] = own.get(angle, 0) + factor * number
    gates = []
    for qubits, own in sorted(weights.items()):
        # Terms that cancel have this one form in the digests of stored models.
        gates.append(Gate(name, qubits, tuple(own.items()) if any(own.values()) else ((0, 0.0),)))
    return gates


def rotation_gates(rotations: tuple[Term, ...], qubits: range) -> list[Gate]:
    return [
        Gate(str(of), (qubit,), ((angle, factor),)) for of, angle, factor in rotations for qubit in qubits
    ]


def start_gates(start: tuple[Term, ...] | Literal["plus"], qubits: range) -> list[Gate]:
    return [Gate("h", (qubit,)) for qubit in qubits] if start == "plus" else rotation_gates(start, qubits)
