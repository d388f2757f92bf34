"""The states of a batch of equal-sized graphs, and the memory that they live in."""

import math
import threading
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence, Sized
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from qiskit_qgnn.simulator import readout
from qiskit_qgnn.simulator.paulis import read_paulis
from qiskit_qgnn.simulator.simd import VECTOR_BYTES
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.errors import InputError, check_choice
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.threads import map_threads, thread_count

PRECISIONS: dict[str, np.dtype] = {"double": np.dtype(np.float64), "single": np.dtype(np.float32)}

_BATCH_AMPLITUDES = 2**16  # enough to hide Python's overhead, and few enough to stay in cache
WIDEST_SHARED = 22  # wider states run one at a time, so that threads never multiply their memory
_LEAST_SHARED_QUBITS = 19  # from here, threads share the reading of one state
_KEPT_BYTES = 2**25
_COPIED_BYTES = 2**19
_PAGE_BYTES = 4096
_scratch = threading.local()


def states_a_batch(num_qubits: int) -> int:
    return max(1, _BATCH_AMPLITUDES >> num_qubits)


def split_batches(graphs: Sequence[Sized]) -> list[list[int]]:
    """The graphs' positions, in groups of one size that each make a batch. The largest come first."""
    by_size = defaultdict(list)
    for position, graph in enumerate(graphs):
        by_size[len(graph)].append(position)
    batches = []
    for size, positions in sorted(by_size.items(), reverse=True):
        is_plenty = len(positions) >= 32 * thread_count() * states_a_batch(size)
        count = states_a_batch(
            max(size - 2, 0) if is_plenty else size
        )  # fewer calls, and enough for every thread
        batches += [positions[start : start + count] for start in range(0, len(positions), count)]
    return batches


def check_state_fits(num_qubits: int, states: float = 1, precision: str = "double") -> None:
    """Refuse to hold this many state vectors if they, and the tables beside them, would not fit."""
    # Whole numbers throughout, since 2**num_qubits may be too large for a float.
    needed = (round(17 * states) * 2 * PRECISIONS[precision].itemsize << num_qubits) // 16
    check_memory(needed, f"simulating {num_qubits:,} qubits", "use a smaller circuit, graph or width")


def allocate(shape: tuple[int, ...], dtype: np.dtype, slot: str | None, page_offset: int = 0) -> Floats:
    """An aligned array. A named slot is reused by this thread, as fresh pages cost as much as a sweep."""
    size = math.prod(shape) * dtype.itemsize
    raw = getattr(_scratch, slot, None) if slot else None
    if raw is None or len(raw) < size + _PAGE_BYTES:
        raw = np.empty(size + _PAGE_BYTES, np.uint8)
        if slot and size <= _KEPT_BYTES:
            setattr(_scratch, slot, raw)
    start = (page_offset - raw.ctypes.data) % _PAGE_BYTES
    return raw[start : start + size].view(dtype).reshape(shape)


def checked_angles(angles: ArrayLike, a_layer: int) -> tuple[float, ...]:
    values = np.asarray(angles, dtype=float)
    if values.ndim != 1 or len(values) % a_layer != 3:
        raise InputError(f"the angles have shape {values.shape}; L layers take 3 + {a_layer}L of them")
    if not np.isfinite(values).all():
        raise InputError("an angle is NaN or infinite; give finite angles")
    return tuple(values.tolist())


def _marginals_in_parts(state: Floats, num_qubits: int) -> Floats:
    top_qubits = 3
    parts = state.reshape(2**top_qubits, 1, -1, *state.shape[1:])
    sums = np.concatenate(
        map_threads(lambda part: readout.read_marginals(part, num_qubits - top_qubits), list(parts))
    )
    top_bits = np.arange(len(parts))[:, None] >> np.arange(top_qubits) & 1
    return np.append(sums[:, :-1].sum(axis=0), sums[:, -1] @ top_bits)


class HasMarginals(Protocol):
    def marginals(self) -> Floats: ...

    def marginal_gradients(self, weights: Floats) -> Floats: ...


