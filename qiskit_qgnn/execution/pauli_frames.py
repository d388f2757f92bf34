"""A transpiled circuit under Pauli noise, in a form that runs far faster than gate by gate.

Pulled back through the Clifford gates to the circuit's start, every other gate is a rotation about a
Pauli operator, and every error is a Pauli operator. An error flips the sign of the later rotations that
it anticommutes with, and of the measured bits. So a noisy shot is one run of the short, unrouted
circuit with some angles negated. This is exact, and applies when the pulled-back rotations act on one
qubit or are ZZ, as the clique circuits' do.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from qiskit.circuit import Parameter, ParameterExpression
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.quantum_info import Clifford, Pauli

from qiskit_qgnn.circuits.conversion import bound_value
from qiskit_qgnn.circuits.layering import Layering
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.deadline import check_deadline


class Operation(NamedTuple):
    """A gate or a measurement, with its error, and each qubit's chances of X, Y and Z while it waited for it."""

    gate: Any
    qubits: tuple[int, ...]
    bit: int | None
    error: float
    decays: tuple[tuple[int, tuple[float, float, float]], ...]


_CLIFFORDS = {"x", "sx", "id", "h", "cz", "cx", "ecr"}
_ROTATIONS = {"rz": "Z", "rx": "X", "rzz": "ZZ"}
_SUPPORTED = _CLIFFORDS | _ROTATIONS.keys()


class NotLayeredError(Exception):
    """The circuit is not of the kind that this method can sample."""


class _Operator(NamedTuple):
    """i**phase X**x Z**z, where x and z are bit masks."""

    x: int
    z: int
    phase: int

    @property
    def sign(self) -> int:
        return 1 - (self.phase - (self.x & self.z).bit_count()) % 4


def _product(phase: int, operators: list[_Operator], chosen: list[int]) -> _Operator:
    """i**phase times these operators, in order."""
    x = z = 0
    for at in chosen:
        own_x, own_z, own_phase = operators[at]
        phase += own_phase + 2 * (z & own_x).bit_count()
        x ^= own_x
        z ^= own_z
    return _Operator(x, z, phase % 4)


@cache
def _pulled_back(name: str, quarter_turns: int) -> list[tuple[int, list[int]]]:
    """gate^-1 P gate for P = X and Z on each of its qubits: a power of i, and which of those P to multiply."""
    gate = get_standard_gate_name_mapping()[name]
    clifford = Clifford(gate.base_class(quarter_turns * math.pi / 2) if gate.params else gate)
    rules = []
    for qubit in range(gate.num_qubits):
        for letter in "XZ":
            image = Pauli("I" * (gate.num_qubits - 1 - qubit) + letter + "I" * qubit).evolve(
                clifford, frame="h"
            )
            factors = np.flatnonzero(np.column_stack([image.x, image.z])).tolist()
            rules.append((int(np.sum(image.x & image.z)) - int(image.phase), factors))
    return rules


def _members(mask: int) -> list[int]:
    members = []
    while mask:
        members.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return members


