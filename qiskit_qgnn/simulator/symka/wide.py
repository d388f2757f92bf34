"""The sweeps for one large state, shared among threads.

The top qubits cut the state into 8 parts. Each part takes a step on its own, and then the top qubits are
rotated, in 8 shares too. Sums are added in the parts' order, so the thread count changes no digit.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from qiskit_qgnn.simulator import readout
from qiskit_qgnn.simulator.layout import ROW_QUBITS
from qiskit_qgnn.simulator.rotations import (
    ADJOINT_QUBITS,
    alike,
    lane_signs,
    rotate,
    summed,
    unrotate,
)
from qiskit_qgnn.simulator.simd import lane_qubits, total
from qiskit_qgnn.simulator.symka import sweeps
from qiskit_qgnn.simulator.symka.diagonal import Tables, allocate_tables, set_codes, set_phases
from qiskit_qgnn.simulator.symka.steps import FIRST_VERTEX, RY
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.arrays import empty
from qiskit_qgnn.support.threads import map_threads

MIN_QUBITS = 19

_TOP_QUBITS = 3
_PARTS = 1 << _TOP_QUBITS


@kernel
def _prepare(
    state: Floats, graph: Ints, first_angle: float, derivative: bool
) -> tuple[Tables, Floats, Floats]:
    tables, signs = allocate_tables(state, len(graph)), lane_signs(state, len(graph))
    set_codes(tables.codes, graph, lane_qubits(state))
    return tables, signs, sweeps.product_state(state, len(graph), first_angle, derivative)


@kernel
def _set_step(tables: Tables, graph: Ints, step: Floats, fields: Floats, sign: float) -> None:
    set_phases(tables, graph, step, fields, sign, math.cos(step[RY] / 2) ** len(graph))


@kernel
def _forward_rows(
    state: Floats, tables: Tables, signs: Floats, start: Floats, owed: float, tangent: float, share: int
) -> None:
    """Finish the last step on one row of every part, and begin this step there while those rows are in cache.

    The top qubits alone would be a pass with too little arithmetic to hide its memory traffic. `owed` is
    their tangent from the last step, or NaN if the state is still to be filled from `start`.
    """
    rows = len(tables.by_row) // _PARTS
    for offset in range(share * rows // _PARTS, (share + 1) * rows // _PARTS):
        if not math.isnan(owed):
            size = 2 * _PARTS << ROW_QUBITS
            rotate(
                state, offset * size, (offset + 1) * size, 2 * rows << ROW_QUBITS, _TOP_QUBITS, alike(owed)
            )
        for row in range(offset, len(tables.by_row), rows):
            if math.isnan(owed):
                sweeps.fill(state, start, row << ROW_QUBITS, (row + 1) << ROW_QUBITS)
            sweeps.forward_row(state, tables, signs, tangent, row, ROW_QUBITS)
            sweeps.rotate_blocks(state, (row + 1) << ROW_QUBITS, ROW_QUBITS, 1, ROW_QUBITS, tangent)


@kernel
def _forward_part(state: Floats, n: int, tangent: float, part: int) -> None:
    size, own_qubits = len(state) // _PARTS, n - lane_qubits(state) - _TOP_QUBITS
    for start in range(part * size, (part + 1) * size, 1 << ROW_QUBITS):
        sweeps.rotate_blocks(state, start + (1 << ROW_QUBITS), ROW_QUBITS, ROW_QUBITS, own_qubits, tangent)


@kernel
def _forward_top(state: Floats, tangent: float, share: int) -> None:
    size = 2 * len(state) // _PARTS
    rotate(state, share * size, (share + 1) * size, size, _TOP_QUBITS, alike(tangent))


@kernel
def _adjoint_top(state: Floats, costate: Floats, tangent: float, low: int, qubits: int, share: int) -> float:
    size = 2 * len(state) // _PARTS
    start = share * size
    return total(summed(unrotate(state, costate, start, start + size, size << low, qubits, alike(tangent))))


@kernel
def _adjoint_part(
    state: Floats,
    costate: Floats,
    n: int,
    tables: Tables,
    signs: Floats,
    in_row_sums: Floats,
    row_sums: Floats,
    angle: float,
    part: int,
) -> tuple[float, float, float]:
    return sweeps.adjoint_step(
        state, costate, n, tables, signs, (in_row_sums[part], row_sums), angle, part, _TOP_QUBITS
    )


@kernel
def _finish_step(
    out: Floats, graph: Ints, in_row_sums: Floats, row_sums: Floats, edges: float, squares: float
) -> None:
    by_qubit = empty((len(graph) - lane_qubits(row_sums) + 1, row_sums.shape[1]), row_sums.dtype)
    readout.sum_by_qubit(in_row_sums, row_sums, by_qubit)
    sweeps.write_overlaps(out, graph, by_qubit, edges, squares)


@kernel
def _start_overlap(costate: Floats, table: Floats, part: int) -> float:
    return sweeps.start_overlap(
        costate, table, part * len(costate) // _PARTS, (part + 1) * len(costate) // _PARTS
    )


def _on_parts(work: Callable[..., Any], *arguments: Any) -> list[Any]:
    return map_threads(lambda part: work(*arguments, part), range(_PARTS))


def evolve(states: Floats, graphs: Ints, steps: Floats, fields: Floats) -> None:
    """As `sweeps.evolve`."""
    if len(steps) == 1:  # with no layer, an empty step fills the state
        steps, fields = np.vstack([steps, np.zeros_like(steps)]), np.hstack([fields, fields])
    for state, graph, own_fields in zip(states, graphs, fields, strict=True):
        tables, signs, start = _prepare(state, graph, steps[0, RY], False)
        owed = math.nan
        for step, of_step in zip(steps[1:], own_fields[1:], strict=True):
            _set_step(tables, graph, step, of_step, 1.0)
            tangent = math.tan(step[RY] / 2)
            _on_parts(_forward_rows, state, tables, signs, start, owed, tangent)
            _on_parts(_forward_part, state, len(graph), tangent)
            owed = tangent
        if owed:
            _on_parts(_forward_top, state, owed)


def adjoint(states: Floats, costates: Floats, graphs: Ints, steps: Floats, fields: Floats) -> Floats:
    """As `sweeps.adjoint`."""
    overlaps = np.zeros((len(graphs), len(steps), FIRST_VERTEX + graphs.shape[1]))
    for state, costate, graph, own_fields, out in zip(
        states, costates, graphs, fields, overlaps, strict=True
    ):
        tables, signs, derivative = _prepare(state, graph, steps[0, RY], True)
        in_row_sums = np.empty((_PARTS, *tables.in_row[:, 0].shape), state.dtype)
        row_sums = np.empty(tables.by_row[:, 0].shape, state.dtype)
        for at in range(len(steps) - 1, 0, -1):
            _set_step(tables, graph, steps[at], own_fields[at], -1.0)
            tangent = math.tan(steps[at, RY] / 2)
            top = 0.0
            for done in range(0, _TOP_QUBITS, ADJOINT_QUBITS):
                qubits = min(ADJOINT_QUBITS, _TOP_QUBITS - done)
                shares = _on_parts(_adjoint_top, state, costate, tangent, _TOP_QUBITS - done - qubits, qubits)
                top += sum(shares) / (1 + tangent**2) ** done
            parts = _on_parts(
                _adjoint_part, state, costate, len(graph), tables, signs, in_row_sums, row_sums, steps[at, RY]
            )
            rest, edges, squares = np.sum(parts, axis=0)
            _finish_step(out[at], graph, in_row_sums.sum(axis=0), row_sums, edges, squares)
            out[at, RY] = top + rest
        out[0, RY] = sum(_on_parts(_start_overlap, costate, derivative))
    return overlaps
