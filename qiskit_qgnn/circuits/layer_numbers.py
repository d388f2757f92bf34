"""A description of layers as arrays, for the kernels that take any couplings, and the way back for gradients."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.circuits.layers import Layers, Term, field_row
from qiskit_qgnn.simulator.gates.gate import ROTATIONS
from qiskit_qgnn.support.arrays import Complexes, Floats

_IDENTITY = np.eye(2, dtype=complex)
_TO_PLUS = np.array([[1, -1], [1, 1]]) / np.sqrt(2)


def _unitary(rotations: Sequence[Term], angles: Floats, derived: int | None = None) -> Complexes:
    """[2, 2]: these rotations in turn, or its derivative in the angle of the one with the number `derived`."""
    matrices = []
    for at, (name, angle, factor) in enumerate(rotations):
        generator = -1j * ROTATIONS[str(name)]
        half = factor * angles[angle] / 2
        matrix = np.cos(half) * _IDENTITY + np.sin(half) * generator
        matrices.append(factor / 2 * generator @ matrix if at == derived else matrix)
    return reduce(np.matmul, reversed(matrices), _IDENTITY)


class LayerNumbers(NamedTuple):
    """Of a description whose couplings all read the same thing.

    Attributes:
        couplings: [layer]: the RZZ angle of a pair whose number is 1. It is `to_couplings` times the angles.
        fields: [row, layer]: the RZ angle from each row of a `field_table`, and `to_fields` likewise.
        unitaries: [1 + layer, 2, 2]: the start, and each layer's `rotations`.
    """

    angles: Floats
    to_couplings: Floats
    to_fields: Floats
    rotations: list[Sequence[Term]]
    couplings: Floats
    fields: Floats
    unitaries: Complexes

    def derivatives(self) -> Iterator[tuple[int, int, Complexes]]:
        """For each rotation: its place in `unitaries`, its angle's position, and the derivative in that."""
        for place, rotations in enumerate(self.rotations):
            for at, term in enumerate(rotations):
                yield place, term.angle, _unitary(rotations, self.angles, at)


def layer_numbers(description: Layers, angles: Floats) -> LayerNumbers:
    return _layer_numbers(_Same(description), np.asarray(angles, float).tobytes())


class _Same(NamedTuple):
    """A description as a cache's key, without the cost of hashing all its terms."""

    description: Layers

    def __hash__(self) -> int:
        return id(self.description)


@lru_cache(maxsize=8)
def _layer_numbers(key: _Same, packed_angles: bytes) -> LayerNumbers:
    start, layers = key.description
    angles = np.frombuffer(packed_angles)
    rotations: list[Sequence[Term]] = [
        () if start == "plus" else start,
        *(layer.rotations for layer in layers),
    ]
    unitaries = np.array([_unitary(each, angles) for each in rotations])
    if start == "plus":
        unitaries[0] = _TO_PLUS
    rows = 1 + max(map(field_row, key.description.field_kinds), default=0)
    to_couplings = np.zeros((len(layers), len(angles)))
    to_fields = np.zeros((rows, len(layers), len(angles)))
    for number, layer in enumerate(layers):
        for _, angle, factor in layer.couplings:
            to_couplings[number, angle] += factor
        for of, angle, factor in layer.fields:
            to_fields[field_row(of), number, angle] += factor
    return LayerNumbers(
        angles, to_couplings, to_fields, rotations, to_couplings @ angles, to_fields @ angles, unitaries
    )
