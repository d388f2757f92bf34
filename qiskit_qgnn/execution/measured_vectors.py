"""Vectors from circuits that are run: one for each axis, and more with shifted angles for a gradient.

Shifts move the angles of single gates, so the same circuits give the gradient in the features too.
"""

import math
from collections.abc import Sequence

import numpy as np

from qiskit_qgnn.circuits.described import Gradient
from qiskit_qgnn.circuits.forms import forms_of, joined
from qiskit_qgnn.circuits.shifts import Shifts, shift_rows
from qiskit_qgnn.circuits.templates import Pub, Skeleton
from qiskit_qgnn.execution.vectors import Circuits, Pullback
from qiskit_qgnn.simulator.gates.gate import ROTATIONS, Gate, gate_values
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import check_choice
from qiskit_qgnn.support.memory import check_memory

_SPSA_STEP = 0.1
_TO_Z = np.array([[-math.pi / 2, 0], [0, math.pi / 2], [0, 0]])  # for each axis, the angles of RY and RX


def _pub(size: int, gates: list[Gate], values: Floats, only_z: bool) -> Pub:
    if only_z:
        return Pub(Skeleton.of(size, gates), values)
    last = [Gate(name, (qubit,)) for name in ("ry", "rx") for qubit in range(size)]
    rows = np.hstack([values.repeat(3, axis=0), np.tile(_TO_Z.repeat(size, axis=1), (len(values), 1))])
    return Pub(Skeleton.of(size, gates + last), rows)


def _vectors(marginals: Floats, only_z: bool) -> Floats:
    """[row, vertex, axis], from those of one such pub."""
    found = 1 - 2 * marginals
    if only_z:
        return np.pad(found[..., None], [(0, 0), (0, 0), (2, 0)])
    return found.reshape(-1, 3, found.shape[1]).swapaxes(1, 2)


def vector_pubs(circuits: Circuits) -> list[Pub]:
    """One for each window, whose rows go by head and then by axis."""
    pubs = []
    for window in circuits.windows:
        gates = circuits.ansatz.gates(window)
        values = np.array([gate_values(gates, own) for own in circuits.angles])
        pubs.append(_pub(len(window), gates, values, circuits.only_z))
    return pubs


def measured_vectors(circuits: Circuits, marginals: Sequence[Floats]) -> Floats:
    return np.hstack([_vectors(each, circuits.only_z) for each in marginals])


def _shifts(
    gates: list[Gate], angles: Floats, method: str, with_inputs: bool, rng: np.random.Generator
) -> Shifts:
    """Their weights are [rotation, row]."""
    rotations = [gate for gate in gates if gate.name in ROTATIONS]
    values = gate_values(rotations, angles)
    is_moved = [with_inputs or any(weight for _, weight in gate.terms) for gate in rotations]
    if method == "spsa":
        direction = rng.choice([-1.0, 1.0], len(values)) * is_moved
        signs = np.array([1, -1])
        return Shifts(
            values + _SPSA_STEP * np.outer(signs, direction), np.outer(direction, signs) / (2 * _SPSA_STEP)
        )
    alone = [
        gate._replace(terms=((at, 1),), offset=0)
        if is_moved[at]
        else gate._replace(terms=(), offset=values[at])
        for at, gate in enumerate(rotations)
    ]
    return shift_rows(alone, values)


class Shifted:
    """The `pubs` of a gradient, one for each head and window."""

    def __init__(self, circuits: Circuits, method: str, with_inputs: bool, rng: np.random.Generator) -> None:
        check_choice("gradient", method, ("parameter-shift", "spsa"))
        self._circuits = circuits
        self._with_inputs = with_inputs
        all_gates = list(map(circuits.ansatz.gates, circuits.windows))
        if method != "spsa":
            numbers = len(circuits.angles) * sum(len(gates) ** 2 for gates in all_gates)
            check_memory(200 * numbers, "one step of parameter shifts", "use a smaller batch, or spsa")
        self.pubs = []
        self._weights = []
        for angles in circuits.angles:
            for window, gates in zip(circuits.windows, all_gates, strict=True):
                values, weights = _shifts(gates, angles, method, with_inputs, rng)
                self.pubs.append(_pub(len(window), gates, values, circuits.only_z))
                self._weights.append(weights)

    def pullback(self, marginals: Sequence[Floats]) -> Pullback:
        ansatz, all_angles, windows, only_z = self._circuits
        ends = np.cumsum(list(map(len, windows)))[:-1]

        def of_head(head: int, weights: Floats) -> Gradient:
            gradients = []
            for at, (window, own) in enumerate(
                zip(windows, np.split(weights, ends), strict=True), head * len(windows)
            ):
                slopes = self._weights[at] @ np.tensordot(_vectors(marginals[at], only_z), own, 2)
                (form,) = forms_of(ansatz, [window], all_angles[head])
                gradients.append(form.gradient_of_gates(slopes, with_inputs=self._with_inputs))
            return joined(gradients)

        return lambda weights: [of_head(head, own) for head, own in enumerate(weights)]
