"""AsymKA's state and adjoint sweeps. Each pair's block of gates is fused into one 4x4 matrix.

A gate reads four vectors: its own, and those with its first, its second and both qubits flipped. A
qubit inside a vector is flipped by exchanging lanes, so one loop serves every placement.
"""

import numpy as np

from qiskit_qgnn.simulator.diagonal import load_complex, store_complex
from qiskit_qgnn.simulator.simd import Vector, flip, lane_qubits, splat, store
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel

# The matrices of a layer. Layer 0 is the start, and uses only the last two.
EDGE, NON_EDGE, ROTATE_BOTH, ROTATE_FIRST = range(4)
KINDS = 4

Pair = tuple[Vector, Vector]


def entry_table(lane_bits: int) -> Ints:
    """[placement, output, input, lane]: the entry of a flattened 4x4 matrix that each term takes.

    A placement is 4 * first + second, where each is a lane qubit, or 3 for any qubit outside the vector.
    """
    first, second, output, source, lane = np.indices((4, 4, 4, 4, 1 << lane_bits))
    row = column = np.zeros_like(lane)
    for bit, place in enumerate((first, second)):
        inside = place < lane_bits
        own = np.where(inside, lane >> place, output >> bit) & 1
        row, column = row | own << bit, column | (np.where(inside, own, 0) ^ (source >> bit & 1)) << bit
    return (4 * row + column).reshape(16, 4, 4, -1)