class PauliProgram:
    """A circuit on qubits 0 to n - 1, with measurements only at its end, as rotations and the errors between them.

    With `from_plus`, they are pulled back only to |+>, which suits a circuit that starts with H on every qubit.

    Attributes:
        layers: The rotations, by their numbers.
        read_masks: For each classical bit in order, the qubits whose parity it reads.
    """

    def __init__(
        self,
        operations: Sequence[Operation],
        num_qubits: int,
        columns: dict[Parameter, int],
        *,
        from_plus: bool = False,
    ) -> None:
        self.from_plus = from_plus
        self.num_qubits = n = num_qubits
        self._images = []
        for qubit in range(n):
            plain = [_Operator(1 << qubit, 0, 0), _Operator(0, 1 << qubit, 0)]
            self._images += plain[::-1] if from_plus else plain
        self._column = columns
        self.layers: Layering[int] = Layering(n)
        self._axes: list[_Operator] = []
        self._angles: list[tuple[ParameterExpression | float, float]] = []
        for qubit in range(n if from_plus else 0):  # a quarter turn about Y makes that state
            self._add_rotation(_Operator(1 << qubit, 1 << qubit, 1))
            self._angles.append((math.pi / 2, 0.0))
        # For each error: its chance, the rotations so far, and frames of which it applies each with chance 1/2.
        errors: list[tuple[float, int, list[int]]] = []
        measured: dict[int, int] = {}
        ended: set[int] = set()
        for gate, qubits, bit, error, decays in operations:
            for qubit, chances in decays:
                x, z = self._frames_of([qubit])
                errors += [
                    (2 * chance, len(self._axes), [frame, 0, 0, 0])
                    for chance, frame in zip(chances, (x, x ^ z, z), strict=True)
                ]
            if bit is not None:
                measured[bit] = qubits[0]
                ended.add(qubits[0])
                continue
            if gate.name not in _SUPPORTED or not ended.isdisjoint(qubits):
                raise NotLayeredError
            self._add_gate(gate.name, qubits, gate.params)
            if error:
                chance = min(error / (1 - 0.5 ** len(qubits)), 1)
                errors.append((chance, len(self._axes), [*self._frames_of(qubits), 0, 0][:4]))
        readouts = [self._images[2 * measured[bit] + 1] for bit in sorted(measured)]
        if any(readout.x for readout in readouts):
            raise NotLayeredError
        self.read_masks = [readout.z for readout in readouts]
        self._is_inverted = np.array([readout.sign < 0 for readout in readouts], np.uint8)
        self._chances, self._times = (np.array([error[part] for error in errors]) for part in (0, 1))
        self._frames = self._in_words([frame for error in errors for frame in error[2]])
        # A probe shares an odd number of bits with exactly the frames that anticommute with its operator.
        self._probes = self._in_words([each.x << n | each.z for each in self._axes + readouts])

    def _frames_of(self, qubits: Sequence[int]) -> list[int]:
        """What an X and a Z on each of these qubits, now, are at the circuit's start."""
        images = (image for q in qubits for image in self._images[2 * q : 2 * q + 2])
        return [image.z << self.num_qubits | image.x for image in images]

    def _in_words(self, masks: Sequence[int]) -> Ints:
        words = 1 + 2 * self.num_qubits // 64
        packed = b"".join(mask.to_bytes(8 * words, "little") for mask in masks)
        return np.frombuffer(packed, "<u8").reshape(-1, words)

    def _add_gate(self, name: str, qubits: tuple[int, ...], angles: list) -> None:
        local = [image for q in qubits for image in self._images[2 * q : 2 * q + 2]]
        quarter_turns = 0
        if name in _ROTATIONS:
            (angle,) = angles
            is_bound = not isinstance(angle, ParameterExpression)
            at_zero = angle if is_bound else angle.bind_all(dict.fromkeys(angle.parameters, 0.0))
            quarter_turns = round(at_zero / (math.pi / 2))
            if not is_bound or abs(at_zero - quarter_turns * math.pi / 2) > 1e-9:
                axis = local[0] if name == "rx" else local[1] if name == "rz" else _product(0, local, [1, 3])
                self._add_rotation(axis)
                self._angles.append((angle, quarter_turns * math.pi / 2))
        for place, (phase, factors) in enumerate(_pulled_back(name, quarter_turns % 4)):
            self._images[2 * qubits[place // 2] + place % 2] = _product(phase, local, factors)

    def _add_rotation(self, axis: _Operator) -> None:
        support = _members(axis.x | axis.z)
        if len(support) == 1:
            self.layers.add_local(support, len(self._axes), is_diagonal=not axis.x)
        elif len(support) == 2 and not axis.x:
            self.layers.add_coupling(support[0], support[1], len(self._axes))
        else:
            raise NotLayeredError
        self._axes.append(axis)

    def angles(self, values: Floats) -> Floats:
        """[rotation], for one row of the circuit's parameter values."""
        return np.array(
            [
                axis.sign * (bound_value(angle, self._column, values) - offset)
                for axis, (angle, offset) in zip(self._axes, self._angles, strict=True)
            ]
        )

    def draw_errors(self, shots: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """[rotation, shot] and [classical bit, shot]: 1 where the errors negate an angle, or flip a bit."""
        check_deadline()
        # Poisson strikes give each gate and shot at least one with the right chance, and a second changes nothing.
        strikes = rng.poisson(-shots * np.log1p(-np.minimum(self._chances, 1 - 1e-9)))
        gates = np.repeat(np.arange(len(strikes)), strikes)
        are_applied = rng.integers(2, size=(len(gates), 4)).view(np.uint64)
        places = self._times[gates].astype(int), rng.integers(shots, size=len(gates))
        rotations = len(self._axes)
        parities = np.zeros((len(self._probes), shots), np.uint8)
        for own_frames, probes in zip(self._frames.T, self._probes.T, strict=True):
            errors = np.bitwise_xor.reduce(own_frames.reshape(-1, 4)[gates] * are_applied, axis=1)
            frames = np.zeros((rotations + 1, shots), np.uint64)
            np.bitwise_xor.at(frames, places, errors)
            frame = frames[0]
            for rotation in range(rotations):  # a row at a time stays in cache
                parities[rotation] ^= np.bitwise_count(frame & probes[rotation])
                frame ^= frames[rotation + 1]
            parities[rotations:] ^= np.bitwise_count(frame & probes[rotations:, None])
        parities &= 1
        return parities[:rotations], parities[rotations:] ^ self._is_inverted[:, None]

    def qubit_of(self, rotation: int) -> int:
        """Of a rotation on one qubit."""
        x, z, _ = self._axes[rotation]
        return (x | z).bit_length() - 1

    def first_columns(self, angles: Floats) -> Complexes:
        """[layer, qubit, row, shot]: what the layer's one-qubit rotations make of |0>, given angles[rotation, shot]."""
        columns = np.zeros((len(self.layers.local), self.num_qubits, 2, angles.shape[1]), np.complex64)
        columns[:, :, 0] = 1
        halves = angles.astype(np.float32) / 2
        cosines, sines = np.cos(halves), -1j * np.sin(halves)
        for layer, local in enumerate(self.layers.local):
            for rotation in local:
                x, z, _ = self._axes[rotation]
                qubit = self.qubit_of(rotation)
                top, bottom = columns[layer, qubit]
                turned = (-1j * bottom, 1j * top) if x and z else (bottom, top) if x else (top, -bottom)
                kept = cosines[rotation] * columns[layer, qubit]
                columns[layer, qubit] = kept + sines[rotation] * np.array(turned)
        return columns
