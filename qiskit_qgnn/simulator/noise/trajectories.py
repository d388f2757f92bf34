"""States of layered circuits that differ only in their angles, one circuit in each vector lane.

A noisy run is such a family, because Pauli errors only flip the signs of later rotations.
"""

import numpy as np

from qiskit_qgnn.simulator.layout import double_by, load_complex, multiply_halves, store_complex, times
from qiskit_qgnn.simulator.simd import VECTOR_BYTES, load, splat, store
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel

LANES = VECTOR_BYTES // 4  # single precision, which is far finer than shot noise


@inlined
def _apply_local(state: Floats, qubit: int, gates: Floats, gate: int) -> None:
    top, bottom = load_complex(gates, 2 * gate), load_complex(gates, 2 * gate + 1)
    stride = 1 << qubit
    for pair in range(len(state) // 2):
        at = (pair & -stride) << 1 | pair & (stride - 1)
        (ar, ai), (br, bi) = load_complex(state, at), load_complex(state, at + stride)
        store(state, 2 * at, top[0] * ar - top[1] * ai - bottom[0] * br - bottom[1] * bi)
        store(state, 2 * at + 1, top[0] * ai + top[1] * ar - bottom[0] * bi + bottom[1] * br)
        store(state, 2 * (at + stride), bottom[0] * ar - bottom[1] * ai + top[0] * br + top[1] * bi)
        store(state, 2 * (at + stride) + 1, bottom[0] * ai + bottom[1] * ar + top[0] * bi - top[1] * br)


@inlined
def _apply_couplings(state: Floats, phases: Floats, n: int, couplings: Floats) -> None:
    """Build the diagonal by doubling, up to a global phase, and apply it."""
    one = splat(state, 1.0), splat(state, 0.0)
    store_complex(phases, 0, one)
    for qubit in range(n):
        # Setting a qubit gains exp(i angle) from each partner that reads 0, and the inverse from each that reads 1.
        gain, upper = one, 1 << qubit
        for other in range(n):
            gain = times(gain, load_complex(couplings, qubit * n + other))
        store_complex(phases, upper, gain)
        for other in range(qubit):
            real, imag = load_complex(couplings, qubit * n + other)
            inverse = real, one[1] - imag
            change = times(inverse, inverse)
            double_by(phases, upper, 1 << other, change)
        multiply_halves(phases, upper)
    for at in range(len(state)):
        store_complex(state, at, times(load_complex(state, at), load_complex(phases, at)))


@kernel
def run_lanes(state: Floats, phases: Floats, gates: Floats, couplings: Floats, used: Ints) -> None:
    """Leave the running sum of the probabilities in state[basis state, 0, lane].

    gates[layer, qubit, top or bottom, real or imaginary, lane] is the first column of a special unitary.
    couplings[layer, qubit, qubit, real or imaginary, lane] is exp(i angle) of the RZZ after it.
    used[layer, qubit] is 0 where there is no gate, and used[layer, n] where there is no coupling.
    """
    n = gates.shape[1]
    store_complex(state, 0, (splat(state, 1.0), splat(state, 0.0)))
    for qubit in range(n):
        top, bottom = load_complex(gates, 2 * qubit), load_complex(gates, 2 * qubit + 1)
        for at in range(1 << qubit):
            amplitude = load_complex(state, at)
            store_complex(state, at, times(amplitude, top))
            store_complex(state, at + (1 << qubit), times(amplitude, bottom))
    for layer in range(len(gates)):
        for qubit in range(n):
            if layer > 0 and used[layer, qubit]:
                _apply_local(state, qubit, gates, layer * n + qubit)
        if used[layer, n]:
            _apply_couplings(state, phases, n, couplings[layer])
    # Compensated, since a plain sum of singles would lose the small terms.
    running = lost = splat(state, 0.0)
    for at in range(len(state)):
        real, imag = load(state, 2 * at), load(state, 2 * at + 1)
        term = real * real + imag * imag - lost
        lost = (running + term) - running - term
        running = running + term
        store(state, 2 * at, running)


def sample_lanes(
    gates: Floats, couplings: Floats, used: Ints, uniforms: list[Floats], scratch: Floats
) -> list[Ints]:
    """For each lane, one basis state for each of its uniform numbers. `scratch` holds two states."""
    run_lanes(scratch[0], scratch[1], gates, couplings, used)
    sums = scratch[0, :, 0].T
    return [
        np.searchsorted(row, (draws * row[-1]).astype(np.float32))
        for row, draws in zip(sums, uniforms, strict=False)
    ]
