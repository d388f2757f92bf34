"""Noisy shots of a narrow circuit, each from the state of the short circuit with its own signs."""

import numpy as np

from qiskit_qgnn.execution.pauli_frames import PauliProgram
from qiskit_qgnn.simulator.noise.trajectories import LANES, sample_lanes
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.threads import map_threads, thread_count

_SHOTS_AT_ONCE = 4096


def sample_bits(program: PauliProgram, values: Floats, shots: int, rng: np.random.Generator) -> Ints:
    """[shot, classical bit] for one row of the circuit's parameter values, before readout errors."""
    needed = thread_count() * 16 * LANES << program.num_qubits
    check_memory(needed, f"rehearsing {program.num_qubits} qubits", "use a smaller width")
    angles = program.angles(values)
    counts = [min(_SHOTS_AT_ONCE, shots - done) for done in range(0, shots, _SHOTS_AT_ONCE)]
    return np.concatenate([_sample_block(program, angles, count, rng) for count in counts])


def _sample_block(program: PauliProgram, angles: Floats, shots: int, rng: np.random.Generator) -> Ints:
    negated, flipped = program.draw_errors(shots, rng)
    # Shots with the same signs share one state: those without an error, above all.
    alike: dict[bytes, list[int]] = {}
    for shot, signs in enumerate(np.ascontiguousarray(negated.T)):
        alike.setdefault(signs.tobytes(), []).append(shot)
    groups = list(alike.values())
    padded = [group[0] for group in groups] + [0] * (-len(groups) % LANES)
    states = _run(program, angles[:, None] * (1.0 - 2 * negated[:, padded]), groups, rng.random(shots))
    parities = np.bitwise_count(states[:, None] & np.array(program.read_masks))
    return (parities + flipped.T) & 1


def _run(program: PauliProgram, angles: Floats, groups: list[list[int]], uniforms: Floats) -> Ints:
    """A basis state for each shot, given angles[rotation, group]."""
    n = program.num_qubits
    layers = program.layers
    depth = len(layers.local)
    count = angles.shape[1]
    zz = np.zeros((depth, n, n, count), np.float32)
    used = np.zeros((depth, n + 1), np.int64)
    for layer, (local, couplings) in enumerate(zip(layers.local, layers.couplings, strict=True)):
        used[layer, [program.qubit_of(rotation) for rotation in local]] = 1
        for (first, second), rotations in couplings.items():
            zz[layer, first, second] = zz[layer, second, first] = angles[rotations].sum(axis=0)
            used[layer, n] = 1
    columns = program.first_columns(angles)
    gates = np.stack([columns.real, columns.imag], axis=-2)
    phases = np.stack([np.cos(zz), np.sin(zz)], axis=-2)
    states = np.zeros(len(uniforms), np.int64)

    def run_share(starts: range) -> None:
        scratch = np.empty((2, 2**n, 2, LANES), np.float32)
        for start in starts:
            lanes = slice(start, start + LANES)
            draws = [uniforms[group] for group in groups[lanes]]
            found = sample_lanes(gates[..., lanes].copy(), phases[..., lanes].copy(), used, draws, scratch)
            for group, outcomes in zip(groups[lanes], found, strict=True):
                states[group] = outcomes

    threads = thread_count()
    map_threads(run_share, [range(LANES * share, count, LANES * threads) for share in range(threads)])
    return states
