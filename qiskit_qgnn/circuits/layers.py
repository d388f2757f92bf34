"""The one description of a layered circuit: a diagonal of one- and two-qubit terms, then a rotation of each qubit.

It does not depend on the window. The gates and the kernel's numbers are both read from it.
"""

from collections import defaultdict
from typing import Any, Literal, NamedTuple

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.own_numbers import check_known
from qiskit_qgnn.simulator.gates.gate import Gate


class Term(NamedTuple):
    """`factor * angles[angle]`, times the number that `of` names. `Layer` lists those."""

    of: str | int
    angle: int
    factor: float = 1


class Layer(NamedTuple):
    """RZZ on pairs, then RZ on each vertex, then the same rotations on every qubit.

    Attributes:
        couplings: A pair's RZZ angle is their sum. "edge" and "conflict" are 1 on such a pair, and "value" is a
            listed pair's own value. A pair that no term names gets no gate.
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

    def gates(self, window: Window) -> list[Gate]:
        """Pairs keep one order, so windows with the same coupled pairs differ only in their angles."""
        qubits = range(len(window))
        gates = start_gates(self.start, qubits)
        kinds = {term.of for layer in self.layers for term in layer.couplings}
        of_pairs = {kind: _pair_numbers(window, kind) for kind in kinds}
        of_vertices = _vertex_numbers(window)
        for layer in self.layers:
            gates += _summed("rzz", layer.couplings, of_pairs)
            gates += _summed("rz", layer.fields, of_vertices)
            gates += rotation_gates(layer.rotations, qubits)
        return gates


_Numbers = list[tuple[tuple[int, ...], float]]  # the qubits of each pair or vertex, and its number


def _pair_numbers(window: Window, kind: str | int) -> _Numbers:
    if kind == "value":
        check_known(window.pair_values)
        return list(zip(map(tuple, window.pairs.tolist()), window.pair_values.tolist(), strict=True))
    pairs = window.edges if kind == "edge" else window.conflicts
    return [(tuple(pair), 1) for pair in pairs.tolist()]


def _vertex_numbers(window: Window) -> dict[str | int, _Numbers]:
    degrees = window.degrees
    columns: dict[str | int, Any] = dict(enumerate(window.features.T))
    columns.update(edges=degrees, conflicts=len(window) - 1 - degrees, one=np.ones_like(degrees))
    return {
        name: [((vertex,), number) for vertex, number in enumerate(column.tolist())]
        for name, column in columns.items()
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
