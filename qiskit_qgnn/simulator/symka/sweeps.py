"""The forward and the adjoint sweep through SymKA's layers.

A state is an array [vector, real or imaginary, lane] of two vectors or more. It is visited row by row, and a block is
rotated as soon as its rows are done, so that most passes find their data in the nearest cache.
A graph is one integer for each vertex, whose bits are that vertex's neighbours.
"""

import math

import numpy as np

from qiskit_qgnn.simulator.layout import load_complex, split_qubits, store_complex, times
from qiskit_qgnn.simulator.readout import sum_by_qubit
from qiskit_qgnn.simulator.rotations import (
    ADJOINT_QUBITS,
    FORWARD_QUBITS,
    alike,
    lane_signs,
    lane_tangents,
    rotate,
    rotate_lanes,
    start_amplitude,
    start_slope,
    summed,
    turn,
    unrotate,
    unrotate_lanes,
)
from qiskit_qgnn.simulator.simd import (
    Vector,
    lane_qubits,
    load,
    popcount,
    splat,
    store,
    total,
)
from qiskit_qgnn.simulator.symka.diagonal import (
    Tables,
    allocate_tables,
    count_lane,
    phase_of,
    set_codes,
    set_phases,
)
from qiskit_qgnn.simulator.symka.steps import FIRST_VERTEX, RY
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros


@kernel
def product_state(like: Floats, n: int, angle: float, derivative: bool) -> Floats:
    """[k, lane]: the amplitudes of RY(angle)|0> on n qubits, or their derivative, for k set vector bits."""
    cos, sin = math.cos(angle / 2), math.sin(angle / 2)
    table = empty((split_qubits(like, n)[0] + 1, 1 << lane_qubits(like)), like.dtype)
    for outside in range(table.shape[0]):
        for lane in range(table.shape[1]):
            k = outside + popcount(lane)
            if lane >= 1 << n:
                table[outside, lane] = 0.0
            elif derivative:
                table[outside, lane] = start_slope(cos, sin, n, k) / 2
            else:
                table[outside, lane] = start_amplitude(cos, sin, n, k)
    return table


@inlined
def fill(state: Floats, table: Floats, start: int, stop: int) -> None:
    for at in range(start, stop):
        store_complex(state, at, (load(table, popcount(at)), splat(state, 0.0)))


@inlined
def start_overlap(costate: Floats, derivative: Floats, start: int, stop: int) -> float:
    overlap = splat(costate, 0.0)
    for at in range(start, stop):
        overlap = overlap + load(costate, 2 * at) * load(derivative, popcount(at))
    return 2 * total(overlap)


@inlined
def _turned_in_lanes(
    state: Floats,
    tables: Tables,
    tangents: tuple[Vector, ...],
    at: int,
    offset: int,
    of_row: tuple[Vector, Vector],
) -> tuple[Vector, Vector]:
    codes, by_code, in_row, _, _, _ = tables
    real, imag = times(load_complex(state, at), phase_of(by_code, codes[at], in_row, offset, of_row))
    return rotate_lanes(real, tangents, lane_qubits(state)), rotate_lanes(imag, tangents, lane_qubits(state))


