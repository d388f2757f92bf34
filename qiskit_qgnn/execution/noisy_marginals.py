"""Noisy marginals of a circuit too wide for a state, from the messages of the short circuit with each shot's signs.

Each qubit's count of ones has the spread that real shots would give it. The qubits are drawn apart from each other,
so these draws are no bit strings, and only their counts are given.
"""

import numpy as np

from qiskit_qgnn.execution.pauli_frames import NotLayeredError, PauliProgram
from qiskit_qgnn.simulator.layered.circuit import Layered
from qiskit_qgnn.simulator.messages.passing import MAX_LAYERS, Messages
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.threads import map_threads

_SHOTS_AT_ONCE = 1000
_QUBITS_A_CIRCUIT = 2000  # shots run side by side as one circuit, small enough to stay in the cache


def count_ones(program: PauliProgram, values: Floats, shots: int, rng: np.random.Generator) -> Ints:
    """[classical bit]: how many of the shots give 1, before readout errors."""
    layers = len(program.layers.local) - 1
    reads_one_qubit = all(mask.bit_count() == 1 for mask in program.read_masks)
    if layers > MAX_LAYERS or not reads_one_qubit:
        raise NotLayeredError
    read_qubits = [mask.bit_length() - 1 for mask in program.read_masks]
    angles = program.angles(values)
    ones = np.zeros(len(read_qubits), np.int64)
    for done in range(0, shots, _SHOTS_AT_ONCE):
        negated, flipped = program.draw_errors(min(_SHOTS_AT_ONCE, shots - done), rng)
        marginals = _marginals(program, angles[:, None] * (1.0 - 2 * negated))[:, read_qubits]
        ones += ((rng.random(marginals.shape) < marginals) ^ flipped.T).sum(axis=0, dtype=np.int64)
    return ones


def _marginals(program: PauliProgram, angles: Floats) -> Floats:
    """[shot, qubit], given angles[rotation, shot]."""
    n = program.num_qubits
    shots = angles.shape[1]
    coupled = program.layers.couplings[:-1]  # any after the last rotations are not seen
    places = {pair: at for at, pair in enumerate(sorted({pair for layer in coupled for pair in layer}))}
    pairs = np.array(list(places), np.int64).reshape(-1, 2)
    couplings = np.zeros((shots, len(pairs), len(coupled)))
    for layer, of_pairs in enumerate(coupled):
        for pair, rotations in of_pairs.items():
            couplings[:, places[pair], layer] = angles[rotations].sum(axis=0)
    turns = program.first_columns(angles).transpose(3, 1, 0, 2)

    def of_shots(part: slice) -> Floats:
        count = len(couplings[part])
        circuit = Layered(
            (pairs + n * np.arange(count)[:, None, None]).reshape(-1, 2),
            couplings[part].reshape(count * len(pairs), len(coupled)),
            turns[part].reshape(count * n, -1, 2),
        )
        return (1 - Messages(circuit, "single").vectors()[:, 2].reshape(count, n)) / 2

    step = 1 + _QUBITS_A_CIRCUIT // n
    return np.vstack(map_threads(of_shots, [slice(first, first + step) for first in range(0, shots, step)]))
