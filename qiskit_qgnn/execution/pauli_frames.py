"""Sample a transpiled circuit under Pauli noise, far faster than gate by gate.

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

from qiskit_qgnn.circuits.layering import Layering
from qiskit_qgnn.simulator.noise.trajectories import LANES, sample_lanes
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.deadline import check_deadline
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.threads import map_threads, thread_count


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
_HALF = 31  # a frame packs its X bits below its Z bits
_SHOTS_AT_ONCE = 4096


class NotLayeredError(Exception):
    """The circuit is not of the kind that this method can sample."""


class _Operator(NamedTuple):
    """i**phase X**x Z**z, where x and z are bit masks."""

    x: int
    z: int
    phase: int

    def times(self, other: "_Operator") -> "_Operator":
        phase = self.phase + other.phase + 2 * (self.z & other.x).bit_count()
        return _Operator(self.x ^ other.x, self.z ^ other.z, phase % 4)

    @property
    def sign(self) -> int:
        return 1 - (self.phase - (self.x & self.z).bit_count()) % 4

    @property
    def probe(self) -> int:
        """Shares an odd number of bits with exactly the frames that anticommute with the operator."""
        return self.x << _HALF | self.z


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


class PauliProgram:
    """A circuit on qubits 0 to n - 1, with measurements only at its end, prepared for noisy sampling."""

    def __init__(
        self, operations: Sequence[Operation], num_qubits: int, columns: dict[Parameter, int]
    ) -> None:
        self.num_qubits = n = num_qubits
        if n > _HALF:
            raise NotLayeredError
        self._images = [
            _Operator(1 << q, 0, 0) if is_x else _Operator(0, 1 << q, 0) for q in range(n) for is_x in (1, 0)
        ]
        self._column = columns
        self._layers: Layering[int] = Layering(n)
        self._axes: list[_Operator] = []
        self._angles: list[tuple[ParameterExpression | float, float]] = []
        # For each error: its chance, the rotations so far, and frames of which it applies each with chance 1/2.
        errors: list[tuple[float, int, list[int]]] = []
        measured: dict[int, int] = {}
        for gate, qubits, bit, error, decays in operations:
            for qubit, chances in decays:
                x, z = self._frames_of([qubit])
                errors += [
                    (2 * chance, len(self._axes), [frame, 0, 0, 0])
                    for chance, frame in zip(chances, (x, x ^ z, z), strict=True)
                ]
            if bit is not None:
                measured[bit] = qubits[0]
                continue
            if gate.name not in _SUPPORTED or any(q in measured.values() for q in qubits):
                raise NotLayeredError
            self._add_gate(gate.name, qubits, gate.params)
            if error:
                errors.append(
                    (
                        min(error / (1 - 0.5 ** len(qubits)), 1),
                        len(self._axes),
                        [*self._frames_of(qubits), 0, 0][:4],
                    )
                )
        self._readouts = [self._images[2 * measured[bit] + 1] for bit in sorted(measured)]
        if any(readout.x for readout in self._readouts):
            raise NotLayeredError
        self._chances, self._times = (np.array([error[part] for error in errors]) for part in (0, 1))
        self._frames = np.array([error[2] for error in errors], dtype=np.int64).reshape(-1, 4)

    def _frames_of(self, qubits: Sequence[int]) -> list[int]:
        """What an X and a Z on each of these qubits, now, are at the circuit's start."""
        return [image.z << _HALF | image.x for q in qubits for image in self._images[2 * q : 2 * q + 2]]

    def _add_gate(self, name: str, qubits: tuple[int, ...], angles: list) -> None:
        local = [image for q in qubits for image in self._images[2 * q : 2 * q + 2]]
        quarter_turns = 0
        if name in _ROTATIONS:
            (angle,) = angles
            is_bound = not isinstance(angle, ParameterExpression)
            at_zero = angle if is_bound else angle.bind_all(dict.fromkeys(angle.parameters, 0.0))
            quarter_turns = round(at_zero / (math.pi / 2))
            if not is_bound or abs(at_zero - quarter_turns * math.pi / 2) > 1e-9:
                axis = local[0] if name == "rx" else local[1] if name == "rz" else local[1].times(local[3])
                self._add_rotation(axis)
                self._angles.append((angle, quarter_turns * math.pi / 2))
        for place, (phase, factors) in enumerate(_pulled_back(name, quarter_turns % 4)):
            image = _Operator(0, 0, phase % 4)
            for factor in factors:
                image = image.times(local[factor])
            self._images[2 * qubits[place // 2] + place % 2] = image

    def _add_rotation(self, axis: _Operator) -> None:
        support = [qubit for qubit in range(self.num_qubits) if (axis.x | axis.z) >> qubit & 1]
        if len(support) == 1:
            self._layers.add_local(support, len(self._axes), is_diagonal=not axis.x)
        elif len(support) == 2 and not axis.x:
            self._layers.add_coupling(support[0], support[1], len(self._axes))
        else:
            raise NotLayeredError
        self._axes.append(axis)

    def sample(self, values: Floats, shots: int, rng: np.random.Generator) -> Ints:
        """[shot, classical bit] for one row of the circuit's parameter values, before readout errors."""
        check_memory(
            thread_count() * 16 * LANES << self.num_qubits,
            f"rehearsing {self.num_qubits} qubits",
            "use a smaller width",
        )
        angles = np.array(
            [
                axis.sign * (self._value(angle, values) - offset)
                for axis, (angle, offset) in zip(self._axes, self._angles, strict=True)
            ]
        )
        counts = [min(_SHOTS_AT_ONCE, shots - done) for done in range(0, shots, _SHOTS_AT_ONCE)]
        return np.concatenate([self._sample_block(angles, count, rng) for count in counts])

    def _value(self, angle: ParameterExpression | float, values: Floats) -> float:
        if isinstance(angle, ParameterExpression):
            return float(
                angle.bind_all({each: float(values[self._column[each]]) for each in angle.parameters})
            )
        return angle

    def _sample_block(self, angles: Floats, shots: int, rng: np.random.Generator) -> Ints:
        check_deadline()
        # Poisson strikes give each gate and shot at least one with the right chance, and a second changes nothing.
        strikes = rng.poisson(-shots * np.log1p(-np.minimum(self._chances, 1 - 1e-9)))
        gates = np.repeat(np.arange(len(strikes)), strikes)
        errors = np.bitwise_xor.reduce(self._frames[gates] * rng.integers(2, size=(len(gates), 4)), axis=1)
        frames = np.zeros((len(angles) + 1, shots), np.int64)
        np.bitwise_xor.at(
            frames, (self._times[gates].astype(int), rng.integers(shots, size=len(gates))), errors
        )
        frames = np.bitwise_xor.accumulate(frames, axis=0)
        probes = np.array([axis.probe for axis in self._axes], dtype=np.int64)
        flips = np.bitwise_count(frames[:-1] & probes[:, None]) & 1

        # Shots with the same signs share one state: those without an error, above all.
        alike: dict[bytes, list[int]] = {}
        for shot, signs in enumerate(np.ascontiguousarray(flips.T)):
            alike.setdefault(signs.tobytes(), []).append(shot)
        groups = list(alike.values())
        padded = [group[0] for group in groups] + [0] * (-len(groups) % LANES)
        states = self._run(angles[:, None] * (1.0 - 2 * flips[:, padded]), groups, rng.random(shots))
        bits = [
            np.bitwise_count(states & readout.z)
            + np.bitwise_count(frames[-1] & readout.probe)
            + (readout.sign < 0)
            for readout in self._readouts
        ]
        return np.column_stack(bits) & 1

    def _run(self, angles: Floats, groups: list[list[int]], uniforms: Floats) -> Ints:
        """A basis state for each shot, given angles[rotation, group]."""
        n, depth, count = self.num_qubits, len(self._layers.local), angles.shape[1]
        columns = np.zeros((depth, n, 2, count), np.complex64)
        columns[:, :, 0] = 1
        zz, used = np.zeros((depth, n, n, count), np.float32), np.zeros((depth, n + 1), np.int64)
        for layer, (local, couplings) in enumerate(
            zip(self._layers.local, self._layers.couplings, strict=True)
        ):
            for rotation in local:
                x, z, _ = self._axes[rotation]
                qubit, half = (x | z).bit_length() - 1, angles[rotation] / 2
                top, bottom = columns[layer, qubit]
                turned = (-1j * bottom, 1j * top) if x and z else (bottom, top) if x else (top, -bottom)
                kept = np.cos(half) * columns[layer, qubit]
                columns[layer, qubit] = kept - 1j * np.sin(half) * np.array(turned)
                used[layer, qubit] = 1
            for (first, second), rotations in couplings.items():
                zz[layer, first, second] = zz[layer, second, first] = angles[rotations].sum(axis=0)
                used[layer, n] = 1
        gates = np.stack([columns.real, columns.imag], axis=-2)
        phases = np.stack([np.cos(zz), np.sin(zz)], axis=-2)
        states = np.zeros(len(uniforms), np.int64)

        def run_share(starts: range) -> None:
            scratch = np.empty((2, 2**n, 2, LANES), np.float32)
            for start in starts:
                lanes = slice(start, start + LANES)
                draws = [uniforms[group] for group in groups[lanes]]
                found = sample_lanes(
                    gates[..., lanes].copy(), phases[..., lanes].copy(), used, draws, scratch
                )
                for group, outcomes in zip(groups[lanes], found, strict=True):
                    states[group] = outcomes

        threads = thread_count()
        map_threads(run_share, [range(LANES * share, count, LANES * threads) for share in range(threads)])
        return states