class Batch(ABC):
    """The states of graphs of one size.

    They live in the thread's scratch memory, so finish with one batch before making the next.
    A gradient consumes them.
    """

    def __init__(self, count: int, num_qubits: int, precision: str) -> None:
        check_choice("precision", precision, PRECISIONS)
        self.count = count
        self.num_qubits = num_qubits
        check_state_fits(self.num_qubits, count, precision)
        self._precision = precision
        self._dtype = PRECISIONS[precision]
        lanes = VECTOR_BYTES // self._dtype.itemsize
        self._padded_size = max(2**self.num_qubits, lanes)
        self._states = allocate((count, self._padded_size // lanes, 2, lanes), self._dtype, "states")

    @abstractmethod
    def _gradients(self, costates: Floats) -> Floats:
        """[graph, angle], by the adjoint sweep."""

    def _finish(self) -> None:
        """Apply any last phases, which change no probability and so may have waited. No gradient can follow."""
        return None

    def _phases(self) -> Floats:
        """[graph, k, lane]: what else the amplitudes lack, in a vector with k set bits."""
        return np.zeros((self.count, 1, 1))

    def amplitudes(self, phase: float = 0.0) -> Complexes:
        """[graph, basis state], times exp(i `phase`). Large states are converted in place, and so consumed."""
        self._finish()
        lanes = self._states.shape[-1]
        turns = np.broadcast_to(phase + self._phases(), (self.count, self.num_qubits + 1, lanes))
        phases = np.stack([np.cos(turns), np.sin(turns)], axis=2).astype(self._dtype)
        is_small = self._states.nbytes <= _COPIED_BYTES
        out = allocate(self._states.shape, self._dtype, None) if is_small else self._states
        for state, own, written in zip(self._states, phases, out, strict=True):
            readout.read_amplitudes(state, own, written)
        if not is_small:
            del self._states
            _scratch.states = None  # that memory is now the caller's
        return out.reshape(self.count, -1).view(np.result_type(self._dtype, np.complex64))[
            :, : 2**self.num_qubits
        ]

    def pauli_expectations(self, flips: Ints, signs: Ints) -> Floats:
        """[graph, k]: that of the Pauli string with X on the bits of flips[k], Z on those of signs[k], and Y on both.

        Strings with the same flips should be neighbours.
        """
        if flips.any():
            self._finish()
        return read_paulis(self._states, self.num_qubits, flips, signs)

    def marginals(self) -> Floats:
        """[graph, vertex]: the probability of reading 1."""
        if self.num_qubits >= _LEAST_SHARED_QUBITS:
            return np.array([_marginals_in_parts(state, self.num_qubits) for state in self._states])
        return readout.read_marginals(self._states, self.num_qubits)[:, :-1]

    def probabilities(self) -> Floats:
        """[graph, basis state], in Qiskit's order."""
        check_state_fits(self.num_qubits, self.count / 2, self._precision)
        out = np.empty((self.count, self._padded_size), self._dtype)
        readout.read_probabilities(self._states, out)
        return out[:, : 2**self.num_qubits]

    def samples(self, index: int, shots: int, rng: np.random.Generator) -> Ints:
        """Basis states drawn from one graph's distribution, in increasing order."""
        return readout.read_samples(self._states[index], np.sort(rng.random(shots)))

    def expectations_and_gradients(self, diagonals: Floats) -> tuple[Floats, Floats]:
        """Each graph's expectation of diagonals[graph, basis state], and [graph, angle], its gradient."""
        check_state_fits(self.num_qubits, self.count, self._precision)
        if padding := self._padded_size - diagonals.shape[1]:
            diagonals = np.pad(diagonals, [(0, 0), (0, padding)])
        # Half a page from the states, so that the two do not compete for the same cache sets.
        costates = allocate(self._states.shape, self._dtype, "costates", _PAGE_BYTES // 2)
        diagonals = np.require(diagonals, self._dtype, ["C", "W"])
        expectations = readout.weigh_by_diagonal(self._states, diagonals, costates)
        gradients = self._gradients(costates)
        del self._states
        return expectations, gradients

    def marginal_gradients(self, weights: Floats) -> Floats:
        """[graph, angle]: the gradient of the sum of weights[graph, vertex] times the marginals."""
        diagonals = allocate((len(weights), 2**self.num_qubits), self._dtype, "diagonals")
        readout.linear_diagonals(weights.astype(self._dtype), diagonals)
        return self.expectations_and_gradients(diagonals)[1]
