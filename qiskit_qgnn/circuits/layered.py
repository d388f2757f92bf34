"""An ansatz that describes its layers once, and the fast kernel's reading of that description."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.circuits.ansatz import Ansatz
from qiskit_qgnn.circuits.described import Described
from qiskit_qgnn.circuits.layers import FIELD_ROWS, Layers, Term, field_row, field_table
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.graphs.window import WORD_VERTICES
from qiskit_qgnn.simulator.batch import Batch, HasMarginals, check_state_fits
from qiskit_qgnn.simulator.gates.gate import Gate
from qiskit_qgnn.simulator.layered.states import SideBySide
from qiskit_qgnn.simulator.symka.states import SymkaBatch
from qiskit_qgnn.simulator.symka.steps import LAYER_ANGLES
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import check_choice

# Where the kernel's vector has each kind of term, from the start of a layer.
_COUPLING_PLACES: dict[str | int, int] = {"edge": 0, "conflict": 2}
_COUNT_PLACES: dict[str | int, int] = {"edges": 1, "conflicts": 3}
_FIRST_ROTATION = 4
_ROTATIONS = ("rx", "rz", "rx")


class LayeredAnsatz(Ansatz):
    """An ansatz of layers. A subclass gives `num_angles` and `description`, and gets its gates from that.

    It runs on a fast kernel, and on the fastest with couplings of "edge" and "conflict", and rotations RX RZ RX.
    """

    @abstractmethod
    def description(self) -> Layers:
        """The same in every call."""

    def gates(self, window: Window) -> list[Gate]:
        return _description(_ByIdentity(self)).gates(window)

    def layered(self) -> Layers | None:
        has_own_gates = type(self).gates is not LayeredAnsatz.gates
        return None if has_own_gates else _description(_ByIdentity(self))

    def count_gates(self, num_vertices: int, num_edges: int) -> int:
        all_pairs = num_vertices * (num_vertices - 1) // 2
        counts: dict[str | int, int] = {"edge": num_edges, "conflict": all_pairs - num_edges}
        terms = [term for layer in _description(_ByIdentity(self)).layers for term in layer.couplings]
        return sum(counts.get(term.of, min(counts.values())) for term in terms)

    def states(self, windows: Sequence[Window], angles: Floats, precision: str = "double") -> Batch:
        kernel_map = _kernel_map(_ByIdentity(self), are_lone=False)
        if kernel_map is None:
            if not (description := self.layered()):
                return super().states(windows, angles, precision)
            check_state_fits(len(windows[0]), 1, precision)
            form = Described(description, windows, angles)
            return SideBySide(
                form.circuit,
                len(windows),
                lambda slopes: form.gradient(slopes).angles,
                precision,
                trains_start=form.trains_start,
            )
        if len(windows[0]) > WORD_VERTICES:  # refused here, since its rows would not fit their words
            check_state_fits(len(windows[0]))
        rows = np.array([window.rows for window in windows], np.int64)
        return _KernelBatch(kernel_map, rows, kernel_map.table(windows), angles, precision)

    def marginal_states(
        self, windows: Sequence[Window], angles: Floats, precision: str = "double"
    ) -> HasMarginals:
        if kernel_map := _kernel_map(_ByIdentity(self), are_lone=True):
            return _LoneQubits(kernel_map, windows, angles, precision)
        return self.states(windows, angles, precision)


class _ByIdentity(NamedTuple):
    """An ansatz as a cache's key, though a user's own need not be hashable."""

    ansatz: LayeredAnsatz

    def __hash__(self) -> int:
        return id(self.ansatz)


@lru_cache(maxsize=32)
def _description(key: _ByIdentity) -> Layers:
    description = key.ansatz.description()
    for layer in description.layers:
        for term in layer.couplings:
            if isinstance(term.of, str):
                check_choice("what a coupling reads", term.of, [*map(str, _COUPLING_PLACES), "value"])
        for term in layer.fields:
            if isinstance(term.of, str):
                check_choice(
                    "what a field reads, unless it is a feature's column,",
                    term.of,
                    list(map(str, FIELD_ROWS)),
                )
    return description


class _KernelMap:
    """The linear map from an ansatz's angles to the kernel's 3 + 7L, and to factors[layer, row] for its fields.

    Lone qubits have no neighbours, so there the counts of edges and conflicts are fields too.
    """

    def __init__(self, description: Layers, *, are_lone: bool) -> None:
        start, layers = description
        self._num_layers = len(layers)
        self._num_full = 3 + LAYER_ANGLES * len(layers)
        self._start_offset = np.pi / 2 if start == "plus" else 0.0
        by_count = {} if are_lone else _COUNT_PLACES
        fields = description.field_kinds - by_count.keys()
        self._num_rows = 1 + max(map(field_row, {"one", *fields})) if fields else 0
        self._reads_counts = not fields.isdisjoint(_COUNT_PLACES)
        placed: list[tuple[int, Term]] = [] if start == "plus" else list(enumerate(start))
        for number, layer in enumerate(layers):
            first = 3 + LAYER_ANGLES * number
            first_factor = self._num_full + self._num_rows * number
            placed += [(first + _COUPLING_PLACES[term.of], term) for term in layer.couplings]
            placed += enumerate(layer.rotations, first + _FIRST_ROTATION)
            for term in layer.fields:
                place = (
                    first + by_count[term.of] if term.of in by_count else first_factor + field_row(term.of)
                )
                placed.append((place, term))
        placed.sort(key=lambda each: each[1].angle)
        self._places = np.array([place for place, _ in placed], int)
        self._angles = np.array([term.angle for _, term in placed], int)
        self._factors = np.array([term.factor for _, term in placed], float)
        self._used_angles, self._first_terms = np.unique(self._angles, return_index=True)

    def table(self, windows: Sequence[Window]) -> Floats:
        """[window, row, vertex]: the numbers that the fields read."""
        return field_table(windows, self._num_rows, has_counts=self._reads_counts)

    def numbers(self, angles: Floats, table: Floats) -> tuple[Floats, Floats | None]:
        """The kernel's angles, and its fields[window, layer, vertex] if there are any."""
        size = self._num_full + self._num_layers * self._num_rows
        numbers = np.bincount(self._places, angles[self._angles] * self._factors, size).astype(float)
        numbers[:3] += self._start_offset
        factors = numbers[self._num_full :].reshape(self._num_layers, self._num_rows)
        return numbers[: self._num_full], factors @ table if self._num_rows else None

    def carried_back(self, gradients: Floats, table: Floats, num_angles: int) -> Floats:
        """[window, angle], from the gradients in what `numbers` returned."""
        count = len(gradients)
        if self._num_rows:
            in_fields = gradients[:, self._num_full :].reshape(count, self._num_layers, -1)
            in_factors = in_fields @ table.swapaxes(1, 2)
            gradients = np.hstack([gradients[:, : self._num_full], in_factors.reshape(count, -1)])
        in_angles = np.zeros((count, num_angles))
        by_term = gradients[:, self._places] * self._factors
        in_angles[:, self._used_angles] = np.add.reduceat(by_term, self._first_terms, axis=1)
        return in_angles


