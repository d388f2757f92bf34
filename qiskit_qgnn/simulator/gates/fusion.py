"""Gather gates into few operations, and carry a gradient back from those to the angles."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from qiskit_qgnn.simulator.gates.gate import FIXED, GENERATORS, Gate
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.errors import InputError

_DEEPEST_BLOCK = 16  # blocks are padded to one depth, so a very deep one would waste memory
# A diagonal gate's phase for each unit of its angle: constant, for each qubit set, and for both.
_DIAGONALS = {"rz": (-0.5, 1, 0), "rzz": (-0.5, 1, -2), "cz": (0, 0, 1)}


def fuse(gates: Sequence[Gate], num_qubits: int) -> tuple[Ints, list[list[Gate]], list[list[Gate]]]:
    """The operations, the blocks of gates on qubits 0 and 1 that make their matrices, and the diagonal runs."""
    groups: list[tuple[list[int], list[Gate]]] = []  # a block has its qubits, and a diagonal run none
    last = [-1] * num_qubits  # the latest group on each qubit
    open_run = lone_block = -1
    for gate in gates:
        if gate.name not in GENERATORS:
            raise InputError(f"the simulator has no gate {gate.name!r}; it has {', '.join(GENERATORS)}")
        after = max(last[qubit] for qubit in gate.qubits)
        on, block = groups[after] if after >= 0 else ([], [])
        if on and len({*on, *gate.qubits}) <= 2 and len(block) < _DEEPEST_BLOCK:
            chosen = after
        elif gate.name in _DIAGONALS:
            chosen = open_run = open_run if open_run >= max(after, 0) else len(groups)
        elif len(gate.qubits) == 1 and lone_block > after and len(groups[lone_block][0]) == 1:
            chosen = lone_block
        else:
            chosen = lone_block = len(groups)
        if chosen == len(groups):
            groups.append(([], []))
        on, block = groups[chosen]
        if chosen != open_run:
            on += [qubit for qubit in gate.qubits if qubit not in on]
        block.append(gate)
        for qubit in gate.qubits:
            last[qubit] = chosen
    operations: list[tuple[int, int, int]] = []
    blocks: list[list[Gate]] = []
    runs: list[list[Gate]] = []
    for on, group in groups:
        if not on:
            operations.append((len(runs), -1, -1))
            runs.append(group)
            continue
        pair = sorted(on if len(on) == 2 else [on[0], int(on[0] == 0)])  # a lone qubit takes an idle partner
        operations.append((len(blocks), pair[0], pair[1]))
        blocks.append([gate._replace(qubits=tuple(map(pair.index, gate.qubits))) for gate in group])
    return np.array(operations, np.int64).reshape(-1, 3), blocks, runs


@cache
def _spectrum(name: str, qubits: tuple[int, ...]) -> tuple[Floats, Complexes]:
    generator = GENERATORS[name].astype(complex)
    if len(qubits) == 1:
        generator = np.kron(np.eye(2), generator)
    order = [0, 2, 1, 3] if qubits[0] else [0, 1, 2, 3]
    return np.linalg.eigh(generator[order][:, order])


class _AngleMap:
    """The gates' own angles as a linear function of the circuit's."""

    def __init__(self, gates: Sequence[Gate], num_angles: int) -> None:
        from scipy.sparse import csr_array

        terms = np.array([(row, *term) for row, gate in enumerate(gates) for term in gate.terms]).reshape(
            -1, 3
        )
        places = terms[:, :2].T.astype(np.int64)
        self.weights = csr_array((terms[:, 2], tuple(places)), shape=(len(gates), num_angles))
        self._offsets = np.array([math.pi if gate.name in FIXED else gate.offset for gate in gates])

    def __call__(self, angles: Floats) -> Floats:
        return self.weights @ angles + self._offsets


class Blocks:
    """Blocks of gates on two qubits, each as one matrix."""

    def __init__(self, blocks: Sequence[Sequence[Gate]], num_angles: int) -> None:
        self._shape = len(blocks), max(map(len, blocks), default=1)
        idle = Gate("rz", (0,))
        gates = [gate for block in blocks for gate in [*block, *[idle] * (self._shape[1] - len(block))]]
        spectra = [_spectrum(gate.name, gate.qubits) for gate in gates]
        self._values = np.reshape([values for values, _ in spectra], (*self._shape, 1, 4))
        self._vectors = np.reshape([vectors for _, vectors in spectra], (*self._shape, 4, 4)).astype(complex)
        self._angles = _AngleMap(gates, num_angles)

    def _with_spectrum(self, values: Any) -> Complexes:
        return (self._vectors * values) @ self._vectors.conj().swapaxes(-1, -2)

    def products(self, angles: Floats) -> Complexes:
        """[block, gate]: the matrix of the block up to that gate."""
        turns = self._angles(angles).reshape(*self._shape, 1, 1)
        so_far = self._with_spectrum(np.exp(-0.5j * turns * self._values))
        for gate in range(1, self._shape[1]):
            so_far[:, gate] = so_far[:, gate] @ so_far[:, gate - 1]
        return so_far

    def slopes(self, so_far: Complexes) -> Complexes:
        """[block, entry, gate]: the derivative of each block's matrix in each gate's angle."""
        pulled_back = so_far.conj().swapaxes(-1, -2) @ self._with_spectrum(self._values) @ so_far
        return (-0.5j * so_far[:, -1:] @ pulled_back).reshape(*self._shape, 16).swapaxes(1, 2)

    def gradients(self, slopes: Complexes, products: Complexes) -> Floats:
        """[state, angle], from the adjoint sweep's products[state, block, entry]."""
        by_gate = 2 * (products.swapaxes(0, 1) @ slopes).real.swapaxes(0, 1)
        return by_gate.reshape(len(products), -1) @ self._angles.weights


class Runs:
    """Runs of diagonal gates, each as a table of angles[i, j] for the basis states that set both qubits."""

    def __init__(self, runs: Sequence[Sequence[Gate]], num_qubits: int, num_angles: int) -> None:
        self._shape = len(runs), num_qubits, num_qubits
        numbered = [(number, gate) for number, run in enumerate(runs) for gate in run]
        self._angles = _AngleMap([gate for _, gate in numbered], num_angles)
        self._constants = np.array([_DIAGONALS[gate.name][0] for _, gate in numbered])
        entries = []
        for row, (number, gate) in enumerate(numbered):
            _, each, both = _DIAGONALS[gate.name]
            entries += [(row, number, qubit, qubit, each) for qubit in gate.qubits]
            entries.append((row, number, max(gate.qubits), min(gate.qubits), both))
        self._rows, *places, self._factors = np.array(entries, np.int64).reshape(-1, 5).T
        self._places = np.ravel_multi_index(tuple(places), (len(runs) or 1, num_qubits, num_qubits))

    def tables(self, angles: Floats) -> tuple[Floats, float]:
        """The tables, and the global phase that they leave out."""
        turns = self._angles(angles)
        flat = np.bincount(self._places, turns[self._rows] * self._factors, math.prod(self._shape))
        return flat.reshape(self._shape).astype(float), float(self._constants @ turns)

    def gradient(self, moments: Floats) -> Floats:
        by_gate = np.bincount(
            self._rows, moments.reshape(-1)[self._places] * self._factors, len(self._constants)
        )
        return by_gate @ self._angles.weights
