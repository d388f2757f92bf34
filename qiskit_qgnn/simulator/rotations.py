"""One real rotation on every qubit, and its adjoint.

RY is applied without its cosine, as (a, b) -> (a - t b, b + t a) with t = tan(angle / 2): one fused
multiply-add for each number. The caller restores the scale. The rotation is real, so real and
imaginary vectors are treated alike: `start`, `stop` and `stride` count both.
"""

from qiskit_qgnn.simulator.simd import Vector, flip, lane_qubits, load, splat, store, total
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.compiled import inlined

# As many qubits a pass as sixteen registers hold: the adjoint pass carries two states.
FORWARD_QUBITS = 3
ADJOINT_QUBITS = 2


@inlined
def _turn(a: Vector, b: Vector, t: Vector) -> tuple[Vector, Vector]:
    return a - t * b, b + t * a


@inlined
def _turn_four(a: Vector, b: Vector, c: Vector, d: Vector, t: Vector) -> tuple[Vector, ...]:
    a, b = _turn(a, b, t)
    c, d = _turn(c, d, t)
    a, c = _turn(a, c, t)
    b, d = _turn(b, d, t)
    return a, b, c, d


@inlined
def _load_four(state: Floats, at: int, stride: int) -> tuple[Vector, ...]:
    return (
        load(state, at),
        load(state, at + stride),
        load(state, at + 2 * stride),
        load(state, at + 3 * stride),
    )


@inlined
def _store_four(state: Floats, at: int, stride: int, four: tuple[Vector, ...]) -> None:
    store(state, at, four[0])
    store(state, at + stride, four[1])
    store(state, at + 2 * stride, four[2])
    store(state, at + 3 * stride, four[3])


@inlined
def _spread(group: int, stride: int, qubits: int) -> int:
    """The first vector of a butterfly: `group` with zeros inserted for the qubits that turn."""
    return ((group & -stride) << qubits) | (group & (stride - 1))


@inlined
def rotate(state: Floats, start: int, stop: int, stride: int, qubits: int, tangent: float) -> None:
    """Rotate one to three neighbouring qubits, the lowest of which pairs vectors `stride` apart."""
    t = splat(state, tangent)
    if qubits == 3:
        for group in range(start >> 3, stop >> 3):
            at = _spread(group, stride, 3)
            a, b, c, d = _load_four(state, at, stride)
            e, f, g, h = _load_four(state, at + 4 * stride, stride)
            a, b, c, d = _turn_four(a, b, c, d, t)
            e, f, g, h = _turn_four(e, f, g, h, t)
            _store_four(state, at, stride, (a - t * e, b - t * f, c - t * g, d - t * h))
            _store_four(state, at + 4 * stride, stride, (e + t * a, f + t * b, g + t * c, h + t * d))
    elif qubits == 2:
        for group in range(start >> 2, stop >> 2):
            at = _spread(group, stride, 2)
            a, b, c, d = _load_four(state, at, stride)
            _store_four(state, at, stride, _turn_four(a, b, c, d, t))
    else:
        for group in range(start >> 1, stop >> 1):
            at = _spread(group, stride, 1)
            a, b = _turn(load(state, at), load(state, at + stride), t)
            store(state, at, a)
            store(state, at + stride, b)


@inlined
def unrotate(
    state: Floats, costate: Floats, start: int, stop: int, stride: int, qubits: int, tangent: float
) -> Vector:
    """Undo one or two qubits' rotation on both states. Returns Im <costate| sum of their Y |state>, by lane."""
    t = splat(state, -tangent)
    first = second = splat(state, 0.0)
    if qubits == 2:
        for group in range(start >> 2, stop >> 2):
            at = _spread(group, stride, 2)
            a, b, c, d = _load_four(state, at, stride)
            p, q, r, s = _load_four(costate, at, stride)
            first = first + (q + r) * (a - d)
            second = second + (s - p) * (b + c)
            _store_four(state, at, stride, _turn_four(a, b, c, d, t))
            _store_four(costate, at, stride, _turn_four(p, q, r, s, t))
    else:
        for group in range(start >> 1, stop >> 1):
            at = _spread(group, stride, 1)
            a, b = load(state, at), load(state, at + stride)
            p, q = load(costate, at), load(costate, at + stride)
            first = first + q * a
            second = second - p * b
            store(state, at, a - t * b)
            store(state, at + stride, b + t * a)
            store(costate, at, p - t * q)
            store(costate, at + stride, q + t * p)
    return first + second


@inlined
def set_lane_signs(signs: Floats, num_qubits: int) -> None:
    """signs[qubit, lane]: -1 where the qubit reads 0, +1 where it reads 1, and 0 for a spare qubit."""
    for qubit in range(3):
        for lane in range(signs.shape[1]):
            signs[qubit, lane] = 2 * (lane >> qubit & 1) - 1 if qubit < num_qubits else 0


@inlined
def lane_tangents(signs: Floats, tangent: float) -> tuple[Vector, ...]:
    t = splat(signs, tangent)
    return t * load(signs, 0), t * load(signs, 1), t * load(signs, 2)


@inlined
def rotate_lanes(vector: Vector, tangents: tuple[Vector, ...], qubits: int) -> Vector:
    """Rotate the two or three qubits that live inside a vector."""
    vector = vector + tangents[0] * flip(vector, 0)
    vector = vector + tangents[1] * flip(vector, 1)
    return vector + tangents[2] * flip(vector, 2) if qubits == 3 else vector


@inlined
def unrotate_lanes(
    state: Floats, costate: Floats, start: int, stop: int, signs: Floats, tangent: float
) -> float:
    """`unrotate` for the qubits that live inside a vector."""
    qubits = lane_qubits(state)
    tangents = lane_tangents(signs, -tangent)
    first = second = third = splat(state, 0.0)
    for at in range(start, stop):
        a, p = load(state, at), load(costate, at)
        first = first + p * flip(a, 0)
        second = second + p * flip(a, 1)
        if qubits == 3:
            third = third + p * flip(a, 2)
        store(state, at, rotate_lanes(a, tangents, qubits))
        store(costate, at, rotate_lanes(p, tangents, qubits))
    return total(first * load(signs, 0) + second * load(signs, 1) + third * load(signs, 2))
