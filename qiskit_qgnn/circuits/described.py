"""The circuits that a description of layers gives some windows, as one `Layered`, and the way back for gradients.

Every angle is linear in a table of numbers, which has a row for each vertex or for each coupled pair.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.circuits.layers import FIELD_ROWS, Layers, Term, coupled_pairs, field_row, field_table
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.simulator.layered.circuit import AXES, Layered, Slopes, gate_slopes, turns_of
from qiskit_qgnn.support.arrays import Floats, Ints


class Gradient(NamedTuple):
    """In the `angles` [window, angle] and, if asked for, the features of all vertices and of all listed pairs."""

    angles: Floats
    features: Floats = np.zeros((0, 0))
    pair_features: Floats = np.zeros((0, 0))


class _Linear:
    """Gate g's angle is the sum over columns c of table[c] * coefficients[c, g]. Those are linear in the angles."""

    def __init__(self, gates: list[list[tuple[int, Term]]], columns: int) -> None:
        entries = [(column, gate, term) for gate, terms in enumerate(gates) for column, term in terms]
        self._shape = columns, len(gates)
        self._places = np.array([column * len(gates) + gate for column, gate, _ in entries], int)
        self._angles = np.array([term.angle for *_, term in entries], int)
        self._factors = np.array([term.factor for *_, term in entries], float)

    def coefficients(self, angles: Floats) -> Floats:
        sums = np.bincount(
            self._places, angles[self._angles] * self._factors, self._shape[0] * self._shape[1]
        )
        return sums.astype(float).reshape(self._shape)

    def in_angles(self, table: Floats, slopes: Floats, ends: Sequence[int], num_angles: int) -> Floats:
        """[window, angle], where each window has the rows between two of the `ends`."""
        sums = np.array([(table[start:end].T @ slopes[start:end]).ravel() for start, end in pairwise(ends)])
        places = self._angles + num_angles * np.arange(len(sums))[:, None]
        by_term = sums[:, self._places] * self._factors
        return (
            np.bincount(places.ravel(), by_term.ravel(), len(sums) * num_angles)
            .astype(float)
            .reshape(len(sums), -1)
        )


class _Plan:
    """What does not depend on the windows. A layer without couplings joins the turn before it."""

    def __init__(self, description: Layers) -> None:
        self.kinds = sorted(description.coupled_kinds, key=str)
        self.columns = 1 + max(map(field_row, {"one", *description.field_kinds}))
        self.has_counts = not description.field_kinds.isdisjoint(("edges", "conflicts"))
        self.starts_plus = description.start == "plus"
        self.layer_kinds: list[list[int]] = []
        of_pairs: list[list[tuple[int, Term]]] = []
        gates: list[tuple[str | int, int, list[tuple[int, Term]]]] = (
            [("ry", 0, [])] if self.starts_plus else []
        )

        def add_rotations(rotations: Sequence[Term]) -> None:
            gates.extend((term.of, len(of_pairs), [(FIELD_ROWS["one"], term)]) for term in rotations)

        add_rotations(() if description.start == "plus" else description.start)
        for couplings, fields, rotations in description.layers:
            if couplings:
                of_pairs.append([(self.kinds.index(term.of), term) for term in couplings])
                self.layer_kinds.append([column for column, _ in of_pairs[-1]])
            if fields:
                gates.append(("rz", len(of_pairs), [(field_row(term.of), term) for term in fields]))
            add_rotations(rotations)
        self.axes = np.array([AXES[str(name)] for name, _, _ in gates], int)
        self.places = np.array([place for _, place, _ in gates], int)
        self.first_columns = np.array(
            [min((column for column, _ in terms), default=math.inf) for *_, terms in gates]
        )
        self.of_vertices = _Linear([terms for *_, terms in gates], self.columns)
        self.of_pairs = _Linear(of_pairs, len(self.kinds))


class _Same(NamedTuple):
    """A description as a cache's key, without the cost of hashing all its terms."""

    description: Layers

    def __hash__(self) -> int:
        return id(self.description)


@lru_cache(maxsize=32)
def _plan(key: _Same) -> _Plan:
    return _Plan(key.description)


def _pair_table(window: Window, kinds: list[str | int]) -> tuple[Ints, Floats, list[Ints | slice]]:
    """The pairs that any kind names, their numbers [pair, kind], and the rows that each kind names."""
    named = [coupled_pairs(window, kind) for kind in kinds]
    pairs = named[0][0] if named else np.zeros((0, 2), np.int64)
    rows: list[Ints | slice] = [slice(None)] * len(kinds)
    if any(own is not pairs for own, _ in named):
        pairs, places = np.unique(np.vstack([own for own, _ in named]), axis=0, return_inverse=True)
        rows = list(np.split(places, np.cumsum([len(own) for own, _ in named])[:-1]))
    table = np.zeros((len(pairs), len(kinds)))
    for column, (_, numbers) in enumerate(named):
        table[rows[column], column] = numbers
    return pairs, table, rows


