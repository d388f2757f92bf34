"""A gate as every part of the package passes it on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.support.arrays import Floats

_I, _X, _Y, _Z = np.eye(2), np.array([[0, 1], [1, 0]]), np.array([[0, -1j], [1j, 0]]), np.diag([1, -1])
_ONE = np.diag([0, 1])

# A gate is exp(-i angle G / 2), with its first qubit as the lower bit. One without an angle turns by pi.
ROTATIONS = {
    "rx": _X,
    "ry": _Y,
    "rz": _Z,
    "rxx": np.kron(_X, _X),
    "ryy": np.kron(_Y, _Y),
    "rzz": np.kron(_Z, _Z),
    "crx": np.kron(_X, _ONE),
}
FIXED = {"h": (_X + _Z) / math.sqrt(2) - _I, "cx": np.kron(_X - _I, _ONE), "cz": np.kron(_Z - _I, _ONE)}
GENERATORS = ROTATIONS | FIXED


class Gate(NamedTuple):
    """The gate `name` on `qubits`: rx, ry, rz, rxx, ryy, rzz or crx, or without an angle h, cx or cz.

    A rotation's angle is `offset` plus the sum of weight * angles[index] over its `terms`, each (index, weight).
    """

    name: str
    qubits: tuple[int, ...]
    terms: tuple[tuple[int, float], ...] = ()
    offset: float = 0.0


def gate_values(gates: Sequence[Gate], angles: Floats) -> Floats:
    """Each rotation's angle, in time order."""
    values = angles.tolist()
    rotations = (gate for gate in gates if gate.name in ROTATIONS)
    return np.array(
        [sum(weight * values[at] for at, weight in gate.terms) + gate.offset for gate in rotations]
    )


def in_angles(gates: Sequence[Gate], slopes: Floats, num_angles: int) -> Floats:
    """[angle]: the gradient, from that in each of the `gate_values`."""
    gradient = [0.0] * num_angles
    rotations = (gate for gate in gates if gate.name in ROTATIONS)
    for gate, slope in zip(rotations, slopes.tolist(), strict=True):
        for at, weight in gate.terms:
            gradient[at] += weight * slope
    return np.array(gradient)
