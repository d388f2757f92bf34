"""Any list of gates as a `Layered` circuit: each two-qubit gate is an RZZ between rotations of single qubits."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.circuits.layering import Layering
from qiskit_qgnn.simulator.gates.gate import GENERATORS, ROTATIONS, Gate, gate_values, in_angles
from qiskit_qgnn.simulator.layered.circuit import AXES, Layered, Slopes, gate_slopes, turns_of
from qiskit_qgnn.simulator.layered.states import SideBySide
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import check_choice

Shapes = tuple[tuple[str, tuple[int, ...]], ...]  # each gate's name and qubits

_QUARTER = math.pi / 2
_PHASES = {"h": _QUARTER, "cz": _QUARTER / 2, "cx": _QUARTER / 2}
_ALWAYS_QUICK = 12  # qubits, up to which Python is most of the general simulator's time
_GATES_A_LAYER = 3  # on two qubits, which cost there what a layer costs here
_TO_Z = {"x": ("ry", -_QUARTER), "y": ("rx", _QUARTER)}
# The axis of each of a gate's qubits along which it is diagonal, and then its RZ on each and its RZZ, each as a
# multiple of its angle. One without an angle has an angle of 1.
_DIAGONALS = {
    "rzz": ("zz", 0, 0, 1),
    "rxx": ("xx", 0, 0, 1),
    "ryy": ("yy", 0, 0, 1),
    "crx": ("zx", 0, 0.5, -0.5),
    "cz": ("zz", _QUARTER, _QUARTER, -_QUARTER),
    "cx": ("zx", _QUARTER, _QUARTER, -_QUARTER),
}


class _Part(NamedTuple):
    """Its angle is `factor` times that of the rotation with the number `source`, or for -1 the factor itself."""

    source: int
    factor: float
    qubit: int = 0
    axis: int = 0


class _Sorter:
    """A qubit stays turned to its last gate's axis, so that a run of gates along that axis is one layer."""

    def __init__(self, num_qubits: int) -> None:
        self.layering: Layering[_Part] = Layering(num_qubits)
        self._facing = ["z"] * num_qubits

    def rotate(self, qubit: int, name: str, factor: float, source: int = -1) -> None:
        self.layering.add_local([qubit], _Part(source, factor, qubit, AXES[name]), is_diagonal=name == "rz")

    def face(self, qubit: int, axis: str) -> None:
        if self._facing[qubit] == axis:
            return
        for each, sign in ((self._facing[qubit], -1), (axis, 1)):
            if each != "z":
                self.rotate(qubit, _TO_Z[each][0], sign * _TO_Z[each][1])
        self._facing[qubit] = axis

    def add(self, name: str, qubits: tuple[int, ...], source: int) -> None:
        if name in _DIAGONALS:
            axes, *fields, coupling = _DIAGONALS[name]
            for qubit, axis, field in zip(qubits, axes, fields, strict=True):
                self.face(qubit, axis)
                if field:
                    self.rotate(qubit, "rz", field, source)
            self.layering.add_coupling(qubits[0], qubits[1], _Part(source, coupling))
            return
        self.face(qubits[0], "z")
        if name == "h":
            self.rotate(qubits[0], "rz", math.pi)
            self.rotate(qubits[0], "ry", _QUARTER)
        else:
            self.rotate(qubits[0], name, 1, source)


def _is_mirrored(num_qubits: int, gates: Shapes) -> bool:
    started: set[int] = set()
    for name, qubits in gates:
        if name == "h" and started.isdisjoint(qubits):
            started.update(qubits)
        elif name not in ("rx", "rzz") or not started.issuperset(qubits):
            return False
    return len(started) == num_qubits


