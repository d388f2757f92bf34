"""The compiled steps on tables over histories, which the sweeps and their gradients share.

A qubit's *history* is its pair of bits, ket and bra, at each layer's couplings. Each pair is one digit in base 4,
with the first layer lowest: 0 and 1 where both bits have that value, 2 for (0, 1) and 3 for (1, 0).

A message gives a factor for each history of the qubit that receives it. That depends only on the digits up to the
last one above 1, and exchanging ket and bra conjugates it. So it is stored in `count_slots(layers)` *slots*: first
the factor 1, then for each layer the histories whose last such digit is a 2 in that layer.
"""

from functools import cache

import numpy as np

from qiskit_qgnn.support.arrays import Complexes, Ints
from qiskit_qgnn.support.compiled import inlined


def count_slots(layers: int) -> int:
    return ((1 << 2 * layers) + 2) // 3


first_slot = inlined(count_slots)


@cache
def slot_sources(layers: int) -> Ints:
    """[history]: twice its slot, plus one if its factor is the conjugate of what that slot holds."""
    sources = np.zeros(1, np.int32)
    exchanged = np.zeros(1, np.int32)
    for layer in range(layers):
        size = len(sources)
        slots = count_slots(layer) + np.arange(size)
        sources = np.concatenate([sources, sources, 2 * slots, 2 * slots[exchanged] + 1])
        exchanged = np.concatenate([exchanged + digit * size for digit in (0, 1, 3, 2)])
    return sources.astype(np.int32)


@inlined
def factor_of(slots: Complexes, source: int) -> complex:
    stored = slots[source >> 1]
    return complex(stored.real, stored.imag * (1 - 2 * (source & 1)))


@inlined
def last_digit(history: int, layers: int) -> int:
    return 4 * history >> 2 * layers


@inlined
def write_step(turn: Complexes, step: Complexes) -> None:
    """step[next digit, digit]: what a turn does to a density matrix."""
    top, bottom = turn[0], turn[1]
    kept = top.real * top.real + top.imag * top.imag
    mixed = top * bottom.conjugate()
    both = top * bottom
    step[0, 0] = step[1, 1] = kept
    step[0, 1] = step[1, 0] = 1 - kept
    step[0, 2], step[0, 3] = -both, -both.conjugate()
    step[1, 2], step[1, 3] = both, both.conjugate()
    step[2, 0], step[2, 1] = mixed, -mixed
    step[2, 2], step[2, 3] = top * top, -(bottom * bottom).conjugate()
    for digit in range(4):
        step[3, digit] = step[2, digit ^ digit >> 1].conjugate()


@inlined
def write_own_weights(turns: Complexes, layers: int, steps: Complexes, own: Complexes) -> None:
    """Fill in own[layer, history], the weight from one qubit's own gates, for each length up to `layers`.

    steps[layer] gets that layer's turn.
    """
    for layer in range(layers + 1):
        write_step(turns[layer], steps[layer])
    own[0, 0] = 1
    for layer in range(layers):
        size = 1 << 2 * layer
        for history in range(size):
            digit = last_digit(history, layer)
            for after in range(4):
                own[layer + 1, after * size + history] = own[layer, history] * steps[layer, after, digit]


@inlined
def write_products(incoming: Complexes, slots: int, others: Complexes) -> None:
    """others[k, slot] gets the product of all the messages but number k. The row after those gets that of all."""
    degree = len(incoming)
    for slot in range(slots):
        product = 1 + 0j
        for arc in range(degree):
            others[arc, slot] = product
            product *= incoming[arc, slot]
        others[degree, slot] = product
        product = 1 + 0j
        for arc in range(degree - 1, -1, -1):
            others[arc, slot] *= product
            product *= incoming[arc, slot]


@inlined
def write_weighted(
    own: Complexes, product: Complexes, ends: Complexes, sources: Ints, layers: int, table: Complexes
) -> None:
    """Each history's own weight, times its factor from the messages, times that of its last digit in `ends`."""
    for history in range(1 << 2 * layers):
        weight = own[history] * ends[last_digit(history, layers)]
        table[history] = weight * factor_of(product, sources[history])


@inlined
def write_ends(step: Complexes, phase: complex, ends: Complexes) -> None:
    """A message's last coupling meets a sender that is then traced out, so its two bits are equal."""
    for digit in range(4):
        ends[digit] = step[0, digit] * phase + step[1, digit] * phase.conjugate()


@inlined
def _mixed(equal: complex, first: complex, second: complex, phase: complex) -> tuple[complex, complex]:
    """equal + first * phase + second / phase, and the same with the last two exchanged."""
    total = first + second
    gap = first - second
    even = complex(equal.real + phase.real * total.real, equal.imag + phase.real * total.imag)
    odd = complex(-phase.imag * gap.imag, phase.imag * gap.real)
    return even + odd, even - odd


@inlined
def couple(table: Complexes, size: int, layer: int, phase: complex) -> None:
    """Turn one digit from the sender's into the receiver's, through RZZ(angle), where phase is exp(-i angle)."""
    stride = 1 << 2 * layer
    for group in range(size >> 2):
        at = (group >> 2 * layer) * 4 * stride + (group & (stride - 1))
        zeros = table[at]
        ones = table[at + stride]
        upper = table[at + 2 * stride]
        lower = table[at + 3 * stride]
        table[at], table[at + stride] = _mixed(zeros + ones, upper, lower, phase)
        table[at + 2 * stride], table[at + 3 * stride] = _mixed(upper + lower, zeros, ones, phase)
