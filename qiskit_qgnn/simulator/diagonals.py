"""Tables of any diagonal of one- and two-qubit terms, and the sums that its gradient needs.

A basis state x gets the product of factors[i, j] over the i >= j that are both set in it. A table covers the lanes'
qubits and `count` more from `first`. It comes from doubling, one qubit at a time, and the sums come from halving.
"""

from qiskit_qgnn.simulator.layout import double_by, fold_half, multiply_halves
from qiskit_qgnn.simulator.simd import Vector, lane_qubits, load, splat, store
from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.compiled import inlined


@inlined
def product(a: complex, b: complex) -> complex:
    """`a * b`, without the care for infinities that takes long to compile."""
    return complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


@inlined
def spread(like: Floats, number: complex) -> tuple[Vector, Vector]:
    return splat(like, number.real), splat(like, number.imag)


@inlined
def put_lane(table: Floats, at: int, lane: int, number: complex) -> None:
    table[at, 0, lane] = number.real
    table[at, 1, lane] = number.imag


@inlined
def lane_of(table: Floats, at: int, lane: int) -> complex:
    return complex(table[at, 0, lane], table[at, 1, lane])


@inlined
def _double_lanes(table: Floats, at: int, start: int, factors: Complexes, qubit: int, others: int) -> None:
    """From the lane `start`, write what setting `qubit` multiplies each state of the lowest `others` by."""
    put_lane(table, at, start, factors[qubit, qubit])
    for other in range(others):
        for lane in range(start, start + (1 << other)):
            put_lane(table, at, lane + (1 << other), product(lane_of(table, at, lane), factors[qubit, other]))


@inlined
def start_table(table: Floats, factors: Complexes, scale: complex) -> None:
    """The first entry: `scale` times the lanes' own factors."""
    put_lane(table, 0, 0, scale)
    for qubit in range(lane_qubits(table)):
        upper = 1 << qubit
        _double_lanes(table, 0, upper, factors, qubit, qubit)
        for lane in range(upper):
            put_lane(
                table, 0, upper + lane, product(lane_of(table, 0, lane), lane_of(table, 0, upper + lane))
            )


@inlined
def fill_table(table: Floats, factors: Complexes, first: int, count: int) -> None:
    """All the entries after the first."""
    for qubit in range(count):
        upper = 1 << qubit
        _double_lanes(table, upper, 0, factors, first + qubit, lane_qubits(table))
        for other in range(qubit):
            double_by(table, upper, 1 << other, spread(table, factors[first + qubit, first + other]))
        multiply_halves(table, upper)


@inlined
def _lane_sum(vector: Floats, mask: int) -> float:
    total = 0.0
    for lane in range(len(vector)):
        total += vector[lane] if lane & mask == mask else 0.0
    return total


@inlined
def write_moments(sums: Floats, first: int, count: int, vector: Floats, moments: Floats) -> None:
    """moments[i, j] gets the sum where i and j are both set, for each i of a table and each j up to it there.

    That uses up the real vectors in `sums`, and leaves their total in the first. `vector` is scratch.
    """
    for qubit in range(count - 1, -1, -1):
        own = first + qubit
        upper = 1 << qubit
        store(vector, 0, fold_half(sums, 0, upper))
        moments[own, own] = _lane_sum(vector, 0)
        for other in range(lane_qubits(sums)):
            moments[own, other] = _lane_sum(vector, 1 << other)
        for other in range(qubit - 1, -1, -1):
            store(vector, 0, fold_half(sums, upper, 1 << other))
            moments[own, first + other] = _lane_sum(vector, 0)


@inlined
def write_lane_moments(sums: Floats, vector: Floats, moments: Floats) -> None:
    """The same for the lanes' own qubits, from that total."""
    store(vector, 0, load(sums, 0))
    for own in range(min(len(moments), lane_qubits(sums))):
        for other in range(own + 1):
            moments[own, other] = _lane_sum(vector, 1 << own | 1 << other)
