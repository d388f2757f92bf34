"""How a state lies in memory: [vector, real or imaginary, lane], with the vectors in rows."""

from qiskit_qgnn.simulator.simd import Vector, flip, lane_qubits, load, splat, store
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.compiled import inlined

ROW_QUBITS = 6


@inlined
def split_qubits(state: Floats, num_qubits: int) -> tuple[int, int]:
    """How many qubits index the vectors, and how many of those index a vector within its row."""
    vector_qubits = max(num_qubits - lane_qubits(state), 0)
    return vector_qubits, min(vector_qubits, ROW_QUBITS)


@inlined
def load_complex(array: Floats, index: int) -> tuple[Vector, Vector]:
    return load(array, 2 * index), load(array, 2 * index + 1)


@inlined
def store_complex(array: Floats, index: int, value: tuple[Vector, Vector]) -> None:
    store(array, 2 * index, value[0])
    store(array, 2 * index + 1, value[1])


@inlined
def times(a: tuple[Vector, Vector], b: tuple[Vector, Vector]) -> tuple[Vector, Vector]:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


@inlined
def double_by(table: Floats, start: int, count: int, factor: tuple[Vector, Vector]) -> None:
    """After `count` entries from `start`, write the same again times a factor."""
    for at in range(start, start + count):
        store_complex(table, at + count, times(load_complex(table, at), factor))


@inlined
def multiply_halves(table: Floats, half: int) -> None:
    """Multiply each of the second `half` entries by its counterpart among the first."""
    for at in range(half):
        store_complex(table, half + at, times(load_complex(table, half + at), load_complex(table, at)))


@inlined
def fold_half(sums: Floats, start: int, half: int) -> Vector:
    """Add the upper half of a stretch of real vectors to its lower half. Returns the upper half's total."""
    upper = splat(sums, 0.0)
    for at in range(start, start + half):
        entry = load(sums, at + half)
        upper = upper + entry
        store(sums, at, load(sums, at) + entry)
    return upper


@inlined
def flip_lanes(vector: Vector, mask: int) -> Vector:
    """Exchange the lanes that differ in the qubits of the mask."""
    vector = flip(vector, 0) if mask & 1 else vector
    vector = flip(vector, 1) if mask & 2 else vector
    vector = flip(vector, 2) if mask & 4 else vector
    return flip(vector, 3) if mask & 8 else vector
