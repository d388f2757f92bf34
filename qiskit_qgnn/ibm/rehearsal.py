"""Noisy stand-ins for devices, which simulate only the qubits that a circuit uses.

Each gate depolarises at its calibrated error, and each readout errs at its two calibrated rates. Decay
on idle qubits, coherent errors, leakage and crosstalk are left out, so a real device does worse.
"""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
from qiskit.circuit import QuantumCircuit
from qiskit.primitives import (
    BaseSamplerV2,
    BitArray,
    DataBin,
    PrimitiveJob,
    PrimitiveResult,
    SamplerPubResult,
)
from qiskit.primitives.containers.sampler_pub import SamplerPub
from qiskit.providers import BackendV2

from qiskit_qgnn.execution.executor import DEFAULT_SHOTS
from qiskit_qgnn.ibm.pauli_frames import GateError, NotLayeredError, PauliProgram
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.seeds import Seed
from qiskit_qgnn.transpile import Device
from qiskit_qgnn.transpile.lines import error_of


def fake_backend(name: str, *, fractional_gates: bool = False) -> BackendV2:
    """IBM's snapshot of a device, such as "fake_boston"."""
    from qiskit_ibm_runtime import fake_provider
    from qiskit_ibm_runtime.utils.backend_converter import convert_to_target

    kinds = {
        kind.backend_name: kind for kind in vars(fake_provider).values() if hasattr(kind, "backend_name")
    }
    if name not in kinds:
        raise InputError(f"no fake device {name!r}; try fake_boston, fake_kingston, fake_fez or fake_berlin")
    backend = kinds[name]()
    if fractional_gates and any(gate.gate == "rzz" for gate in backend.properties().gates):
        # Heron snapshots hold RZZ calibrations, but list the gate only when the service is asked for it.
        configuration = backend.configuration()
        configuration.basis_gates = [*configuration.basis_gates, "rzz", "rx"]
        backend._target = convert_to_target(configuration, backend.properties())
    return backend


def used_part(circuit: QuantumCircuit) -> tuple[QuantumCircuit, list[int]]:
    """The circuit on just the qubits that can affect its output, and their physical numbers."""
    gates = [each for each in circuit.data if each.name not in ("barrier", "delay")]
    used = {
        qubit for each in gates if each.name == "measure" or len(each.qubits) > 1 for qubit in each.qubits
    }
    qubits = sorted(used, key=lambda qubit: circuit.find_bit(qubit).index)
    small = QuantumCircuit(len(qubits))
    small.add_register(*circuit.cregs)
    renamed = dict(zip(qubits, small.qubits, strict=True))
    for instruction in gates:
        if used.issuperset(instruction.qubits):
            small._append(instruction.replace(qubits=[renamed[qubit] for qubit in instruction.qubits]))
    return small, [circuit.find_bit(qubit).index for qubit in qubits]


class AerProgram:
    """Any circuit under the same noise as `PauliProgram`, gate by gate on Aer."""

    def __init__(self, circuit: QuantumCircuit, gate_error: GateError) -> None:
        from qiskit_aer import AerSimulator
        from qiskit_aer.noise import NoiseModel, depolarizing_error

        noise = NoiseModel(basis_gates=list(circuit.count_ops()))
        gates = {(each.name, tuple(circuit.find_bit(q).index for q in each.qubits)) for each in circuit.data}
        for name, qubits in sorted(gates):
            if name not in ("measure", "reset") and (error := gate_error(name, qubits)):
                chance = min(error / (1 - 0.5 ** len(qubits)), 1)
                noise.add_quantum_error(depolarizing_error(chance, len(qubits)), name, qubits)
        self._circuit, self._simulator = circuit, AerSimulator(noise_model=noise)

    def sample(self, values: Floats, shots: int, rng: np.random.Generator) -> Ints:
        bound = self._circuit.assign_parameters(values)
        job = self._simulator.run(bound, shots=shots, memory=True, seed_simulator=int(rng.integers(2**31)))
        return (
            BitArray.from_samples(job.result().get_memory(), bound.num_clbits)
            .to_bool_array("little")
            .astype(int)
        )


class RehearsalSampler(BaseSamplerV2):
    """A Sampler for circuits that are already transpiled for the device, with one classical register."""

    def __init__(self, device: Device, *, seed: Seed = None) -> None:
        self._device, self._rng = device, np.random.default_rng(seed)
        self._programs: dict[int, tuple[QuantumCircuit, PauliProgram | AerProgram, Floats]] = {}

    def with_rng(self, rng: np.random.Generator) -> "RehearsalSampler":
        fresh = copy.copy(self)
        fresh._rng = rng
        return fresh

    def run(self, pubs: Iterable[Any], *, shots: int | None = None) -> PrimitiveJob:
        # Simulated here and not in the job's thread, where Ctrl-C could not reach it.
        results = [self._run_pub(SamplerPub.coerce(pub, shots or DEFAULT_SHOTS)) for pub in pubs]
        job = PrimitiveJob(PrimitiveResult, results)
        job._submit()
        return job

    def _prepare(self, circuit: QuantumCircuit) -> tuple[QuantumCircuit, PauliProgram | AerProgram, Floats]:
        small, physical = used_part(circuit)
        device = self._device

        def gate_error(name: str, qubits: tuple[int, ...]) -> float:
            return error_of(device.backend.target, name, tuple(physical[qubit] for qubit in qubits))

        errors = (
            device.twirled_readout_errors if device.profile.twirling.measurements else device.readout_errors
        )
        readout = np.zeros((small.num_clbits, 2))
        for each in small.get_instructions("measure"):
            readout[small.find_bit(each.clbits[0]).index] = errors[
                physical[small.find_bit(each.qubits[0]).index]
            ]
        try:
            return circuit, PauliProgram(small, gate_error), readout
        except NotLayeredError:
            return circuit, AerProgram(small, gate_error), readout

    def _run_pub(self, pub: SamplerPub) -> SamplerPubResult:
        if id(pub.circuit) not in self._programs:  # the entry holds the circuit, so its id is not reused
            self._programs[id(pub.circuit)] = self._prepare(pub.circuit)
        circuit, program, readout = self._programs[id(pub.circuit)]
        values = pub.parameter_values.as_array(circuit.parameters).reshape(pub.parameter_values.size, -1)
        bits = np.array([program.sample(row, pub.shots, self._rng) for row in values], dtype=bool)
        bits ^= self._rng.random(bits.shape) < np.where(bits, readout[:, 1], readout[:, 0])
        array = BitArray.from_bool_array(bits.reshape(*pub.shape, *bits.shape[1:]), order="little")
        return SamplerPubResult(DataBin(**{circuit.cregs[0].name: array}, shape=pub.shape))
