"""CAN perceptrons: shallow circuits of Pauli rotations, and their isometries and gradients.

A layer turns each of its inputs by RZ RY RZ, and then couples every input with every new qubit by RXX, RYY
and RZZ. The last layer also turns each output. The angles are in that order, layer by layer.
"""

from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.dissipative.architecture import Architecture
from qiskit_qgnn.dissipative.channels import Isometries
from qiskit_qgnn.simulator.gates.gate import ROTATIONS
from qiskit_qgnn.support.arrays import Complexes, Floats


class Rotation(NamedTuple):
    """About the same axis on each of these qubits. The inputs come first, and then the perceptron's own."""

    axis: str
    qubits: tuple[int, ...]
    angle: int


@cache
def rotations(architecture: Architecture) -> list[list[list[Rotation]]]:
    """[layer][perceptron]: its rotations in time order."""
    layers = []
    count = 0
    for number, (before, width, _) in enumerate(architecture.steps, 1):
        perceptrons = []
        for j in range(width):
            gates: list[tuple[str, tuple[int, ...]]] = []
            if j == 0:
                gates += [(axis, (i,)) for i in range(before) for axis in "zyz"]
            gates += [(axis, (i, before)) for i in range(before) for axis in "xyz"]
            if number == len(architecture.steps):
                gates += [(axis, (before,)) for axis in "zyz"]
            perceptrons.append([Rotation(*gate, count + at) for at, gate in enumerate(gates)])
            count += len(gates)
        layers.append(perceptrons)
    return layers


def count_angles(architecture: Architecture) -> int:
    return rotations(architecture)[-1][-1][-1].angle + 1


@cache
def _pauli(axis: str, qubits: tuple[int, ...], num_qubits: int) -> Complexes:
    factors = [ROTATIONS[f"r{axis}"] if qubit in qubits else np.eye(2) for qubit in range(num_qubits)]
    return reduce(np.kron, reversed(factors)).astype(complex)


def _rotated(matrices: Complexes, rotation: Rotation, angles: Floats) -> tuple[Complexes, Complexes]:
    """The rotation, and its Pauli operator, applied to matrices[run]."""
    half = angles[:, rotation.angle, None, None] / 2
    flipped = _pauli(rotation.axis, rotation.qubits, matrices.shape[1].bit_length() - 1) @ matrices
    return np.cos(half) * matrices - 1j * np.sin(half) * flipped, flipped


def isometries_of(architecture: Architecture, angles: Floats) -> Isometries:
    """For angles[run, angle]."""
    layers = []
    for (before, width, _), perceptrons in zip(architecture.steps, rotations(architecture), strict=True):
        layer = np.tile(np.eye(2 << before, 1 << before, dtype=complex), (len(angles), width, 1, 1))
        for j, gates in enumerate(perceptrons):
            for rotation in gates:
                layer[:, j] = _rotated(layer[:, j], rotation, angles)[0]
        layers.append(layer)
    return layers


def angle_gradients(
    architecture: Architecture, angles: Floats, isometries: Isometries, slopes: Isometries
) -> Floats:
    """[run, angle], from the slopes of `channels.backward`, by undoing one rotation at a time."""
    gradients = np.zeros_like(angles)
    backwards = -angles
    for perceptrons, layer, slope in zip(rotations(architecture), isometries, slopes, strict=True):
        d = layer.shape[-1]
        for j, gates in enumerate(perceptrons):
            both = np.concatenate([layer[:, j], slope[:, j]], axis=-1)
            for rotation in reversed(gates):
                earlier, flipped = _rotated(both, rotation, backwards)
                overlap = np.einsum("rab,rab->r", both[..., d:].conj(), flipped[..., :d])
                gradients[:, rotation.angle] = overlap.imag
                both = earlier
    return gradients
