"""Our own twirling and decoupling: what they leave unchanged, and what they cost."""

import math

import networkx as nx
import numpy as np
import pytest
from qiskit.transpiler import PassManager
from qiskit.transpiler.passes import ALAPScheduleAnalysis, PadDelay
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, ReadoutError, depolarizing_error, thermal_relaxation_error

from qiskit_qgnn import load_model
from qiskit_qgnn.backends import make_executor
from qiskit_qgnn.circuits.templates import window_pub
from qiskit_qgnn.ibm.catalogue import fake_backend
from qiskit_qgnn.jobs.flips import flip_patterns, pattern_count
from qiskit_qgnn.transpile import Device
from tests.reference.circuits import measured_distribution, used_part
from tests.reference.graphs import bits

MODEL = load_model("hardware")
WINDOW = bits(nx.house_graph())
PUB = window_pub(MODEL.ansatz, MODEL.all_angles, WINDOW)


def placements(name):
    return (Device(fake_backend(name), protects=protects).place(PUB.skeleton) for protects in (False, True))


@pytest.mark.parametrize("name", ["fake_kingston", "fake_brisbane"])
def test_pulses_and_flips_change_only_the_flipped_bits(name):
    plain, protected = placements(name)
    expected = measured_distribution(plain.circuit.assign_parameters(plain.bind(PUB.values)[0]))
    patterns = flip_patterns(4, 5)
    for pattern, values in zip(patterns, protected.bind_flipped(PUB.values, patterns)[0], strict=True):
        found = measured_distribution(protected.circuit.assign_parameters(values))
        assert found[np.arange(32) ^ (pattern @ 2 ** np.arange(5))] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", ["fake_kingston", "fake_brisbane"])
def test_the_schedule_has_no_gap_and_the_fidelity_counts_every_pulse(name):
    plain, protected = placements(name)
    target, circuit = fake_backend(name).target, protected.circuit
    assert circuit.count_ops()["x"] > plain.circuit.count_ops().get("x", 0)
    padded = PassManager([ALAPScheduleAnalysis(target=target), PadDelay(target=target)]).run(circuit)
    used = {circuit.qubits[qubit] for qubit in protected.read_qubits}
    waits = [
        [gate.params[0] for gate in each.get_instructions("delay") if gate.qubits[0] in used]
        for each in (circuit, padded)
    ]
    assert sum(waits[0]) == sum(waits[1])
    assert not any(wait % target.pulse_alignment for wait in waits[0])
    gates = (each for each in circuit.data if each.name not in ("barrier", "delay"))
    errors = (
        target[each.name][tuple(circuit.find_bit(q).index for q in each.qubits)].error for each in gates
    )
    assert protected.fidelity == pytest.approx(math.prod(1 - error for error in errors))
    assert protected.fidelity < plain.fidelity


@pytest.mark.parametrize("shots", [1, 7, 100, 2000])
def test_each_bit_is_flipped_in_half_of_the_shots(shots):
    assert set(flip_patterns(pattern_count(shots), 156).mean(axis=0)) == {0.5}


def on_aer(circuit, backend, shots):
    """Calibrated gate errors, relaxation in the circuit's own delays, and each readout's two errors."""
    target, small = backend.target, used_part(circuit)
    physical = sorted(
        {circuit.find_bit(gate.qubits[0]).index for gate in circuit.get_instructions("measure")}
    )
    noisy, noise = small.copy_empty_like(), NoiseModel()
    for gate in circuit.data:
        qubits = tuple(circuit.find_bit(qubit).index for qubit in gate.qubits)
        own = [physical.index(qubit) for qubit in qubits]
        if gate.name == "delay":
            lives = target.qubit_properties[qubits[0]]
            seconds = gate.params[0] * target.dt
            # Decoupling and twirling turn relaxation into a decay towards the centre of the sphere.
            noisy.append(thermal_relaxation_error(lives.t1, min(lives.t2, 2 * lives.t1), seconds, 0.5), own)
        elif gate.name != "barrier":
            noisy.append(gate.operation, own, gate.clbits)
            if gate.name not in ("measure", "rz"):
                size = 2 ** len(own)
                noisy.append(
                    depolarizing_error(target[gate.name][qubits].error * size / (size - 1), len(own)), own
                )
    for at, qubit in enumerate(physical):
        calibration = backend.properties().qubit_property(qubit)
        up, down = calibration["prob_meas1_prep0"][0], calibration["prob_meas0_prep1"][0]
        noise.add_readout_error(ReadoutError([[1 - up, up], [down, 1 - down]]), [at])
    simulator = AerSimulator(method="density_matrix", noise_model=noise)
    return simulator.run(noisy, shots=shots, seed_simulator=1).result().get_counts()


@pytest.mark.parametrize("name", ["fake_fez", "fake_brisbane"])
def test_a_rehearsal_agrees_with_aer_on_the_twirled_and_decoupled_circuit(name):
    shots, patterns = 40_000, flip_patterns(2, 5)
    plain, protected = placements(name)
    expected = np.zeros(32)
    for pattern, values in zip(patterns, protected.bind_flipped(PUB.values, patterns)[0], strict=True):
        counts = on_aer(protected.circuit.assign_parameters(values), fake_backend(name), 10 * shots)
        for key, count in counts.items():
            expected[int(key, 2) ^ (pattern @ 2 ** np.arange(5))] += count / (20 * shots)
    (reading,) = make_executor(name, shots=shots, seed=1).marginals(MODEL, [WINDOW]).readings
    assert reading.origin.qubits == protected.read_qubits
    found = np.zeros(32)
    for key, count in reading.counts().items():
        found[int(key, 2)] = count / shots
    tolerance = 5 * np.sqrt(expected * (1 - expected) / shots)
    assert (abs(found - expected) < tolerance).all()
    ideal = measured_distribution(plain.circuit.assign_parameters(plain.bind(PUB.values)[0]))
    assert (abs(ideal - expected) > tolerance).any()