@inlined
def forward_row(
    state: Floats, tables: Tables, signs: Floats, tangent: float, row: int, row_qubits: int
) -> None:
    """A step's diagonal on one row, fused with the rotation of the lanes' qubits and of the next one."""
    of_row, tangents, t = (
        load_complex(tables.by_row, row),
        lane_tangents(signs, (tangent, tangent, tangent, tangent)),
        splat(state, tangent),
    )
    for pair in range((1 << row_qubits) // 2):
        at = (row << row_qubits) + 2 * pair
        low_real, low_imag = _turned_in_lanes(state, tables, tangents, at, 2 * pair, of_row)
        high_real, high_imag = _turned_in_lanes(state, tables, tangents, at + 1, 2 * pair + 1, of_row)
        low_real, high_real = turn(low_real, high_real, t)
        low_imag, high_imag = turn(low_imag, high_imag, t)
        store_complex(state, at, (low_real, low_imag))
        store_complex(state, at + 1, (high_real, high_imag))


@inlined
def rotate_blocks(state: Floats, stop: int, row_qubits: int, lowest: int, limit: int, tangent: float) -> None:
    """Rotate the vector qubits from `lowest` up to `limit`, in each block that ends at vector `stop`."""
    for low in range(lowest, limit if tangent else 0, FORWARD_QUBITS):
        qubits = min(FORWARD_QUBITS, limit - low)
        block = 1 << max(low + qubits, row_qubits)
        if stop & (block - 1):
            break
        rotate(state, 2 * (stop - block), 2 * stop, 2 << low, qubits, alike(tangent))


@kernel
def evolve(states: Floats, graphs: Ints, steps: Floats, fields: Floats) -> None:
    """Write the state of each graph, all of one size, after a `Plan`'s steps and fields[graph, step, vertex]."""
    n, lane_bits = graphs.shape[1], lane_qubits(states)
    tables = allocate_tables(states, n)
    signs = lane_signs(states, n)
    vector_qubits, row_qubits = split_qubits(states, n)
    start = product_state(states, n, steps[0, RY], False)
    for index in range(len(graphs)):
        state, graph = states[index], graphs[index]
        set_codes(tables.codes, graph, lane_bits)
        if len(steps) == 1:
            fill(state, start, 0, len(state))
        for step in range(1, len(steps)):
            half_angle = steps[step, RY] / 2
            set_phases(tables, graph, steps[step], fields[index, step], 1.0, math.cos(half_angle) ** float(n))
            tangent = math.tan(half_angle)
            for row in range(len(tables.by_row)):
                if step == 1:  # row by row, while it is in cache
                    fill(state, start, row << row_qubits, (row + 1) << row_qubits)
                forward_row(state, tables, signs, tangent, row, row_qubits)
                rotate_blocks(state, (row + 1) << row_qubits, row_qubits, 1, vector_qubits, tangent)


@inlined
def adjoint_step(
    state: Floats,
    costate: Floats,
    n: int,
    tables: Tables,
    signs: Floats,
    sums: tuple[Floats, ...],
    angle: float,
    part: int,
    top_qubits: int,
) -> tuple[float, float, float]:
    """Undo one step on both states, and sum w = Im(conj(costate) state) by row and by place in a row.

    Returns the overlap with the sum of Y, and the sums of w e and w k^2 over the vector qubits. The caller
    has undone the top qubits, and this covers the part where they read `part`.
    """
    codes, by_code, in_row, by_row, _, _ = tables
    in_row_sums, row_sums = sums
    vector_qubits, row_qubits = split_qubits(state, n)
    tangent, zero = math.tan(angle / 2), splat(state, 0.0)
    # Each qubit undone without its cosine leaves the overlaps of the next too large by this factor.
    growth = 1 + tangent * tangent
    shrinking = growth**-ADJOINT_QUBITS
    lane_weight = growth**-vector_qubits
    inverse = lane_tangents(signs, (-tangent, -tangent, -tangent, -tangent))
    y_overlap = edge_sum = square_sum = 0.0
    for offset in range(1 << row_qubits):
        store(in_row_sums, offset, zero)
    rows, first_weight = len(by_row) >> top_qubits, growth**-top_qubits
    for row in range(part * rows, (part + 1) * rows):
        start, stop = row << row_qubits, (row + 1) << row_qubits
        high, weight = vector_qubits - top_qubits, first_weight
        while high > 0:
            qubits = min(ADJOINT_QUBITS, high)
            block = 1 << max(high, row_qubits)
            high -= qubits
            if start & (block - 1) == 0:
                end = 2 * (start + block)
                y_overlap += weight * total(
                    summed(unrotate(state, costate, 2 * start, end, 2 << high, qubits, alike(tangent)))
                )
            weight *= shrinking
        of_lanes = unrotate_lanes(state, costate, 2 * start, 2 * stop, signs, inverse)
        y_overlap += lane_weight * total(of_lanes[0] + of_lanes[1] + of_lanes[2] + of_lanes[3])

        of_row = load_complex(by_row, row)
        row_sum = edges = squares = zero
        for offset in range(1 << row_qubits):
            at = start + offset
            code = codes[at]
            phase = phase_of(by_code, code, in_row, offset, of_row)
            ket, bra = times(load_complex(state, at), phase), times(load_complex(costate, at), phase)
            store_complex(state, at, ket)
            store_complex(costate, at, bra)
            w = bra[0] * ket[1] - bra[1] * ket[0]
            store(in_row_sums, offset, load(in_row_sums, offset) + w)
            row_sum = row_sum + w
            edges = edges + w * splat(state, by_code[code, 2])
            squares = squares + w * splat(state, by_code[code, 3])
        store(row_sums, row, row_sum)
        edge_sum += total(edges)
        square_sum += total(squares)
    return y_overlap, edge_sum, square_sum


@inlined
def write_overlaps(out: Floats, graph: Ints, by_qubit: Floats, edge_sum: float, square_sum: float) -> None:
    """Complete the sums of w k, w k^2, w e and w d, and turn them into overlaps with each generator."""
    n, lane_bits, vector_qubits = len(graph), lane_qubits(by_qubit), len(by_qubit) - 1
    by_vertex = out[FIRST_VERTEX:]
    for lane in range(1 << lane_bits):
        k, e = count_lane(graph, lane)
        w = by_qubit[vector_qubits, lane]
        square_sum += w * k * k
        edge_sum += w * e
        for vertex in range(min(lane_bits, n)):
            by_vertex[vertex] += w * (lane >> vertex & 1)
        for qubit in range(vector_qubits):
            w = by_qubit[qubit, lane]
            by_vertex[lane_bits + qubit] += w
            square_sum += w * 2 * k
            edge_sum += w * popcount(graph[lane_bits + qubit] & lane)
    count_sum = degree_sum = 0.0
    for vertex in range(n):
        count_sum += by_vertex[vertex]
        degree_sum += by_vertex[vertex] * popcount(graph[vertex])
        by_vertex[vertex] *= -2
    # Constants drop out: w sums to zero, since <costate|state> is real.
    out[0] = 4 * edge_sum - 2 * degree_sum
    out[1] = -2 * degree_sum
    out[2] = 2 * square_sum - 2 * n * count_sum - out[0]
    out[3] = -2 * (n - 1) * count_sum - out[1]
    out[4] = -2 * count_sum


@kernel
def adjoint(states: Floats, costates: Floats, graphs: Ints, steps: Floats, fields: Floats) -> Floats:
    """Run the steps backwards, consuming both states.

    Returns [graph, step, column]: the derivative of the expectation in each entry of `steps`, then of `fields`.
    """
    n, lane_bits = graphs.shape[1], lane_qubits(states)
    vector_qubits, row_qubits = split_qubits(states, n)
    tables = allocate_tables(states, n)
    signs = lane_signs(states, n)
    in_row_sums = empty((1 << row_qubits, 1 << lane_bits), states.dtype)
    row_sums = empty((len(tables.by_row), 1 << lane_bits), states.dtype)
    by_qubit = empty((vector_qubits + 1, 1 << lane_bits), states.dtype)
    start_derivative = product_state(states, n, steps[0, RY], True)
    overlaps = zeros((len(graphs), len(steps), FIRST_VERTEX + n), np.float64)
    for index in range(len(graphs)):
        state, costate, graph = states[index], costates[index], graphs[index]
        set_codes(tables.codes, graph, lane_bits)
        for step in range(len(steps) - 1, 0, -1):
            angle = steps[step, RY]
            set_phases(tables, graph, steps[step], fields[index, step], -1.0, math.cos(angle / 2) ** n)
            y, edges, squares = adjoint_step(
                state, costate, n, tables, signs, (in_row_sums, row_sums), angle, 0, 0
            )
            sum_by_qubit(in_row_sums, row_sums, by_qubit)
            write_overlaps(overlaps[index, step], graph, by_qubit, edges, squares)
            overlaps[index, step, RY] = y
        overlaps[index, 0, RY] = start_overlap(costate, start_derivative, 0, len(state))
    return overlaps