class Described:
    """The `circuit` has the windows' vertices one after another, each window's between two of the `ends`."""

    def __init__(self, description: Layers, windows: Sequence[Window], angles: Floats) -> None:
        self._plan = plan = _plan(_Same(description))
        self._windows = windows
        self._num_angles = len(angles)
        self.ends = np.cumsum([0, *map(len, windows)]).tolist()
        groups = [windows] if len(set(map(len, windows))) == 1 else [[window] for window in windows]
        tables = [field_table(group, plan.columns, has_counts=plan.has_counts) for group in groups]
        self._vertex_table = np.vstack([table.swapaxes(1, 2).reshape(-1, plan.columns) for table in tables])
        pairs, pair_tables, self._named_rows = zip(
            *(_pair_table(each, plan.kinds) for each in windows), strict=True
        )
        self._pair_ends = np.cumsum([0, *map(len, pairs)]).tolist()
        self._pair_table = np.vstack(pair_tables)
        self._of_vertices = plan.of_vertices.coefficients(angles)
        self._of_pairs = plan.of_pairs.coefficients(angles)
        if plan.starts_plus:
            self._of_vertices[FIELD_ROWS["one"], 0] = np.pi / 2
        self._gate_angles = self._vertex_table @ self._of_vertices
        self.circuit = Layered(
            np.vstack([own + first for own, first in zip(pairs, self.ends, strict=False)]),
            self._pair_table @ self._of_pairs,
            turns_of(plan.axes, plan.places, self._gate_angles, 1 + len(plan.layer_kinds)),
        )

    @property
    def trains_start(self) -> bool:
        return bool(np.isfinite(self._plan.first_columns[self._plan.places == 0]).any())

    def gradient(self, slopes: Slopes, *, with_inputs: bool = False) -> Gradient:
        """It uses up the `slopes`."""
        of_vertices = gate_slopes(slopes.torques, self._plan.axes, self._plan.places, self._gate_angles)
        return self._gradient(of_vertices, slopes.couplings, with_inputs)

    def gradient_of_gates(self, slopes: Floats, *, with_inputs: bool = False) -> Gradient:
        """From the slope of each rotation of its one window, in the order of `Layers.gates`."""
        plan = self._plan
        of_vertices = np.zeros(self._gate_angles.shape)
        of_pairs = np.zeros(self.circuit.couplings.shape)
        # The plus state takes no rotation, and nor does a field of features that the window lacks.
        is_rotation = plan.first_columns < field_row(self._windows[0].features.shape[1])
        for place in range(1 + len(plan.layer_kinds)):
            is_named = np.zeros(len(of_pairs), bool)
            for column in plan.layer_kinds[place - 1] if place else ():
                is_named[self._named_rows[0][column]] = True
            if is_named.any():
                of_pairs[is_named, place - 1], slopes = np.split(slopes, [is_named.sum()])
            for gate in np.flatnonzero(is_rotation & (plan.places == place)):
                of_vertices[:, gate], slopes = np.split(slopes, [len(of_vertices)])
        assert not len(slopes)
        return self._gradient(of_vertices, of_pairs, with_inputs)

    def _gradient(self, of_vertices: Floats, of_pairs: Floats, with_inputs: bool) -> Gradient:
        plan = self._plan
        in_angles = plan.of_vertices.in_angles(self._vertex_table, of_vertices, self.ends, self._num_angles)
        in_angles += plan.of_pairs.in_angles(self._pair_table, of_pairs, self._pair_ends, self._num_angles)
        if not with_inputs:
            return Gradient(in_angles)
        in_features = np.zeros((len(of_vertices), self._windows[0].features.shape[1]))
        found = of_vertices @ self._of_vertices[len(FIELD_ROWS) :][: in_features.shape[1]].T
        in_features[:, : found.shape[1]] = found
        in_pair_table = np.split(of_pairs @ self._of_pairs.T, self._pair_ends[1:-1])
        in_pair_features: list[Floats] = [np.zeros(window.pair_features.shape) for window in self._windows]
        for out, own, rows in zip(in_pair_features, in_pair_table, self._named_rows, strict=True):
            for column, kind in enumerate(plan.kinds):
                if isinstance(kind, int) and kind < out.shape[1]:
                    out[:, kind] = own[rows[column], column]
        return Gradient(in_angles, in_features, np.vstack(in_pair_features))
