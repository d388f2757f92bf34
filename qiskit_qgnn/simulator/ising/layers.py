"""The compiled layers, forwards and backwards. A *vector* is [real or imaginary, basis state].

A rotation turns the top qubit, whose two halves are each in one piece, and writes the result interleaved. That moves
it to the bottom, so the same loop turns every qubit in turn, and leaves them in their order.
"""

import math
from typing import Any

import numpy as np

from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty


@inlined
def _double(table: Floats, size: int, cos: Any, sin: Any) -> None:
    """Add a top qubit, with the factor cos + i sin for its 0 and the conjugate for its 1."""
    real, imaginary = table[0, :size], table[1, :size]
    upper_real, upper_imaginary = table[0, size:], table[1, size:]
    for at in range(size):
        a, b = real[at], imaginary[at]
        real[at], imaginary[at] = a * cos - b * sin, b * cos + a * sin
        upper_real[at], upper_imaginary[at] = a * cos + b * sin, b * cos - a * sin


@kernel
def _write_phases(values: Floats, coupling: float, fields: Floats, phases: Floats, own: Floats) -> None:
    """Those of RZZ(coupling * values[i, j]) and RZ(fields[i]), one qubit after another. `own` is scratch."""
    number = phases.dtype.type
    phases[0, 0], phases[1, 0] = 1, 0
    for qubit in range(len(fields)):
        own[0, 0], own[1, 0] = math.cos(fields[qubit] / 2), -math.sin(fields[qubit] / 2)
        for other in range(qubit):
            half = coupling * values[other, qubit] / 2
            _double(own, 1 << other, number(math.cos(half)), number(-math.sin(half)))
        size = 1 << qubit
        real, imaginary, cos, sin = phases[0], phases[1], own[0], own[1]
        upper_real, upper_imaginary = phases[0, size:], phases[1, size:]
        for at in range(size):
            a, b = real[at], imaginary[at]
            real[at], imaginary[at] = a * cos[at] - b * sin[at], b * cos[at] + a * sin[at]
            upper_real[at], upper_imaginary[at] = a * cos[at] + b * sin[at], b * cos[at] - a * sin[at]


@kernel
def _multiply(vector: Floats, phases: Floats, is_inverse: bool) -> None:
    real, imaginary, cos, sin = vector[0], vector[1], phases[0], phases[1]
    sign = vector.dtype.type(-1 if is_inverse else 1)
    for at in range(len(real)):
        a, b = real[at], imaginary[at]
        real[at] = a * cos[at] - b * sign * sin[at]
        imaginary[at] = b * cos[at] + a * sign * sin[at]


@kernel
def _turn_top(vector: Floats, keep: complex, flip: complex, out: Floats) -> None:
    """By the matrix whose first column is (keep, flip), and whose determinant is 1."""
    number = vector.dtype.type
    kr, ki, fr, fi = number(keep.real), number(keep.imag), number(flip.real), number(flip.imag)
    half = vector.shape[1] // 2
    low_real, low_imaginary = vector[0], vector[1]
    high_real, high_imaginary = vector[0, half:], vector[1, half:]
    real, imaginary = out[0], out[1]
    # Two loops, since the compiler puts only one interleaved store in vectors.
    for at in range(half):
        a, b, c, d = low_real[at], low_imaginary[at], high_real[at], high_imaginary[at]
        real[2 * at] = kr * a - ki * b - fr * c - fi * d
        real[2 * at + 1] = fr * a - fi * b + kr * c + ki * d
    for at in range(half):
        a, b, c, d = low_real[at], low_imaginary[at], high_real[at], high_imaginary[at]
        imaginary[2 * at] = kr * b + ki * a - fr * d + fi * c
        imaginary[2 * at + 1] = fr * b + fi * a + kr * d - ki * c


@kernel
def evolve(values: Floats, couplings: Floats, fields: Floats, columns: Complexes, work: Floats) -> Floats:
    """The final vector, which is a part of work[3, 2, basis state].

    `values` is [qubit, qubit], `couplings` [layer] and `fields` [layer, qubit]. columns[1 + layer] is the first
    column of each rotation, after that of the start.
    """
    vector, spare, phases = work[0], work[1], work[2]
    num_qubits = len(values)
    vector[0, 0], vector[1, 0] = 1, 0
    for qubit in range(num_qubits):
        for at in range(1 << qubit):
            amplitude = complex(vector[0, at], vector[1, at])
            for bit in range(2):
                product = amplitude * columns[0, bit]
                vector[0, at + (bit << qubit)], vector[1, at + (bit << qubit)] = product.real, product.imag
    for layer in range(len(couplings)):
        _write_phases(values, couplings[layer], fields[layer], phases, spare)
        _multiply(vector, phases, False)
        for _ in range(num_qubits):
            _turn_top(vector, columns[1 + layer, 0], columns[1 + layer, 1], spare)
            vector, spare = spare, vector
    return vector