class GateLayers:
    """The layers of gates without their angles.

    Attributes:
        phase: The global one, which its circuits lack.
        is_quick: Whether their states cost less than the same gates on the general simulator.
        is_mirrored: Whether each qubit starts with H, and then has only RX and RZZ.
    """

    def __init__(self, num_qubits: int, gates: Shapes) -> None:
        sorter = _Sorter(num_qubits)
        self._num_rotations = 0
        for name, qubits in gates:
            check_choice("a gate", name, GENERATORS)
            sorter.add(name, qubits, self._num_rotations if name in ROTATIONS else -1)
            self._num_rotations += name in ROTATIONS
        for qubit in range(num_qubits):
            sorter.face(qubit, "z")
        coupled = [layer for layer in sorter.layering.couplings if layer]
        self.phase = sum(_PHASES.get(name, 0) for name, _ in gates)
        pair_gates = sum(len(qubits) == 2 for _, qubits in gates)
        self.is_quick = num_qubits <= _ALWAYS_QUICK or _GATES_A_LAYER * len(coupled) <= pair_gates
        self.num_qubits = num_qubits
        self.num_layers = layers = len(coupled)
        numbered = {pair: at for at, pair in enumerate(sorted({pair for layer in coupled for pair in layer}))}
        self._pairs = np.array(list(numbered), np.int64).reshape(-1, 2)
        placed = [
            (part, part.qubit * (1 + layers) + layer)
            for layer, parts in enumerate(sorter.layering.local)
            for part in parts
        ]
        self._axes = np.array([part.axis for part, _ in placed], int)
        self.trains_start = any(part.source >= 0 for part in sorter.layering.local[0])
        self.is_mirrored = not self.trains_start and _is_mirrored(num_qubits, gates)
        for layer, of_pairs in enumerate(coupled):
            placed += [
                (part, numbered[pair] * layers + layer) for pair, parts in of_pairs.items() for part in parts
            ]
        self._sources = np.array([part.source for part, _ in placed], int)
        self._factors = np.array([part.factor for part, _ in placed], float)
        self._places, self._coupling_places = np.split(
            np.array([at for _, at in placed], int), [len(self._axes)]
        )

    def _angles(self, values: Floats) -> list[Floats]:
        """Those of the parts on one qubit, and of those on two."""
        padded = np.ones((len(values), 1 + self._num_rotations))
        padded[:, :-1] = values
        angles = padded.take(self._sources, axis=1) * self._factors
        return [angles[:, : len(self._axes)].copy(), angles[:, len(self._axes) :]]

    def circuit(self, values: Floats) -> Layered:
        """One copy after another, for each row of values[row, rotation]."""
        rows = len(values)
        of_qubits, of_pairs = self._angles(values)
        couplings = np.zeros((rows, len(self._pairs) * self.num_layers))
        np.add.at(couplings.T, self._coupling_places, of_pairs.T)
        turns = turns_of(self._axes, self._places, of_qubits, self.num_qubits * (1 + self.num_layers))
        return Layered(
            (self._pairs + self.num_qubits * np.arange(rows)[:, None, None]).reshape(-1, 2),
            couplings.reshape(rows * len(self._pairs), self.num_layers),
            turns.reshape(rows * self.num_qubits, -1, 2),
        )

    def in_values(self, slopes: Slopes, values: Floats) -> Floats:
        """[row, rotation]: the gradient, from that circuit's slopes, which it uses up."""
        rows = len(values)
        torques = slopes.torques.reshape(rows, -1, 3)
        of_qubits = gate_slopes(torques, self._axes, self._places, self._angles(values)[0])
        of_pairs = slopes.couplings.reshape(rows, -1)[:, self._coupling_places]
        found = np.zeros((rows, self._num_rotations + 1))
        np.add.at(found.T, self._sources, (np.concatenate([of_qubits, of_pairs], axis=1) * self._factors).T)
        return found[:, :-1]


gate_layers = lru_cache(maxsize=1024)(GateLayers)


def layered_states(
    circuits: list[list[Gate]], forms: list[GateLayers], angles: Floats, precision: str
) -> SideBySide:
    """Of lists of gates on as many qubits, with their forms. The shallower ones end in layers that do nothing."""
    values = [gate_values(gates, angles)[None] for gates in circuits]
    size = forms[0].num_qubits
    layers = max(form.num_layers for form in forms)
    parts = [form.circuit(own) for form, own in zip(forms, values, strict=True)]
    spans = list(pairwise(np.cumsum([0, *(len(part.pairs) for part in parts)])))
    couplings = np.zeros((spans[-1][1], layers))
    turns = np.zeros((len(parts), size, 1 + layers, 2), complex)
    turns[..., 0] = 1
    for at, (part, span) in enumerate(zip(parts, spans, strict=True)):
        couplings[slice(*span), : part.num_layers] = part.couplings
        turns[at, :, : 1 + part.num_layers] = part.turns

    def carried_back(slopes: Slopes) -> Floats:
        gradients = []
        for at, (form, span) in enumerate(zip(forms, spans, strict=True)):
            torques = slopes.torques[at * size : (at + 1) * size, : 1 + form.num_layers].copy()
            (of_gates,) = form.in_values(
                Slopes(slopes.couplings[slice(*span), : form.num_layers], torques), values[at]
            )
            gradients.append(in_angles(circuits[at], of_gates, len(angles)))
        return np.array(gradients)

    pairs = np.vstack([part.pairs + at * size for at, part in enumerate(parts)])
    return SideBySide(
        Layered(pairs, couplings, turns.reshape(-1, 1 + layers, 2)), len(parts), carried_back, precision
    )
