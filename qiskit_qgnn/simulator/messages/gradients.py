"""The sweeps run backwards. The *slope* g of a complex number z means that the loss changes by Re(g dz)."""

import numpy as np

from qiskit_qgnn.simulator.layered.circuit import Slopes
from qiskit_qgnn.simulator.messages.histories import (
    couple,
    factor_of,
    first_slot,
    last_digit,
    write_ends,
    write_own_weights,
    write_products,
    write_weighted,
)
from qiskit_qgnn.simulator.messages.sweeps import Network, most_arcs
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros


@inlined
def _coupling_slope(slopes: Complexes, before: Complexes, size: int, layer: int, phase: complex) -> float:
    """In the angle of one `couple`, from the table before it and the slopes after it."""
    stride = 1 << 2 * layer
    with_phase = with_conjugate = 0j
    for group in range(size >> 2):
        zero = (group >> 2 * layer) * 4 * stride + (group & (stride - 1))
        one = zero + stride
        upper = one + stride
        lower = upper + stride
        with_phase += slopes[zero] * before[upper] + slopes[one] * before[lower]
        with_phase += slopes[upper] * before[zero] + slopes[lower] * before[one]
        with_conjugate += slopes[zero] * before[lower] + slopes[one] * before[upper]
        with_conjugate += slopes[upper] * before[one] + slopes[lower] * before[zero]
    return (with_phase * phase - with_conjugate * phase.conjugate()).imag


@inlined
def _through_couplings(
    tables: Complexes, phases: Complexes, layers: int, slopes: Complexes, in_couplings: Floats
) -> None:
    """Take the slopes of a message back to its weighted table, which is tables[0]."""
    size = len(slopes)
    for layer in range(1, layers):
        for history in range(size):
            tables[layer, history] = tables[layer - 1, history]
        couple(tables[layer], size, layer - 1, phases[layer - 1])
    for layer in range(layers - 1, -1, -1):
        in_couplings[layer] += _coupling_slope(slopes, tables[layer], size, layer, phases[layer])
        couple(slopes, size, layer, phases[layer])  # it is its own transpose


@inlined
def _through_weighted(
    slopes: Complexes,
    given: tuple[Complexes, Complexes, Complexes],
    sources: Ints,
    layers: int,
    in_given: tuple[Complexes, Complexes, Complexes],
) -> None:
    """`given` are the first three arguments of `write_weighted`, and `in_given` gets their slopes added."""
    own, product, ends = given
    in_own, in_product, in_ends = in_given
    for history in range(len(slopes)):
        digit = last_digit(history, layers)
        source = sources[history]
        with_factor = slopes[history] * factor_of(product, source)
        in_own[history] += with_factor * ends[digit]
        in_ends[digit] += with_factor * own[history]
        in_factor = slopes[history] * own[history] * ends[digit]
        in_product[source >> 1] += in_factor.conjugate() if source & 1 else in_factor


@inlined
def _through_products(
    incoming: Complexes, others: Complexes, in_others: Complexes, before: Complexes, in_incoming: Complexes
) -> None:
    """With each message m taken as m + e * its row's slope, a slope is the part in e of the others' product."""
    degree = len(incoming)
    for slot in range(others.shape[1]):
        product = 1 + 0j
        part = in_others[degree, slot]
        for arc in range(degree):
            before[arc, 0] = product
            before[arc, 1] = part
            part = part * incoming[arc, slot] + product * in_others[arc, slot]
            product *= incoming[arc, slot]
        product = 1 + 0j
        part = 0j
        for arc in range(degree - 1, -1, -1):
            in_incoming[arc, slot] += before[arc, 0] * part + before[arc, 1] * product
            part = part * incoming[arc, slot] + product * in_others[arc, slot]
            product *= incoming[arc, slot]


