"""A whole layer of RZZ and RZ gates as a product of three table entries.

A basis state with k chosen vertices, e edges among them and degree sum d gains a phase that is linear
in k, k^2, e and d. The lowest qubits index the lanes of a vector and the rest index the vector, so

    phase = by_code[k and e of the vector's qubits] * in_row[vector % 64] * by_row[vector // 64].

The last two are vectors. They hold d, and the couplings between a lane's qubits and the vector's:
both are linear in the vector's bits, so they come from doubling. The loop has no gather and no
trigonometry, and nothing is stored for each amplitude. A vertex's own field is one more linear term.
"""

import math
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.simulator.diagonals import product
from qiskit_qgnn.simulator.layout import double_by, load_complex, split_qubits, store_complex, times
from qiskit_qgnn.simulator.simd import MOST_LANE_QUBITS, Vector, lane_qubits, popcount, splat
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty


class Tables(NamedTuple):
    codes: Ints  # [vector]: k * (number of pairs + 1) + e
    by_code: Floats  # [code]: the phase's real and imaginary parts, e and k^2
    in_row: Floats  # [vector in its row, real or imaginary, lane]
    by_row: Floats  # [row, real or imaginary, lane]
    by_qubit: Floats  # [qubit, real or imaginary, lane]: the factor for setting that qubit
    powers: Complexes  # [0, e], [1, vertex] and [2, k^2]: the phase that each contributes


@inlined
def _code_stride(vector_qubits: int) -> int:
    return vector_qubits * (vector_qubits - 1) // 2 + 1


@kernel
def allocate_tables(state: Floats, num_qubits: int) -> Tables:
    vector_qubits, row_qubits = split_qubits(state, num_qubits)
    lanes = 1 << lane_qubits(state)
    most_chosen = max(num_qubits, MOST_LANE_QUBITS)
    return Tables(
        empty(1 << vector_qubits, np.uint16),
        empty(((vector_qubits + 1) * _code_stride(vector_qubits), 4), state.dtype),
        empty((1 << row_qubits, 2, lanes), state.dtype),
        empty((1 << (vector_qubits - row_qubits), 2, lanes), state.dtype),
        empty((vector_qubits + 1, 2, lanes), state.dtype),
        empty((3, most_chosen * most_chosen + 1), np.complex128),
    )


@inlined
def set_codes(codes: Ints, graph: Ints, lane_bits: int) -> None:
    """Fill in k and e by doubling, one vertex at a time. They serve every layer."""
    vector_qubits = max(len(graph) - lane_bits, 0)
    stride = _code_stride(vector_qubits)
    codes[0] = 0
    for qubit in range(vector_qubits):
        neighbours = graph[lane_bits + qubit] >> lane_bits
        without, with_qubit = codes[: 1 << qubit], codes[1 << qubit :]
        for vector in range(1 << qubit):
            with_qubit[vector] = without[vector] + stride + popcount(vector & neighbours)


@inlined
def count_lane(graph: Ints, lane: int) -> tuple[int, int]:
    """k and e of the vertices that a lane chooses."""
    edges = 0
    for vertex in range(min(len(graph), MOST_LANE_QUBITS)):
        edges += (lane >> vertex & 1) * popcount(graph[vertex] & lane)
    return popcount(lane), edges // 2


@inlined
def _phase(angle: float) -> complex:
    return complex(math.cos(angle), math.sin(angle))


@inlined
def _fill_powers(powers: Complexes, angle: float, count: int) -> None:
    base = _phase(angle)
    powers[0] = 1.0
    for exponent in range(count):
        powers[exponent + 1] = product(powers[exponent], base)


@inlined
def _double(table: Floats, by_qubit: Floats, first_qubit: int, qubits: int) -> None:
    for qubit in range(qubits):
        double_by(table, 0, 1 << qubit, load_complex(by_qubit, first_qubit + qubit))


@inlined
def set_phases(
    tables: Tables, graph: Ints, couplings: Floats, fields: Floats, sign: float, scale: float
) -> None:
    """Fill the tables for `scale` times one layer (sign 1) or its inverse (sign -1).

    `couplings` holds beta0, beta1, gamma0, gamma1 and the angle of an RZ on every qubit. `fields` holds one
    more RZ angle for each vertex, whose global phase is left out.
    """
    _, by_code, in_row, by_row, by_qubit, powers = tables
    n, lane_bits = len(graph), lane_qubits(in_row)
    vector_qubits, row_qubits = split_qubits(in_row, n)
    degree_sum = 0
    for vertex in range(n):
        degree_sum += popcount(graph[vertex])

    # Every pair takes the non-edge gates, and an edge takes the difference on top.
    edge_zz, edge_z = sign * (couplings[0] - couplings[2]), sign * (couplings[1] - couplings[3])
    pair_zz, qubit_z = sign * couplings[2], sign * (couplings[3] * (n - 1) + couplings[4])
    empty_set = -(degree_sum * (edge_zz / 2 + edge_z) + pair_zz * n * (n - 1) / 2 + qubit_z * n) / 2
    per_vertex = _phase(pair_zz * n + qubit_z)
    of_edges, of_vertex, of_square = powers[0], powers[1], powers[2]
    stride = _code_stride(vector_qubits)
    _fill_powers(of_edges, -2 * edge_zz, max(stride, 6))
    most_chosen = max(vector_qubits, lane_bits)
    _fill_powers(of_square, -pair_zz, most_chosen * most_chosen)
    for vertex in range(max(n, lane_bits)):
        angle = (edge_zz + edge_z) * popcount(graph[vertex]) + sign * fields[vertex] if vertex < n else 0.0
        of_vertex[vertex] = _phase(angle)

    of_count = product(complex(scale), _phase(empty_set))
    for k in range(vector_qubits + 1):
        of_k = product(of_count, of_square[k * k])
        for e in range(k * (k - 1) // 2 + 1):
            phase, code = product(of_k, of_edges[e]), k * stride + e
            by_code[code, 0], by_code[code, 1] = phase.real, phase.imag
            by_code[code, 2], by_code[code, 3] = e, k * k
        of_count = product(of_count, per_vertex)

    for lane in range(1 << lane_bits):
        k, e = count_lane(graph, lane)
        phase = product(of_square[k * k], of_edges[e])
        for vertex in range(lane_bits):
            if lane >> vertex & 1:
                phase = product(phase, product(per_vertex, of_vertex[vertex]))
        in_row[0, 0, lane], in_row[0, 1, lane] = phase.real, phase.imag
        for qubit in range(vector_qubits):
            neighbours = graph[lane_bits + qubit]
            of_couplings = product(of_edges[popcount(neighbours & lane)], of_square[2 * k])
            phase = product(of_vertex[lane_bits + qubit], of_couplings)
            by_qubit[qubit, 0, lane], by_qubit[qubit, 1, lane] = phase.real, phase.imag
    store_complex(by_row, 0, (splat(by_row, 1.0), splat(by_row, 0.0)))
    _double(in_row, by_qubit, 0, row_qubits)
    _double(by_row, by_qubit, row_qubits, vector_qubits - row_qubits)


@inlined
def phase_of(
    by_code: Floats, code: int, in_row: Floats, offset: int, of_row: tuple[Vector, Vector]
) -> Vector:
    of_code = splat(by_code, by_code[code, 0]), splat(by_code, by_code[code, 1])
    return times(times(load_complex(in_row, offset), of_row), of_code)
