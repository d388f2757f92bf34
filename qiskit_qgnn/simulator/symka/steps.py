"""SymKA's angles rewritten as the steps that the kernels run, and the chain rule back.

RX RZ RX equals RZ RY RZ. Both RZ join the neighbouring diagonal layers, so a step is one diagonal
followed by one RY on every qubit. The first step is RY alone, on |0>.

The gradient never differentiates the ZYZ angles, which are singular at the identity, where training
starts. It takes the overlaps with the sums of X, Y and Z, and projects them on each gate's axis. The X
overlap costs nothing, as it follows from the Z overlaps on both sides of RY, divided by the sine. So
an RY too near 0 or pi is run as two steps, both near a quarter turn.
"""

import cmath
import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from qiskit_qgnn.support.arrays import Floats, Ints

LAYER_ANGLES = 7
# The columns of a step: beta0, beta1, gamma0 and gamma1, then these two. Its overlaps go on with each vertex's Z.
RZ, RY, FIRST_VERTEX = 4, 5, 6

# By bytes in a number: the least sine that may divide, and the least cosine whose n-th power may scale.
_LEAST_SINE = {8: 1e-3, 4: 2e-2}
_LEAST_COSINE = {8: 1e-3, 4: 0.33}


@dataclass(frozen=True)
class Plan:
    """`steps[step, column]`, and `chain[step * column, angle]`: overlaps times it are the gradient."""

    steps: Floats
    chain: Floats
    layer_steps: Ints  # the step that holds each layer's couplings, and so its fields
    first_rz: float  # on |0>, so only a global phase
    last_rz: float  # changes no probability


def _first_column(rx_first: float, rz: float, rx_last: float) -> tuple[complex, complex]:
    cos, sin = math.cos(rz / 2), math.sin(rz / 2)
    both, gap = (rx_last + rx_first) / 2, (rx_last - rx_first) / 2
    return (
        complex(cos * math.cos(both), -sin * math.cos(gap)),
        complex(-sin * math.sin(gap), -cos * math.sin(both)),
    )


def _zyz(top: complex, bottom: complex) -> tuple[float, float, float]:
    """The RZ, RY and RZ angles, in time order, of the special unitary with this first column."""
    down, up = cmath.phase(top), cmath.phase(bottom)
    return -down - up, 2 * math.atan2(abs(bottom), abs(top)), up - down


def _axes(rz: float, rx_last: float, frame: float) -> Floats:
    """[gate, xyz]: the axes of RX, RZ and RX, carried to the end and then back through RZ(frame)."""
    cos, sin = math.cos(rx_last), math.sin(rx_last)
    at_end = np.array([[math.cos(rz), math.sin(rz) * cos, math.sin(rz) * sin], [0, -sin, cos], [1, 0, 0]])
    cos, sin = math.cos(frame), math.sin(frame)
    return at_end @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


@lru_cache(maxsize=8)
def make_plan(angles: tuple[float, ...], number_bytes: int) -> Plan:
    """The plan for SymKA's full angle vector, at the precision of numbers of this many bytes."""
    rotations = len(angles) // LAYER_ANGLES + 1
    steps: list[list[float]] = []
    chain = np.zeros((2 * rotations + 1, RY + 1, len(angles)))
    pending_rz = 0.0
    layer_steps = []
    for at in range(0, len(angles), LAYER_ANGLES):
        couplings = list(angles[at - 4 : at]) if at else [0.0] * 4
        if at:
            chain[len(steps), :RZ, at - 4 : at] = np.eye(4)
            layer_steps.append(len(steps))
        top, bottom = _first_column(*angles[at : at + 3])
        if 2 * abs(top * bottom) < _LEAST_SINE[number_bytes] or abs(top) < _LEAST_COSINE[number_bytes]:
            steps.append([*couplings, pending_rz, math.pi / 2])
            couplings, pending_rz = [0.0] * 4, 0.0
            top, bottom = top + bottom.conjugate(), bottom - top.conjugate()
        before, ry, after = _zyz(top, bottom)
        steps.append([*couplings, pending_rz + before, ry])
        pending_rz = after

        x, y, z = _axes(angles[at + 1], angles[at + 2], after).T
        step, own = len(steps) - 1, slice(at, at + 3)
        chain[step, RY, own] = y
        chain[step, RZ, own] = x / math.sin(ry)
        chain[step + 1, RZ, own] = z - x / math.tan(ry)
    flat_chain = chain[: len(steps)].reshape(-1, len(angles))
    return Plan(np.array(steps), flat_chain, np.array(layer_steps, int), steps[0][RZ], pending_rz)
