"""Half the work for a *mirrored* circuit, which has only RZZ and RX after |+>, as QAOA for max-cut does.

Each of its amplitudes equals that of the opposite bit string, so the sweeps run on the half where the top qubit reads
0. The other half is that one backwards. Between a step's diagonal and its RY gates, a basis state has also gained a
factor of i or -i for each set bit.
"""

from qiskit_qgnn.simulator.diagonals import product, put_lane
from qiskit_qgnn.simulator.layout import ROW_QUBITS, flip_lanes, load_complex, store_complex, times
from qiskit_qgnn.simulator.simd import MOST_LANE_QUBITS, Vector, lane_qubits, popcount, splat, total
from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty

LEAST_MIRRORED = MOST_LANE_QUBITS + ROW_QUBITS + 1  # qubits, so that a half has whole rows

Pair = tuple[Vector, Vector]


@inlined
def _backwards(state: Floats, entry: Pair) -> Pair:
    every = (1 << lane_qubits(state)) - 1
    return flip_lanes(entry[0], every), flip_lanes(entry[1], every)


@kernel
def unfold(state: Floats) -> None:
    """Write the upper half. Its phases are right only after the last step."""
    for at in range(len(state) >> 1):
        store_complex(state, len(state) - 1 - at, _backwards(state, load_complex(state, at)))


@kernel
def fold(costate: Floats) -> None:
    """Add the upper half to the lower, which then gives the slopes of the whole."""
    for at in range(len(costate) >> 1):
        real, imag = load_complex(costate, at)
        upper = _backwards(costate, load_complex(costate, len(costate) - 1 - at))
        store_complex(costate, at, (real + upper[0], imag + upper[1]))


@kernel
def _factors(half: Floats, before: Complexes) -> Floats:
    """[parity of a vector's number]: what turns its amplitudes into those of the opposite bit strings."""
    whole = 1 + 0j
    for qubit in range(len(before)):
        whole = product(whole, before[qubit])
    factors = empty((2, 2, half.shape[2]), half.dtype)
    for parity in range(2):
        for lane in range(half.shape[2]):
            sign = 1.0 - 2 * ((parity + popcount(lane)) & 1)
            put_lane(factors, parity, lane, product(whole, complex(sign)))
    return factors


@inlined
def _turn_ends(half: Floats, at: int, factors: Floats, t: Vector) -> tuple[Pair, Pair]:
    """Rotate a vector and its counterpart from the end. Returns what the first was, and its partner."""
    end = len(half) - 1 - at
    own, other = load_complex(half, at), load_complex(half, end)
    partner = _backwards(half, times(other, load_complex(factors, popcount(end) & 1)))
    of_other = _backwards(half, times(own, load_complex(factors, popcount(at) & 1)))
    store_complex(half, at, (own[0] - t * partner[0], own[1] - t * partner[1]))
    store_complex(half, end, (other[0] - t * of_other[0], other[1] - t * of_other[1]))
    return own, partner


@kernel
def rotate_top(half: Floats, before: Complexes, tangent: float) -> None:
    """The top qubit's RY, without its cosine. `before` is the step's, for the circuit's own qubits."""
    factors = _factors(half, before)
    for at in range(len(half) >> 1):
        _turn_ends(half, at, factors, splat(half, tangent))


@kernel
def unrotate_top(half: Floats, costate: Floats, before: Complexes, tangent: float) -> float:
    """Undo that on both states, and give its slope."""
    factors = _factors(half, before)
    t = splat(half, -tangent)
    slope = splat(half, 0.0)
    for at in range(len(half) >> 1):
        a, b = _turn_ends(half, at, factors, t)
        p, q = _turn_ends(costate, at, factors, t)
        slope = slope + (q[0] * a[0] + q[1] * a[1] - p[0] * b[0] - p[1] * b[1])
    return total(slope)