@kernel
def _fold(numbers: Floats, differences: Floats) -> float:
    """Their sum. differences[qubit] gets that where its bit is 0, less that where it is 1. It uses them up."""
    for qubit in range(len(differences) - 1, -1, -1):
        half = 1 << qubit
        upper = numbers[half:]
        for at in range(half):
            numbers[at], upper[at] = numbers[at] + upper[at], numbers[at] - upper[at]
        differences[qubit] = _total(upper[:half])
    return numbers[0]


@inlined
def _total(numbers: Floats) -> float:
    """Of a power of two of numbers, by halves, which the compiler can put in vectors. It uses them up."""
    half = len(numbers) // 2
    while half:
        upper = numbers[half:]
        for at in range(half):
            numbers[at] += upper[at]
        half //= 2
    return numbers[0]


@kernel
def _add_top_slopes(vector: Floats, costate: Floats, sums: Floats) -> None:
    """sums[axis] gets the terms of Im <costate| X, Y or Z of the top qubit |vector>."""
    half = vector.shape[1] // 2
    a, b, c, d = vector[0], vector[1], vector[0, half:], vector[1, half:]
    p, q, r, s = costate[0], costate[1], costate[0, half:], costate[1, half:]
    x, y, z = sums[0], sums[1], sums[2]
    for at in range(half):
        x[at] += p[at] * d[at] - q[at] * c[at] + r[at] * b[at] - s[at] * a[at]
    for at in range(half):
        y[at] += r[at] * a[at] + s[at] * b[at] - p[at] * c[at] - q[at] * d[at]
    for at in range(half):
        z[at] += p[at] * b[at] - q[at] * a[at] - r[at] * d[at] + s[at] * c[at]


@kernel
def _write_energies(values: Floats, energies: Floats, own: Floats) -> None:
    """The sum of values[i, j] Z Z over the pairs. `own` is scratch."""
    energies[0] = 0
    for qubit in range(len(values)):
        own[0] = 0
        for other in range(qubit):
            for at in range(1 << other):
                own[at + (1 << other)] = own[at] - values[other, qubit]
                own[at] += values[other, qubit]
        for at in range(1 << qubit):
            energies[at + (1 << qubit)] = energies[at] - own[at]
            energies[at] += own[at]


@kernel
def slopes(
    values: Floats, couplings: Floats, fields: Floats, columns: Complexes, work: Floats
) -> tuple[Floats, Floats, Floats]:
    """In the couplings, the fields, and [1 + layer, axis]: in a last turn of every qubit about that axis.

    work[7, 2, basis state] starts with the final vector, and then the observable times it.
    """
    vector, costate, spare, phases, energies = work[0], work[1], work[2], work[3], work[4, 0]
    sums = work[5:].reshape(4, -1)
    num_qubits = len(values)
    half = len(energies) // 2
    in_couplings = empty(len(couplings), np.float64)
    in_fields = empty(fields.shape, np.float64)
    in_turns = empty((len(columns), 3), np.float64)
    _write_energies(values, energies, spare[0])
    for layer in range(len(couplings) - 1, -2, -1):
        for axis in range(3):
            for at in range(half):
                sums[axis, at] = 0
        keep, flip = columns[1 + layer, 0].conjugate(), -columns[1 + layer, 1]
        for _ in range(num_qubits):
            _add_top_slopes(vector, costate, sums)
            _turn_top(vector, keep, flip, spare)
            _turn_top(costate, keep, flip, vector)
            vector, costate, spare = spare, vector, costate
        for axis in range(3):
            in_turns[1 + layer, axis] = _total(sums[axis, :half])
        if layer < 0:
            break
        overlaps, weighted = sums[0], sums[1]
        for at in range(len(energies)):
            overlaps[at] = costate[0, at] * vector[1, at] - costate[1, at] * vector[0, at]
            weighted[at] = overlaps[at] * energies[at]
        in_couplings[layer] = _total(weighted)
        _fold(overlaps, in_fields[layer])
        _write_phases(values, couplings[layer], fields[layer], phases, spare)
        _multiply(vector, phases, True)
        _multiply(costate, phases, True)
    return in_couplings, in_fields, in_turns
