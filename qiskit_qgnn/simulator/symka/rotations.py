"""One real rotation on every qubit, and its adjoint.

RY is applied without its cosine, as (a, b) -> (a - t b, b + t a) with t = tan(angle / 2): one fused
multiply-add for each number. The caller restores the scale. The rotation is real, so real and
imaginary vectors are treated alike: `start`, `stop` and `stride` count both.
"""

from qiskit_qgnn.simulator.simd import (
    MOST_LANE_QUBITS,
    VECTOR_BYTES,
    Vector,
    flip,
    lane_qubits,
    load,
    splat,
    store,
    total,
)
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty

# As many qubits a pass as the registers hold: 16 of them, or 32 with AVX-512. The adjoint carries two states.
# A fourth qubit would fit going forwards, but its 16 streams evict each other from the nearest cache.
FORWARD_QUBITS = 3
ADJOINT_QUBITS = 3 if VECTOR_BYTES == 64 else 2

Four = tuple[Vector, Vector, Vector, Vector]


@inlined
def start_amplitude(cos: float, sin: float, n: int, k: int) -> float:
    """Of a state with k of n qubits set, after one RY on each |0>. `cos` and `sin` are of half its angle."""
    return cos ** float(n - k) * sin ** float(k)


@inlined
def start_slope(cos: float, sin: float, n: int, k: int) -> float:
    """The derivative of `start_amplitude` in half the angle."""
    return start_amplitude(cos, sin, n, k) * (k * cos / sin - (n - k) * sin / cos)


@inlined
def turn(a: Vector, b: Vector, t: Vector) -> tuple[Vector, Vector]:
    return a - t * b, b + t * a


@inlined
def _turn_four(four: Four, t: Vector) -> Four:
    a, b, c, d = four
    a, b = turn(a, b, t)
    c, d = turn(c, d, t)
    a, c = turn(a, c, t)
    b, d = turn(b, d, t)
    return a, b, c, d


@inlined
def _turn_fours(low: Four, high: Four, t: Vector) -> tuple[Four, Four]:
    """Rotate the qubit that tells two groups apart."""
    a, b, c, d = low
    e, f, g, h = high
    return (a - t * e, b - t * f, c - t * g, d - t * h), (e + t * a, f + t * b, g + t * c, h + t * d)


@inlined
def _load_four(state: Floats, at: int, stride: int) -> Four:
    return (
        load(state, at),
        load(state, at + stride),
        load(state, at + 2 * stride),
        load(state, at + 3 * stride),
    )


@inlined
def _store_four(state: Floats, at: int, stride: int, four: Four) -> None:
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
    """Rotate up to `FORWARD_QUBITS` neighbouring qubits, the lowest of which pairs vectors `stride` apart."""
    t = splat(state, tangent)
    if qubits == 3:
        for group in range(start >> 3, stop >> 3):
            at = _spread(group, stride, 3)
            low = _turn_four(_load_four(state, at, stride), t)
            high = _turn_four(_load_four(state, at + 4 * stride, stride), t)
            low, high = _turn_fours(low, high, t)
            _store_four(state, at, stride, low)
            _store_four(state, at + 4 * stride, stride, high)
    elif qubits == 2:
        for group in range(start >> 2, stop >> 2):
            at = _spread(group, stride, 2)
            _store_four(state, at, stride, _turn_four(_load_four(state, at, stride), t))
    else:
        for group in range(start >> 1, stop >> 1):
            at = _spread(group, stride, 1)
            a, b = turn(load(state, at), load(state, at + stride), t)
            store(state, at, a)
            store(state, at + stride, b)


@inlined
def _overlap_four(kets: Four, bras: Four) -> Vector:
    a, b, c, d = kets
    p, q, r, s = bras
    return (q + r) * (a - d) + (s - p) * (b + c)


@inlined
def _dot_four(kets: Four, bras: Four) -> Vector:
    return kets[0] * bras[0] + kets[1] * bras[1] + kets[2] * bras[2] + kets[3] * bras[3]


