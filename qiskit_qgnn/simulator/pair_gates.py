"""AsymKA's state and adjoint sweeps. Each pair's block of gates is fused into one 4x4 matrix.

A gate reads four vectors: its own, and those with its first, its second and both qubits flipped. A
qubit inside a vector is flipped by exchanging lanes, so one loop serves every placement.
"""

from typing import Any

import numpy as np

from qiskit_qgnn.simulator.diagonal import load_complex, store_complex
from qiskit_qgnn.simulator.simd import Vector, flip, lane_qubits, splat, store
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel

# The matrices of a layer. Layer 0 is the start, and uses only the last two.
EDGE, NON_EDGE, ROTATE_BOTH, ROTATE_FIRST = range(4)
KINDS = 4
_OUTSIDE = 3  # the place of a qubit that is not in the lanes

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
    other = load_complex(state, at + far) if j == _OUTSIDE else _flipped(own, j)
    if i == _OUTSIDE:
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
def _group_start(group: int, near: int, far: int) -> int:
    group += group & -near
    return group + (group & -far)


@inlined
def _add_product(total: Pair, bra: Pair, ket: Pair) -> Pair:
    return total[0] + bra[0] * ket[0] + bra[1] * ket[1], total[1] + bra[0] * ket[1] - bra[1] * ket[0]


@inlined
def _apply(
    state: Floats, terms: Floats, first: int, groups: int, i: int, j: int, near: int, far: int
) -> None:
    for group in range(groups):
        at = _group_start(group, near, far)
        inputs = _inputs(state, at, i, j, near, far)
        store_complex(state, at, _combine(terms, first, inputs))
        if j == _OUTSIDE:
            store_complex(state, at + far, _combine(terms, first + 8, inputs))
        if i == _OUTSIDE:
            store_complex(state, at + near, _combine(terms, first + 4, inputs))
            store_complex(state, at + near + far, _combine(terms, first + 12, inputs))


@inlined
def _correlate(
    pair: tuple[Floats, Floats], sums: Floats, first: int, groups: int, i: int, j: int, near: int, far: int
) -> None:
    """Add conj(costate) times each input to the sums, which are laid out like the terms."""
    state, costate = pair
    for start in range(0, groups, 64):  # a stretch that stays in cache for all its outputs
        for output in range(0, 4 if j == _OUTSIDE else 1, 1 if i == _OUTSIDE else 2):
            term, offset = first + 4 * output, near * (output & 1) + far * (output >> 1)
            a, b = load_complex(sums, term), load_complex(sums, term + 1)
            c, d = load_complex(sums, term + 2), load_complex(sums, term + 3)
            for group in range(start, min(start + 64, groups)):
                at = _group_start(group, near, far)
                bra, kets = load_complex(costate, at + offset), _inputs(state, at, i, j, near, far)
                a, b = _add_product(a, bra, kets[0]), _add_product(b, bra, kets[1])
                c, d = _add_product(c, bra, kets[2]), _add_product(d, bra, kets[3])
            store_complex(sums, term, a)
            store_complex(sums, term + 1, b)
            store_complex(sums, term + 2, c)
            store_complex(sums, term + 3, d)


def _for_each_placement(loop: Any) -> Any:
    """Compile `loop` once for each placement, so that its choice of loads and shuffles is made outside it."""

    @inlined
    def dispatch(data: Any, table: Floats, matrix: int, first: int, second: int, vectors: int) -> int:
        lane_bits = lane_qubits(table)
        near, far = (1 << first) >> lane_bits, (1 << second) >> lane_bits
        placement = 4 * (_OUTSIDE if near else first) + (_OUTSIDE if far else second)
        term, groups = 16 * (16 * matrix + placement), vectors >> ((near > 0) + (far > 0))
        if near:
            loop(data, table, term, groups, _OUTSIDE, _OUTSIDE, near, far)
        elif not far:
            loop(data, table, term, groups, first & 1, 1 + (second >> 1), 0, 0)
        elif first == 0:
            loop(data, table, term, groups, 0, _OUTSIDE, 0, far)
        elif first == 1:
            loop(data, table, term, groups, 1, _OUTSIDE, 0, far)
        else:
            loop(data, table, term, groups, 2, _OUTSIDE, 0, far)
        return placement

    return dispatch


_apply_gate, _correlate_gate = _for_each_placement(_apply), _for_each_placement(_correlate)


@kernel
def evolve(states: Floats, graphs: Ints, terms: Floats, layers: int) -> None:
    """`terms` is [matrix, placement, output, input, real or imaginary, lane], flat, as `entry_table` lays out."""
    for index in range(len(graphs)):
        state = states[index].reshape(-1)
        for at in range(2 * states.shape[1]):
            store(state, at, splat(state, 0.0))
        state[0] = 1
        gates = _gate_list(graphs[index], layers)
        for gate in range(len(gates)):
            _apply_gate(state, terms, gates[gate, 0], gates[gate, 1], gates[gate, 2], states.shape[1])


@kernel
def adjoint(
    states: Floats, costates: Floats, graphs: Ints, inverse_terms: Floats, layers: int, entries: Ints
) -> Floats:
    """[graph, matrix, entry, real or imaginary]: conj(costate after)[row] times (state before)[column], summed."""
    matrices, vectors, lanes = KINDS * (layers + 1), states.shape[1], 1 << lane_qubits(states)
    products = np.zeros((len(graphs), matrices, 16, 2))
    sums, used = np.zeros(len(inverse_terms), inverse_terms.dtype), np.zeros((matrices, 16), np.bool_)
    for index in range(len(graphs)):
        state, costate = states[index].reshape(-1), costates[index].reshape(-1)
        gates = _gate_list(graphs[index], layers)
        for gate in range(len(gates) - 1, -1, -1):
            matrix, i, j = gates[gate, 0], gates[gate, 1], gates[gate, 2]
            _apply_gate(state, inverse_terms, matrix, i, j, vectors)
            used[matrix, _correlate_gate((state, costate), sums, matrix, i, j, vectors)] = True
            _apply_gate(costate, inverse_terms, matrix, i, j, vectors)
        for slot in range(16 * matrices):
            matrix, placement = slot >> 4, slot & 15
            for term in range(16 if used[matrix, placement] else 0):
                if (term & 4 and placement >> 2 != _OUTSIDE) or (term & 8 and placement & 3 != _OUTSIDE):
                    continue
                at = 16 * slot + term
                for lane in range(lanes):
                    entry = np.uintp(entries[placement, term >> 2, term & 3, lane])
                    products[index, matrix, entry, 0] += sums[np.uintp(2 * at * lanes + lane)]
                    products[index, matrix, entry, 1] += sums[np.uintp((2 * at + 1) * lanes + lane)]
                store_complex(sums, at, (splat(sums, 0.0), splat(sums, 0.0)))
            used[matrix, placement] = False
    return products
