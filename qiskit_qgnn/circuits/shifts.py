"""The parameter-shift rule on a template: which rows to run, and how their outputs make a Jacobian."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.simulator.gates.gate import ROTATIONS, Gate, gate_values
from qiskit_qgnn.support.arrays import Floats

# (shift, coefficient). A controlled rotation's generator has three eigenvalues, so it needs four terms.
_TWO_TERMS = ((math.pi / 2, 0.5), (-math.pi / 2, -0.5))
_NEAR, _FAR = (2 + math.sqrt(2)) / 8, (2 - math.sqrt(2)) / 8
_FOUR_TERMS = (
    (math.pi / 2, _NEAR),
    (-math.pi / 2, -_NEAR),
    (3 * math.pi / 2, -_FAR),
    (-3 * math.pi / 2, _FAR),
)


class Shifts(NamedTuple):
    """`values[0]` is unshifted. `weights[angle, row] @ outputs[row]` is the outputs' derivative in that angle."""

    values: Floats
    weights: Floats


def shift_rows(
    gates: list[Gate], angles: Floats, sample: int | None = None, rng: np.random.Generator | None = None
) -> Shifts:
    """Shift each gate on its own, and add up the gates that share an angle.

    With `sample`, only that many of the gates that share an angle are shifted, drawn at random and scaled up.
    The estimate stays unbiased, and its cost no longer grows with the graph.
    """
    rotations = [gate for gate in gates if gate.name in ROTATIONS]
    sharing = defaultdict(list)
    for column, gate in enumerate(rotations):
        if any(weight for _, weight in gate.terms):
            sharing[gate.terms[0][0]].append(column)
    moves = []
    for columns in sharing.values():
        chosen = columns
        if sample is not None and sample < len(columns):
            chosen = np.random.default_rng(rng).choice(columns, sample, replace=False).tolist()
        for column in chosen:
            rule = _FOUR_TERMS if rotations[column].name == "crx" else _TWO_TERMS
            moves += [
                (column, shift, coefficient * len(columns) / len(chosen)) for shift, coefficient in rule
            ]
    values = np.tile(gate_values(gates, angles), (1 + len(moves), 1))
    weights = np.zeros((len(angles), len(values)))
    for row, (column, shift, coefficient) in enumerate(moves, 1):
        values[row, column] += shift
        for index, weight in rotations[column].terms:
            weights[index, row] += weight * coefficient
    return Shifts(values, weights)