@lru_cache(maxsize=32)
def _kernel_map(key: _ByIdentity, *, are_lone: bool) -> _KernelMap | None:
    """None if the kernel cannot run this ansatz, or its qubits are not lone."""
    start, layers = description = _description(key)
    couplings = description.coupled_kinds
    rotations = [layer.rotations for layer in layers] + ([] if start == "plus" else [start])
    are_usual = all(tuple(term.of for term in each) == _ROTATIONS[: len(each)] for each in rotations)
    if (
        key.ansatz.layered() is None
        or not are_usual
        or couplings - _COUPLING_PLACES.keys()
        or (are_lone and couplings)
    ):
        return None
    return _KernelMap(description, are_lone=are_lone)


class _KernelBatch(SymkaBatch):
    """The kernel's states, with their gradients carried back to the ansatz's own angles."""

    def __init__(
        self, kernel_map: _KernelMap, rows: Ints, table: Floats, angles: Floats, precision: str
    ) -> None:
        self._carried_back = partial(kernel_map.carried_back, table=table, num_angles=len(angles))
        full_angles, fields = kernel_map.numbers(angles, table)
        super().__init__(rows, full_angles, precision, fields)

    def _gradients(self, costates: Floats) -> Floats:
        return self._carried_back(super()._gradients(costates))


class _LoneQubits:
    """Where no gate couples two qubits, each vertex is a graph of its own, and costs one qubit."""

    def __init__(
        self, kernel_map: _KernelMap, windows: Sequence[Window], angles: Floats, precision: str
    ) -> None:
        self._shape = len(windows), len(windows[0])
        by_vertex = kernel_map.table(windows).swapaxes(1, 2).reshape(math.prod(self._shape), -1, 1)
        no_edges = np.zeros((len(by_vertex), 1), np.int64)
        self._batch = _KernelBatch(kernel_map, no_edges, by_vertex, angles, precision)

    def marginals(self) -> Floats:
        return self._batch.marginals().reshape(self._shape)

    def marginal_gradients(self, weights: Floats) -> Floats:
        by_vertex = self._batch.marginal_gradients(weights.reshape(-1, 1))
        return by_vertex.reshape(*self._shape, -1).sum(axis=1)