@inlined
def _through_own_weights(steps: Complexes, own: Complexes, in_own: Complexes, in_steps: Complexes) -> None:
    for layer in range(len(own) - 2, -1, -1):
        size = 1 << 2 * layer
        for history in range(size):
            digit = last_digit(history, layer)
            for after in range(4):
                slope = in_own[layer + 1, after * size + history]
                in_own[layer, history] += slope * steps[layer, after, digit]
                in_steps[layer, after, digit] += slope * own[layer, history]


@inlined
def _through_steps(steps: Complexes, in_steps: Complexes, torques: Floats) -> None:
    for layer in range(len(steps)):
        for after in range(4):
            step = steps[layer, after]
            slopes = in_steps[layer, after]
            gap = step[0] - step[1]
            in_gap = slopes[0] - slopes[1]
            torques[layer, 0] += (gap * (slopes[3] - slopes[2]) - (step[2] - step[3]) * in_gap).imag / 2
            torques[layer, 1] += ((step[2] + step[3]) * in_gap - gap * (slopes[2] + slopes[3])).real / 2
            torques[layer, 2] += (slopes[2] * step[2] - slopes[3] * step[3]).imag


@inlined
def _clear(array: Complexes) -> None:
    for row in range(len(array)):
        for column in range(array.shape[1]):
            array[row, column] = 0


@kernel
def sweep_back(
    network: Network, layer: int, first: int, end: int, weights: Floats, in_messages: Complexes, found: Slopes
) -> None:
    """Add the slopes from one `sweep`, for the sum of weights[qubit] times the marginals."""
    offsets, replies, pair_of, phases, turns, sources, messages = network
    size = 1 << 2 * layer
    known = first_slot(layer)
    rows = most_arcs(offsets, first, end) + 1
    steps = empty((layer + 1, 4, 4), np.complex128)
    own = empty((layer + 1, size), np.complex128)
    others = empty((rows, known), np.complex128)
    in_steps = empty((layer + 1, 4, 4), np.complex128)
    in_own = empty((layer + 1, size), np.complex128)
    in_others = empty((rows, known), np.complex128)
    tables = empty((layer + 1, size), np.complex128)
    slopes = empty(size, np.complex128)
    before = empty((rows, 2), np.complex128)
    ends = empty(4, np.complex128)
    in_ends = zeros(4, np.complex128)
    for qubit in range(first, end):
        start = offsets[qubit]
        degree = offsets[qubit + 1] - start
        incoming = messages[start : start + degree]
        write_own_weights(turns[qubit], layer, steps, own)
        write_products(incoming, known, others)
        _clear(in_own)
        _clear(in_others[: degree + 1])
        for earlier in range(layer + 1):
            _clear(in_steps[earlier])
        if layer == phases.shape[1]:
            for history in range(size):
                slopes[history] = weights[qubit]
            given = own[layer], others[degree], steps[layer, 1]
            in_given = in_own[layer], in_others[degree], in_steps[layer, 1]
            _through_weighted(slopes, given, sources, layer, in_given)
        for at in range(degree if layer < phases.shape[1] else 0):
            pair = pair_of[start + at]
            phase = phases[pair, layer]
            for history in range(size):
                slopes[history] = in_messages[replies[start + at], known + history]
            write_ends(steps[layer], phase, ends)
            write_weighted(own[layer], others[at], ends, sources, layer, tables[0])
            _through_couplings(tables, phases[pair], layer, slopes, found.couplings[pair])
            given = own[layer], others[at], ends
            _through_weighted(slopes, given, sources, layer, (in_own[layer], in_others[at], in_ends))
            for digit in range(4):
                in_zeros = in_ends[digit] * phase
                in_ones = in_ends[digit] * phase.conjugate()
                in_ends[digit] = 0
                in_steps[layer, 0, digit] += in_zeros
                in_steps[layer, 1, digit] += in_ones
                change = in_zeros * steps[layer, 0, digit] - in_ones * steps[layer, 1, digit]
                found.couplings[pair, layer] += change.imag
        _through_products(incoming, others, in_others, before, in_messages[start : start + degree])
        _through_own_weights(steps, own, in_own, in_steps)
        _through_steps(steps, in_steps, found.torques[qubit])
