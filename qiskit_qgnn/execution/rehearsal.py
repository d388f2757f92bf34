"""Noisy stand-ins for devices, which simulate each connected part of a circuit on its own qubits alone.

Each gate depolarises at its calibrated error, a waiting qubit decays by its T1 and T2 as Pauli errors, and each
readout errs at its two calibrated rates. Coherent errors, leakage and crosstalk are left out, so a real
device does worse.
"""

import copy
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import rustworkx as rx
from numpy.typing import NDArray
from qiskit.circuit import Parameter, QuantumCircuit
from qiskit.circuit.library import RXGate
from qiskit.primitives import (
    BaseSamplerV2,
    BitArray,
    DataBin,
    PrimitiveJob,
    PrimitiveResult,
    SamplerPubResult,
)
from qiskit.primitives.containers.sampler_pub import SamplerPub

from qiskit_qgnn.execution.noisy_marginals import count_ones
from qiskit_qgnn.execution.noisy_states import sample_bits
from qiskit_qgnn.execution.options import DEFAULT_SHOTS
from qiskit_qgnn.execution.pauli_frames import NotLayeredError, Operation, PauliProgram
from qiskit_qgnn.simulator.messages.passing import MAX_LAYERS
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.deadline import check_deadline
from qiskit_qgnn.support.errors import TooLargeError
from qiskit_qgnn.support.seeds import Seed
from qiskit_qgnn.transpile import Device

MAX_QUBITS = 22  # in one part, where each noisy shot needs a state of its own
MOST_LOCAL_QUBITS = 16  # the same for a local circuit, whose wider parts get marginals by messages
_KEPT_CIRCUITS = 16


def decay_chances(seconds: float, t1: float | None, t2: float | None) -> tuple[float, float, float]:
    """Of X, Y and Z errors, which shrink the Bloch vector as relaxation and dephasing do."""
    flip = -math.expm1(-seconds / (t1 or math.inf)) / 4
    return flip, flip, max(-math.expm1(-seconds / (t2 or math.inf)) / 2 - flip, 0.0)


def noisy_operations(circuit: QuantumCircuit, device: Device) -> list[Operation]:
    """On physical qubits, each as late as it can run, which is how IBM's devices schedule."""
    place_of = {bit: at for bits in (circuit.qubits, circuit.clbits) for at, bit in enumerate(bits)}
    numbered = cache(lambda wires: tuple(map(place_of.__getitem__, wires)))
    left = [0.0] * circuit.num_qubits  # times count back from the end
    backwards = []
    for gate in reversed(circuit.data):
        name = gate.name
        qubits = numbered(gate.qubits)
        end = max(map(left.__getitem__, qubits))
        start = end + (0.0 if name == "barrier" else device.duration(name, qubits))
        for qubit in qubits:
            left[qubit] = start
        if name not in ("barrier", "delay"):
            backwards.append((gate, name, qubits, start, end))

    properties = device.backend.target.qubit_properties
    free_since = [0.0] * circuit.num_qubits
    operations = []
    for gate, name, qubits, start, end in reversed(backwards):
        decays = []
        for qubit in qubits:
            waited = free_since[qubit] - start
            if properties and waited > 1e-12:
                decays.append((qubit, decay_chances(waited, properties[qubit].t1, properties[qubit].t2)))
            free_since[qubit] = end
        bit = place_of[gate.clbits[0]] if name == "measure" else None
        error = 0.0 if name in ("measure", "reset") else device.gate_error(name, qubits)
        operations.append(Operation(gate, qubits, bit, error, tuple(decays)))
    return operations


def measured_parts(
    operations: Sequence[Operation], num_qubits: int
) -> list[tuple[list[int], list[Operation]]]:
    """Each set of qubits that interact and are read, and its operations with those qubits numbered from 0."""
    graph = rx.PyGraph(multigraph=False)
    graph.add_nodes_from(range(num_qubits))
    graph.add_edges_from_no_data([each.qubits for each in operations if len(each.qubits) == 2])
    groups = sorted(map(sorted, rx.connected_components(graph)))
    part_of = {qubit: part for part, group in enumerate(groups) for qubit in group}
    place_of = {qubit: at for group in groups for at, qubit in enumerate(group)}
    renumbered = cache(lambda qubits: tuple(place_of[qubit] for qubit in qubits))
    by_part = defaultdict(list)
    for gate, qubits, bit, error, decays in operations:
        own_decays = decays and tuple((place_of[qubit], chances) for qubit, chances in decays)
        by_part[part_of[qubits[0]]].append(Operation(gate, renumbered(qubits), bit, error, own_decays))
    return [(groups[part], own) for part, own in by_part.items() if any(each.bit is not None for each in own)]


