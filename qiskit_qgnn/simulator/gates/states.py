"""The general simulator's batch of states."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.simulator.batch import Batch, allocate, check_state_fits
from qiskit_qgnn.simulator.gates import sweeps
from qiskit_qgnn.simulator.gates.fusion import Blocks, Runs, fuse
from qiskit_qgnn.simulator.gates.gate import Gate
from qiskit_qgnn.simulator.gates.pairs import entry_table
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints

_entries = cache(entry_table)


def _as_parts(matrices: Complexes) -> Floats:
    return np.ascontiguousarray(matrices).view(float).reshape(-1, 16, 2)


class Operators:
    """The matrices and the diagonal tables that operations refer to, at given angles."""

    def __init__(self, blocks: Blocks, runs: Runs, angles: Floats) -> None:
        self.blocks, self.runs = blocks, runs
        self._so_far = blocks.products(angles)
        self.matrices = _as_parts(self._so_far[:, -1])
        self.tables, self.global_phase = runs.tables(angles)

    @cached_property
    def backwards(self) -> tuple[Floats, Complexes]:
        """The matrices' inverses, and their derivatives."""
        return _as_parts(self._so_far[:, -1].conj().swapaxes(1, 2)), self.blocks.slopes(self._so_far)


class Program(NamedTuple):
    """Circuits that share their operators. Circuit k is operations[bounds[k] : bounds[k + 1]]."""

    operators: Operators
    operations: Ints
    bounds: Ints

    @classmethod
    def of(cls, gates: Sequence[Gate], num_qubits: int, angles: Floats) -> "Program":
        operations, blocks, runs = fuse(gates, num_qubits)
        operators = Operators(Blocks(blocks, len(angles)), Runs(runs, num_qubits, len(angles)), angles)
        return cls(operators, operations, np.array([0, len(operations)]))


class GateBatch(Batch):
    """The states of any circuits on the same number of qubits."""

    def __init__(self, programs: Sequence[Program], num_qubits: int, precision: str = "double") -> None:
        starts = np.cumsum([0, *(len(program.bounds) - 1 for program in programs)]).tolist()
        has_tables = any(len(program.operators.tables) for program in programs)
        check_state_fits(num_qubits, starts[-1] + has_tables, precision)
        super().__init__(starts[-1], num_qubits, precision)
        self._parts = [(program, slice(*starts[at : at + 2])) for at, program in enumerate(programs)]
        self._entries = _entries(self._states.shape[3].bit_length() - 1)
        self._table = allocate(
            self._states.shape[1:] if has_tables else (0, 2, 0), self._dtype, "phases", 1024
        )
        for (operators, operations, bounds), part in self._parts:
            arrays = operators.matrices, operators.tables, self._entries, self._table
            sweeps.evolve(self._states[part], operations, bounds, *arrays)

    def _phases(self) -> Floats:
        """The gates' own global phase."""
        phases = np.empty((self.count, 1, 1))
        for program, part in self._parts:
            phases[part] = program.operators.global_phase
        return phases

    def _gradients(self, costates: Floats) -> Floats:
        gradients = []
        for (operators, operations, bounds), part in self._parts:
            inverses, slopes = operators.backwards
            arrays = inverses, operators.tables, self._entries, self._table
            products, moments = sweeps.adjoint(
                self._states[part], costates[part], operations, bounds, *arrays
            )
            found = operators.blocks.gradients(slopes, products.view(complex)[..., 0])
            if moments.size:
                found += [operators.runs.gradient(each) for each in moments]
            gradients.append(found)
        return np.concatenate(gradients)
