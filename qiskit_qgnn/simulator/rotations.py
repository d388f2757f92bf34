"""A real rotation of each qubit, and its adjoint.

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
)
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty

# As many qubits a pass as the registers hold: 16 of them, or 32 with AVX-512. The adjoint carries two states.
# A fourth qubit would fit going forwards, but its 16 streams evict each other from the nearest cache.
FORWARD_QUBITS = 3
ADJOINT_QUBITS = 3 if VECTOR_BYTES == 64 else 2

Four = tuple[Vector, Vector, Vector, Vector]
Three = tuple[float, float, float]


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
def _turn_four(four: Four, lower: Vector, upper: Vector) -> Four:
    a, b, c, d = four
    a, b = turn(a, b, lower)
    c, d = turn(c, d, lower)
    a, c = turn(a, c, upper)
    b, d = turn(b, d, upper)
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
def rotate(state: Floats, start: int, stop: int, stride: int, qubits: int, tangents: Three) -> None:
    """Rotate up to `FORWARD_QUBITS` neighbouring qubits, the lowest of which pairs vectors `stride` apart."""
    t, u, v = splat(state, tangents[0]), splat(state, tangents[1]), splat(state, tangents[2])
    if qubits == 3:
        for group in range(start >> 3, stop >> 3):
            at = _spread(group, stride, 3)
            low = _turn_four(_load_four(state, at, stride), t, u)
            high = _turn_four(_load_four(state, at + 4 * stride, stride), t, u)
            low, high = _turn_fours(low, high, v)
            _store_four(state, at, stride, low)
            _store_four(state, at + 4 * stride, stride, high)
    elif qubits == 2:
        for group in range(start >> 2, stop >> 2):
            at = _spread(group, stride, 2)
            _store_four(state, at, stride, _turn_four(_load_four(state, at, stride), t, u))
    else:
        for group in range(start >> 1, stop >> 1):
            at = _spread(group, stride, 1)
            a, b = turn(load(state, at), load(state, at + stride), t)
            store(state, at, a)
            store(state, at + stride, b)


@inlined
def alike(tangent: float) -> Three:
    return tangent, tangent, tangent


@inlined
def _overlaps_four(kets: Four, bras: Four) -> tuple[Vector, Vector]:
    a, b, c, d = kets
    p, q, r, s = bras
    return q * a - p * b + s * c - r * d, r * a - p * c + s * b - q * d


@inlined
def _dot_four(kets: Four, bras: Four) -> Vector:
    return kets[0] * bras[0] + kets[1] * bras[1] + kets[2] * bras[2] + kets[3] * bras[3]


@inlined
def unrotate(
    state: Floats, costate: Floats, start: int, stop: int, stride: int, qubits: int, tangents: Three
) -> tuple[Vector, Vector, Vector]:
    """Undo up to `ADJOINT_QUBITS` rotations on both states. Returns Im <costate| Y |state> of each, by lane."""
    t, u, v = splat(state, -tangents[0]), splat(state, -tangents[1]), splat(state, -tangents[2])
    first = second = third = splat(state, 0.0)
    if ADJOINT_QUBITS == 3 and qubits == 3:
        for group in range(start >> 3, stop >> 3):
            low = _spread(group, stride, 3)
            high = low + 4 * stride
            low_kets, high_kets = _load_four(state, low, stride), _load_four(state, high, stride)
            low_bras, high_bras = _load_four(costate, low, stride), _load_four(costate, high, stride)
            of_low, of_high = _overlaps_four(low_kets, low_bras), _overlaps_four(high_kets, high_bras)
            first = first + (of_low[0] + of_high[0])
            second = second + (of_low[1] + of_high[1])
            third = third + (_dot_four(low_kets, high_bras) - _dot_four(high_kets, low_bras))
            low_kets, high_kets = _turn_fours(_turn_four(low_kets, t, u), _turn_four(high_kets, t, u), v)
            low_bras, high_bras = _turn_fours(_turn_four(low_bras, t, u), _turn_four(high_bras, t, u), v)
            _store_four(state, low, stride, low_kets)
            _store_four(state, high, stride, high_kets)
            _store_four(costate, low, stride, low_bras)
            _store_four(costate, high, stride, high_bras)
    elif qubits == 2:
        for group in range(start >> 2, stop >> 2):
            at = _spread(group, stride, 2)
            kets, bras = _load_four(state, at, stride), _load_four(costate, at, stride)
            overlaps = _overlaps_four(kets, bras)
            first = first + overlaps[0]
            second = second + overlaps[1]
            _store_four(state, at, stride, _turn_four(kets, t, u))
            _store_four(costate, at, stride, _turn_four(bras, t, u))
    else:
        for group in range(start >> 1, stop >> 1):
            at = _spread(group, stride, 1)
            a, b = load(state, at), load(state, at + stride)
            p, q = load(costate, at), load(costate, at + stride)
            first = first + (q * a - p * b)
            store(state, at, a - t * b)
            store(state, at + stride, b + t * a)
            store(costate, at, p - t * q)
            store(costate, at + stride, q + t * p)
    return first, second, third


@inlined
def summed(overlaps: tuple[Vector, Vector, Vector]) -> Vector:
    return overlaps[0] + overlaps[1] + overlaps[2]


@kernel
def lane_signs(like: Floats, num_qubits: int) -> Floats:
    """[qubit, lane]: -1 where the qubit reads 0, +1 where it reads 1, and 0 for a spare qubit."""
    signs = empty((MOST_LANE_QUBITS, 1 << lane_qubits(like)), like.dtype)
    for qubit in range(MOST_LANE_QUBITS):
        for lane in range(signs.shape[1]):
            signs[qubit, lane] = 2 * (lane >> qubit & 1) - 1 if qubit < num_qubits else 0
    return signs


@inlined
def lane_tangents(signs: Floats, tangents: tuple[float, float, float, float]) -> Four:
    return (
        splat(signs, tangents[0]) * load(signs, 0),
        splat(signs, tangents[1]) * load(signs, 1),
        splat(signs, tangents[2]) * load(signs, 2),
        splat(signs, tangents[3]) * load(signs, 3),
    )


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
    state: Floats, costate: Floats, start: int, stop: int, signs: Floats, inverse: Four
) -> Four:
    """`unrotate` for the qubits that live inside a vector, given the `lane_tangents` of the inverse."""
    qubits = lane_qubits(state)
    first = second = third = fourth = splat(state, 0.0)
    for at in range(start, stop):
        a, p = load(state, at), load(costate, at)
        first = first + p * flip(a, 0)
        second = second + p * flip(a, 1)
        if qubits > 2:
            third = third + p * flip(a, 2)
        if qubits > 3:
            fourth = fourth + p * flip(a, 3)
        store(state, at, rotate_lanes(a, inverse, qubits))
        store(costate, at, rotate_lanes(p, inverse, qubits))
    return first * load(signs, 0), second * load(signs, 1), third * load(signs, 2), fourth * load(signs, 3)