class AerProgram:
    """Any circuit under the same noise as `PauliProgram`, gate by gate on Aer."""

    def __init__(
        self, operations: Sequence[Operation], num_qubits: int, columns: dict[Parameter, int]
    ) -> None:
        from qiskit_aer import AerSimulator
        from qiskit_aer.noise import NoiseModel, depolarizing_error, pauli_error

        bits = sorted({each.bit for each in operations if each.bit is not None})
        self._circuit, self._columns = QuantumCircuit(num_qubits, len(bits)), columns
        for gate, qubits, bit, _, decays in operations:
            for qubit, chances in decays:
                self._circuit.append(
                    pauli_error(list(zip("IXYZ", (1 - sum(chances), *chances), strict=True))), [qubit]
                )
            self._circuit.append(gate.operation, qubits, [] if bit is None else [bits.index(bit)])
        noise = NoiseModel(basis_gates=sorted({each.gate.name for each in operations}))
        for name, qubits, error in sorted(
            {(each.gate.name, each.qubits, each.error) for each in operations if each.error}
        ):
            noise.add_quantum_error(
                depolarizing_error(min(error / (1 - 0.5 ** len(qubits)), 1), len(qubits)), name, qubits
            )
        self._simulator = AerSimulator(noise_model=noise)

    def sample(self, values: Floats, shots: int, rng: np.random.Generator) -> Ints:
        bound = self._circuit.assign_parameters(
            [values[self._columns[each]] for each in self._circuit.parameters]
        )
        job = self._simulator.run(bound, shots=shots, memory=True, seed_simulator=int(rng.integers(2**31)))
        return (
            BitArray.from_samples(job.result().get_memory(), bound.num_clbits)
            .to_bool_array("little")
            .astype(int)
        )


def _too_wide(num_qubits: int) -> TooLargeError:
    return TooLargeError(
        f"a rehearsal simulates up to {MAX_QUBITS} interacting qubits, not {num_qubits}, unless it needs only the "
        f"marginals of a local model of up to {MAX_LAYERS} layers; use the model wide, a smaller width, a real device, "
        "or a primitive that can run it"
    )


def _program(
    operations: list[Operation], num_qubits: int, columns: dict[Parameter, int]
) -> PauliProgram | AerProgram:
    for from_plus in (False, True):
        with suppress(NotLayeredError):
            return PauliProgram(operations, num_qubits, columns, from_plus=from_plus)
    if num_qubits > MAX_QUBITS:
        raise _too_wide(num_qubits)
    return AerProgram(operations, num_qubits, columns)


class _Part(NamedTuple):
    """Qubits that interact, with their classical bits."""

    bits: list[int]
    num_qubits: int
    program: PauliProgram | AerProgram
    operations: list[Operation]
    columns: dict[Parameter, int]

    def sample(self, values: Floats, shots: int, rng: np.random.Generator) -> Ints:
        check_deadline()
        if self.num_qubits > MAX_QUBITS:
            raise _too_wide(self.num_qubits)
        if isinstance(self.program, AerProgram):
            return self.program.sample(values, shots, rng)
        return sample_bits(self.program, values, shots, rng)

    def _in_few_layers(self, program: PauliProgram, values: Floats) -> PauliProgram:
        """A native RZZ lies between two RX of 0 or pi that fold its angle. Unbound, each would start a layer."""
        if not any(each.gate.name == "rzz" for each in self.operations):
            return program
        operations = []
        for each in self.operations:
            if each.gate.name == "rx" and isinstance(each.gate.params[0], Parameter):
                angle = float(values[self.columns[each.gate.params[0]]])
                if abs(math.remainder(angle, math.pi)) < 1e-9:
                    each = each._replace(gate=each.gate.replace(operation=RXGate(angle)))
            operations.append(each)
        return PauliProgram(operations, self.num_qubits, self.columns, from_plus=program.from_plus)

    def count_ones(self, values: Floats, shots: int, most_by_states: float, rng: np.random.Generator) -> Ints:
        if self.num_qubits > most_by_states and isinstance(self.program, PauliProgram):
            with suppress(NotLayeredError):
                return count_ones(self._in_few_layers(self.program, values), values, shots, rng)
        return self.sample(values, shots, rng).sum(axis=0)