@inlined
def _gate_list(graph: Ints, layers: int) -> Ints:
    """[gate]: its matrix, its first qubit and its second, in time order."""
    n = len(graph)
    gates, count = np.empty(((layers + 1) * (n * n // 2 + 1), 3), np.int64), 0
    for layer in range(layers + 1):
        for kind in range(2 if layer else 0):
            for i in range(n):
                for j in range(i + 1, n):
                    if graph[i] >> j & 1 != kind:
                        gates[count, 0], gates[count, 1], gates[count, 2] = KINDS * layer + kind, i, j
                        count += 1
        if n % 2:  # a lone qubit is paired with the next, which the matrix leaves alone
            gates[count, 0], gates[count, 1], gates[count, 2] = KINDS * layer + ROTATE_FIRST, 0, 1
            count += 1
        for i in range(n % 2, n, 2):
            gates[count, 0], gates[count, 1], gates[count, 2] = KINDS * layer + ROTATE_BOTH, i, i + 1
            count += 1
    return gates[:count]


@inlined
def _flipped(value: Pair, qubit: int) -> Pair:
    if qubit == 0:
        return flip(value[0], 0), flip(value[1], 0)
    if qubit == 1:
        return flip(value[0], 1), flip(value[1], 1)
    return flip(value[0], 2), flip(value[1], 2)


@inlined
def _inputs(state: Floats, at: int, i: int, j: int, near: int, far: int) -> tuple[Pair, ...]:
    own = load_complex(state, at)
    other = load_complex(state, at + far) if far else _flipped(own, j)
    if near:
        return own, load_complex(state, at + near), other, load_complex(state, at + near + far)
    return own, _flipped(own, i), other, _flipped(other, i)


@inlined
def _combine(terms: Floats, first: int, inputs: tuple[Pair, ...]) -> Pair:
    (ar, ai), (br, bi), (cr, ci), (dr, di) = inputs
    (pr, pi), (qr, qi) = load_complex(terms, first), load_complex(terms, first + 1)
    (rr, ri), (sr, si) = load_complex(terms, first + 2), load_complex(terms, first + 3)
    real = (pr * ar - pi * ai + qr * br - qi * bi) + (rr * cr - ri * ci + sr * dr - si * di)
    imag = (pr * ai + pi * ar + qr * bi + qi * br) + (rr * ci + ri * cr + sr * di + si * dr)
    return real, imag


@inlined
def _geometry(state: Floats, i: int, j: int) -> tuple[int, int, int, int]:
    """The strides of both qubits (0 inside a vector), the placement, and the number of groups of vectors."""
    lane_bits = lane_qubits(state)
    near, far = (1 << i) >> lane_bits, (1 << j) >> lane_bits
    return near, far, 4 * (3 if near else i) + (3 if far else j), len(state) >> ((near > 0) + (far > 0))


@inlined
def _group_start(group: int, near: int, far: int) -> int:
    group += group & -near
    return group + (group & -far)


@kernel
def _apply(state: Floats, terms: Floats, matrix: int, i: int, j: int) -> None:
    near, far, placement, groups = _geometry(state, i, j)
    first = 16 * (16 * matrix + placement)
    for group in range(groups):
        at = _group_start(group, near, far)
        inputs = _inputs(state, at, i, j, near, far)
        store_complex(state, at, _combine(terms, first, inputs))
        if far:
            store_complex(state, at + far, _combine(terms, first + 8, inputs))
        if near:
            store_complex(state, at + near, _combine(terms, first + 4, inputs))
            store_complex(state, at + near + far, _combine(terms, first + 12, inputs))


@kernel
def evolve(states: Floats, graphs: Ints, terms: Floats) -> None:
    """terms[matrix, placement, output, input, real or imaginary, lane] is laid out by `entry_table`."""
    for index in range(len(graphs)):
        state = states[index]
        for at in range(2 * len(state)):
            store(state, at, splat(state, 0.0))
        state[0, 0, 0] = 1
        gates = _gate_list(graphs[index], len(terms) // KINDS - 1)
        for gate in range(len(gates)):
            _apply(state, terms, gates[gate, 0], gates[gate, 1], gates[gate, 2])


@inlined
def _add_product(total: Pair, bra: Pair, ket: Pair) -> Pair:
    return total[0] + bra[0] * ket[0] + bra[1] * ket[1], total[1] + bra[0] * ket[1] - bra[1] * ket[0]


@kernel
def _correlate(state: Floats, costate: Floats, sums: Floats, matrix: int, i: int, j: int) -> None:
    """Add conj(costate) times each input to the sums, which are laid out like the terms."""
    near, far, placement, groups = _geometry(state, i, j)
    for start in range(0, groups, 64):  # a stretch that stays in cache for all its outputs
        for output in range(4):
            if (output & 1 and not near) or (output & 2 and not far):
                continue
            first, offset = (
                16 * (16 * matrix + placement) + 4 * output,
                near * (output & 1) + far * (output >> 1),
            )
            a, b = load_complex(sums, first), load_complex(sums, first + 1)
            c, d = load_complex(sums, first + 2), load_complex(sums, first + 3)
            for group in range(start, min(start + 64, groups)):
                at = _group_start(group, near, far)
                bra, kets = load_complex(costate, at + offset), _inputs(state, at, i, j, near, far)
                a, b = _add_product(a, bra, kets[0]), _add_product(b, bra, kets[1])
                c, d = _add_product(c, bra, kets[2]), _add_product(d, bra, kets[3])
            store_complex(sums, first, a)
            store_complex(sums, first + 1, b)
            store_complex(sums, first + 2, c)
            store_complex(sums, first + 3, d)


@kernel
def adjoint(
    states: Floats, costates: Floats, graphs: Ints, inverse_terms: Floats, entries: Ints
) -> Complexes:
    """[graph, matrix, entry]: summed over its uses, conj(costate after)[row] times (state before)[column]."""
    products = np.zeros((len(graphs), len(inverse_terms), 16), np.complex128)
    sums = np.zeros(inverse_terms.shape, inverse_terms.dtype)
    used = np.zeros((len(inverse_terms), 16), np.bool_)
    for index in range(len(graphs)):
        state, costate = states[index], costates[index]
        gates = _gate_list(graphs[index], len(inverse_terms) // KINDS - 1)
        for gate in range(len(gates) - 1, -1, -1):
            matrix, i, j = gates[gate, 0], gates[gate, 1], gates[gate, 2]
            _apply(state, inverse_terms, matrix, i, j)
            _correlate(state, costate, sums, matrix, i, j)
            _apply(costate, inverse_terms, matrix, i, j)
            used[matrix, _geometry(state, i, j)[2]] = True
        for matrix in range(len(sums)):
            for placement in range(16):
                for term in range(16 if used[matrix, placement] else 0):
                    output, source = term >> 2, term & 3
                    for lane in range(1 << lane_qubits(sums)):
                        value = complex(
                            sums[matrix, placement, output, source, 0, lane],
                            sums[matrix, placement, output, source, 1, lane],
                        )
                        products[index, matrix, entries[placement, output, source, lane]] += value
                    store_complex(
                        sums, 16 * (16 * matrix + placement) + term, (splat(sums, 0.0), splat(sums, 0.0))
                    )
                used[matrix, placement] = False
    return products