@inlined
def unrotate(
    state: Floats, costate: Floats, start: int, stop: int, stride: int, qubits: int, tangent: float
) -> Vector:
    """Undo up to `ADJOINT_QUBITS` rotations on both states. Returns Im <costate| sum of their Y |state>, by lane."""
    t = splat(state, -tangent)
    first = second = splat(state, 0.0)
    if ADJOINT_QUBITS == 3 and qubits == 3:
        for group in range(start >> 3, stop >> 3):
            low = _spread(group, stride, 3)
            high = low + 4 * stride
            low_kets, high_kets = _load_four(state, low, stride), _load_four(state, high, stride)
            low_bras, high_bras = _load_four(costate, low, stride), _load_four(costate, high, stride)
            first = first + (_overlap_four(low_kets, low_bras) + _dot_four(low_kets, high_bras))
            second = second + (_overlap_four(high_kets, high_bras) - _dot_four(high_kets, low_bras))
            low_kets, high_kets = _turn_fours(_turn_four(low_kets, t), _turn_four(high_kets, t), t)
            low_bras, high_bras = _turn_fours(_turn_four(low_bras, t), _turn_four(high_bras, t), t)
            _store_four(state, low, stride, low_kets)
            _store_four(state, high, stride, high_kets)
            _store_four(costate, low, stride, low_bras)
            _store_four(costate, high, stride, high_bras)
    elif qubits == 2:
        for group in range(start >> 2, stop >> 2):
            at = _spread(group, stride, 2)
            kets, bras = _load_four(state, at, stride), _load_four(costate, at, stride)
            first = first + _overlap_four(kets, bras)
            _store_four(state, at, stride, _turn_four(kets, t))
            _store_four(costate, at, stride, _turn_four(bras, t))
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


@kernel
def lane_signs(like: Floats, num_qubits: int) -> Floats:
    """[qubit, lane]: -1 where the qubit reads 0, +1 where it reads 1, and 0 for a spare qubit."""
    signs = empty((MOST_LANE_QUBITS, 1 << lane_qubits(like)), like.dtype)
    for qubit in range(MOST_LANE_QUBITS):
        for lane in range(signs.shape[1]):
            signs[qubit, lane] = 2 * (lane >> qubit & 1) - 1 if qubit < num_qubits else 0
    return signs


@inlined
def lane_tangents(signs: Floats, tangent: float) -> tuple[Vector, ...]:
    t = splat(signs, tangent)
    return t * load(signs, 0), t * load(signs, 1), t * load(signs, 2), t * load(signs, 3)


@inlined
def rotate_lanes(vector: Vector, tangents: tuple[Vector, ...], qubits: int) -> Vector:
    """Rotate the two to four qubits that live inside a vector."""
    vector = vector + tangents[0] * flip(vector, 0)
    vector = vector + tangents[1] * flip(vector, 1)
    if qubits > 2:
        vector = vector + tangents[2] * flip(vector, 2)
    if qubits > 3:
        vector = vector + tangents[3] * flip(vector, 3)
    return vector


@inlined
def unrotate_lanes(
    state: Floats, costate: Floats, start: int, stop: int, signs: Floats, tangent: float
) -> float:
    """`unrotate` for the qubits that live inside a vector."""
    qubits = lane_qubits(state)
    tangents = lane_tangents(signs, -tangent)
    first = second = third = fourth = splat(state, 0.0)
    for at in range(start, stop):
        a, p = load(state, at), load(costate, at)
        first = first + p * flip(a, 0)
        second = second + p * flip(a, 1)
        if qubits > 2:
            third = third + p * flip(a, 2)
        if qubits > 3:
            fourth = fourth + p * flip(a, 3)
        store(state, at, rotate_lanes(a, tangents, qubits))
        store(costate, at, rotate_lanes(p, tangents, qubits))
    return total(
        first * load(signs, 0) + second * load(signs, 1) + third * load(signs, 2) + fourth * load(signs, 3)
    )