class _Rehearsal:
    """One circuit, prepared: its parts, and each bit's readout errors."""

    def __init__(self, circuit: QuantumCircuit, device: Device) -> None:
        self.circuit, self._readout = circuit, np.zeros((circuit.num_clbits, 2))
        self.parts: list[_Part] = []
        errors = device.readout_errors(is_twirled=device.profile.twirling.measurements)
        columns = {parameter: at for at, parameter in enumerate(circuit.parameters)}
        for qubits, operations in measured_parts(noisy_operations(circuit, device), circuit.num_qubits):
            check_deadline()
            read = {each.bit: qubits[each.qubits[0]] for each in operations if each.bit is not None}
            self._readout[list(read)] = errors[list(read.values())]
            program = _program(operations, len(qubits), columns)
            self.parts.append(_Part(sorted(read), len(qubits), program, operations, columns))

    def sample(self, values: Floats, shots: int, rng: np.random.Generator) -> NDArray[np.bool_]:
        """[shot, bit]"""
        bits = np.zeros((shots, len(self._readout)), bool)
        for part in self.parts:
            bits[:, part.bits] = part.sample(values, shots, rng)
        return bits ^ (rng.random(bits.shape) < np.where(bits, self._readout[:, 1], self._readout[:, 0]))

    def shares(self, values: Floats, shots: int, most_by_states: float, rng: np.random.Generator) -> Floats:
        """[bit]: its share of ones in so many shots."""
        ones = np.zeros(len(self._readout), np.int64)
        for part in self.parts:
            ones[part.bits] = part.count_ones(values, shots, most_by_states, rng)
        rises, falls = self._readout.T
        return (ones + rng.binomial(shots - ones, rises) - rng.binomial(ones, falls)) / shots


class RehearsalSampler(BaseSamplerV2):
    """A Sampler for circuits that are already transpiled for the device, with one classical register."""

    def __init__(self, device: Device, *, seed: Seed = None) -> None:
        self._device, self._rng = device, np.random.default_rng(seed)
        self._prepared: dict[int, _Rehearsal] = {}

    def with_rng(self, rng: np.random.Generator) -> "RehearsalSampler":
        fresh = copy.copy(self)
        fresh._rng = rng
        return fresh

    def run(
        self, pubs: Iterable[Any], *, shots: int | None = None, most_by_states: float = math.inf
    ) -> PrimitiveJob:
        """A circuit with a part wider than `most_by_states` gives each bit's `shares` of ones, and no bit strings."""
        # Simulated here and not in the job's thread, where Ctrl-C could not reach it.
        results = [
            self._run_pub(SamplerPub.coerce(pub, shots or DEFAULT_SHOTS), most_by_states) for pub in pubs
        ]
        job = PrimitiveJob(PrimitiveResult, results)
        job._submit()
        return job

    def _run_pub(self, pub: SamplerPub, most_by_states: float) -> SamplerPubResult:
        circuit = pub.circuit  # an entry holds its circuit, so that id is not reused
        rehearsal = self._prepared.pop(id(circuit), None) or _Rehearsal(circuit, self._device)
        self._prepared[id(circuit)] = rehearsal
        if len(self._prepared) > _KEPT_CIRCUITS:
            del self._prepared[next(iter(self._prepared))]
        values = pub.parameter_values.as_array(circuit.parameters).reshape(pub.parameter_values.size, -1)
        if any(part.num_qubits > most_by_states for part in rehearsal.parts):
            shares = np.array([rehearsal.shares(row, pub.shots, most_by_states, self._rng) for row in values])
            data = DataBin(shares=shares.reshape(*pub.shape, -1), shape=pub.shape)
            return SamplerPubResult(data, {"shots": pub.shots})
        bits = np.array([rehearsal.sample(row, pub.shots, self._rng) for row in values])
        array = BitArray.from_bool_array(bits.reshape(*pub.shape, *bits.shape[1:]), order="little")
        return SamplerPubResult(DataBin(**{circuit.cregs[0].name: array}, shape=pub.shape))
