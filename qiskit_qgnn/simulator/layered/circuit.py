"""A layered circuit as arrays, which the states, the light cones and the messages all read.

A *turn* is a rotation of one qubit, given as the first column of its matrix, whose determinant is 1. A *torque* is
the gradient in the angles of three more gates just before that turn, RX, RY and RZ, at zero. A qubit's *vector* is its
expected X, Y and Z.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from qiskit_qgnn.simulator.diagonals import product
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros

AXES = {"rx": 0, "ry": 1, "rz": 2}


class Layered(NamedTuple):
    """Each qubit is turned from |0>. Then each layer couples the pairs, and turns each qubit.

    Attributes:
        pairs: [pair, 2], each once, with the lower qubit first.
        couplings: [pair, layer]: the angles of RZZ.
        turns: [qubit, 1 + layer, 2].
    """

    pairs: Ints
    couplings: Floats
    turns: Complexes

    @property
    def num_layers(self) -> int:
        return self.couplings.shape[1]

    def aimed(self, weights: Floats) -> tuple["Layered", Floats]:
        """With other last turns, and weights[qubit] on the marginals that equal these [qubit, axis] on the vectors.

        Both sums differ by a constant, and have the same slopes.
        """
        if not weights[:, :2].any():
            return self, -2 * weights[:, 2]
        across = np.hypot(weights[:, 0], weights[:, 1])
        angles = np.column_stack(
            [np.arctan2(weights[:, 1], weights[:, 0]), np.arctan2(across, weights[:, 2])]
        )
        turns = self.turns.copy()
        turn_further(turns, np.array([AXES["rz"], AXES["ry"]]), np.full(2, self.num_layers), -angles)
        return self._replace(turns=turns), -2 * np.hypot(across, weights[:, 2])


class Slopes(NamedTuple):
    """A gradient: in the `couplings` [pair, layer], and the `torques` [qubit, 1 + layer, axis]."""

    couplings: Floats
    torques: Floats

    @classmethod
    def none(cls, circuit: Layered) -> "Slopes":
        return cls(np.zeros(circuit.couplings.shape), np.zeros((*circuit.turns.shape[:2], 3)))


class Simulation(Protocol):
    """Of one circuit, at any width."""

    def vectors(self) -> Floats:
        """[qubit, axis]"""

    def slopes(self, weights: Floats) -> Slopes:
        """Those of the sum of weights[qubit, axis] times the vectors."""


@inlined
def _turned(top: complex, bottom: complex, axis: int, cos: float, sin: float) -> tuple[complex, complex]:
    if axis == 2:
        return product(top, complex(cos, -sin)), product(bottom, complex(cos, sin))
    across = complex(sin, 0.0) if axis else complex(0.0, -sin)
    kept = complex(cos, 0.0)
    return (
        product(kept, top) - product(across.conjugate(), bottom),
        product(kept, bottom) + product(across, top),
    )


@kernel
def turn_further(turns: Complexes, axes: Ints, places: Ints, angles: Floats) -> None:
    """Gate k, in time order, rotates turns[row, places[k]] about axes[k] by angles[row, k]."""
    last, cosines, sines = _trigonometry(len(axes))
    for row in range(len(turns)):
        for gate in range(len(axes)):
            _update(last, cosines, sines, gate, angles[row, gate] / 2)
            turn = turns[row, places[gate]]
            turn[0], turn[1] = _turned(turn[0], turn[1], axes[gate], cosines[gate], sines[gate])


@kernel
def _trigonometry(count: int) -> tuple[Floats, Floats, Floats]:
    """Each gate's last angle, with its cosine and sine. Most gates have the same angle in every row."""
    cosines = empty(count, np.float64)
    for gate in range(count):
        cosines[gate] = 1.0
    return zeros(count, np.float64), cosines, zeros(count, np.float64)


@inlined
def _update(last: Floats, cosines: Floats, sines: Floats, gate: int, angle: float) -> None:
    if angle != last[gate]:
        last[gate] = angle
        cosines[gate] = math.cos(angle)
        sines[gate] = math.sin(angle)


def turns_of(axes: Ints, places: Ints, angles: Floats, count: int) -> Complexes:
    """[row, place, 2]: the `count` turns that these gates make, as for `turn_further`."""
    turns = np.zeros((len(angles), count, 2), complex)
    turns[..., 0] = 1
    turn_further(turns, axes, places, angles)
    return turns


@kernel
def gate_slopes(torques: Floats, axes: Ints, places: Ints, angles: Floats) -> Floats:
    """[row, gate]: the gradient in those gates' angles. It uses up the torques[row, place, axis]."""
    slopes = empty(angles.shape, np.float64)
    last, cosines, sines = _trigonometry(len(axes))
    for row in range(len(torques)):
        for gate in range(len(axes)):
            _update(last, cosines, sines, gate, angles[row, gate])
            torque = torques[row, places[gate]]
            slopes[row, gate] = torque[axes[gate]]
            first = (axes[gate] + 1) % 3
            second = (axes[gate] + 2) % 3
            along, across = torque[first], torque[second]
            torque[first] = cosines[gate] * along - sines[gate] * across
            torque[second] = sines[gate] * along + cosines[gate] * across
    return slopes
