"""A 4x4 matrix on any two qubits, and the sums from which its gradient follows.

A gate reads four vectors: its own, and those with its first, its second and both qubits flipped. A
qubit inside a vector is flipped by exchanging lanes, so one loop serves every placement.
"""

from typing import Any

import numpy as np

from qiskit_qgnn.simulator.layout import load_complex, store_complex
from qiskit_qgnn.simulator.simd import MOST_LANE_QUBITS, Vector, flip, lane_qubits, splat
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined

_OUTSIDE = MOST_LANE_QUBITS  # the place of a qubit that is not in the lanes
_PLACES = _OUTSIDE + 1
PLACEMENTS = _PLACES**2

Pair = tuple[Vector, Vector]


def entry_table(lane_bits: int) -> Ints:
    """[placement, output, input, lane]: the entry of a flattened 4x4 matrix that each term takes.

    A placement is 5 * first + second, where each is a lane qubit, or 4 for any qubit outside the vector.
    """
    first, second, output, source, lane = np.indices((_PLACES, _PLACES, 4, 4, 1 << lane_bits))
    row = column = np.zeros_like(lane)
    for bit, place in enumerate((first, second)):
        inside = place < lane_bits
        own = np.where(inside, lane >> place, output >> bit) & 1
        row, column = row | own << bit, column | (np.where(inside, own, 0) ^ (source >> bit & 1)) << bit
    return (4 * row + column).reshape(PLACEMENTS, 4, 4, -1)


@inlined
def _flipped(value: Pair, qubit: int) -> Pair:
    if qubit == 0:
        return flip(value[0], 0), flip(value[1], 0)
    if qubit == 1:
        return flip(value[0], 1), flip(value[1], 1)
    if qubit == 2:
        return flip(value[0], 2), flip(value[1], 2)
    return flip(value[0], 3), flip(value[1], 3)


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
def _apply(state: Floats, terms: Floats, groups: int, i: int, j: int, near: int, far: int) -> None:
    for group in range(groups):
        at = _group_start(group, near, far)
        inputs = _inputs(state, at, i, j, near, far)
        store_complex(state, at, _combine(terms, 0, inputs))
        if j == _OUTSIDE:
            store_complex(state, at + far, _combine(terms, 8, inputs))
        if i == _OUTSIDE:
            store_complex(state, at + near, _combine(terms, 4, inputs))
            store_complex(state, at + near + far, _combine(terms, 12, inputs))


@inlined
def _correlate(
    pair: tuple[Floats, Floats], sums: Floats, groups: int, i: int, j: int, near: int, far: int
) -> None:
    """Add conj(costate) times each input to the sums, which are laid out like the terms."""
    state, costate = pair
    for start in range(0, groups, 64):  # a stretch that stays in cache for all its outputs
        for output in range(0, 4 if j == _OUTSIDE else 1, 1 if i == _OUTSIDE else 2):
            term, offset = 4 * output, near * (output & 1) + far * (output >> 1)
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
    def dispatch(data: Any, table: Floats, first: int, second: int, vectors: int) -> None:
        lane_bits = lane_qubits(table)
        near, far = (1 << first) >> lane_bits, (1 << second) >> lane_bits
        groups = vectors >> ((near > 0) + (far > 0))
        if near:
            loop(data, table, groups, _OUTSIDE, _OUTSIDE, near, far)
        elif not far:
            loop(data, table, groups, first & 3, second & 3, 0, 0)  # the masks show that neither is outside
        elif first == 0:
            loop(data, table, groups, 0, _OUTSIDE, 0, far)
        elif first == 1:
            loop(data, table, groups, 1, _OUTSIDE, 0, far)
        elif first == 2:
            loop(data, table, groups, 2, _OUTSIDE, 0, far)
        else:
            loop(data, table, groups, 3, _OUTSIDE, 0, far)

    return dispatch


apply_pair, correlate_pair = _for_each_placement(_apply), _for_each_placement(_correlate)


@inlined
def placement_of(state: Floats, first: int, second: int) -> int:
    lane_bits = lane_qubits(state)
    return _PLACES * (first if first < lane_bits else _OUTSIDE) + (second if second < lane_bits else _OUTSIDE)


@inlined
def _is_used(term: int, placement: int) -> bool:
    """A qubit inside the vector has no output of its own."""
    return not (
        (term & 4 and placement // _PLACES != _OUTSIDE) or (term & 8 and placement % _PLACES != _OUTSIDE)
    )


@inlined
def lay_out(terms: Floats, matrix: Floats, entries: Ints, placement: int) -> None:
    """Fill terms[output and input, real or imaginary, lane] from matrix[entry, real or imaginary]."""
    for term in range(16):
        for lane in range(terms.shape[2] if _is_used(term, placement) else 0):
            entry = entries[placement, term >> 2, term & 3, lane]
            terms[term, 0, lane] = matrix[entry, 0]
            terms[term, 1, lane] = matrix[entry, 1]


@inlined
def collect(sums: Floats, products: Floats, entries: Ints, placement: int) -> None:
    """The reverse of `lay_out`: add the sums to the matrix's entries, and clear them."""
    for term in range(16):
        for lane in range(sums.shape[2] if _is_used(term, placement) else 0):
            entry = entries[placement, term >> 2, term & 3, lane]
            products[entry, 0] += sums[term, 0, lane]
            products[entry, 1] += sums[term, 1, lane]
        store_complex(sums, term, (splat(sums, 0.0), splat(sums, 0.0)))
