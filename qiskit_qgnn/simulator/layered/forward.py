"""The states of layered circuits of one size. A block is rotated as soon as its rows are done, while it is in cache."""

import numpy as np

from qiskit_qgnn.simulator.diagonals import lane_of, product, put_lane, spread
from qiskit_qgnn.simulator.layered.mirror import rotate_top, unfold
from qiskit_qgnn.simulator.layered.steps import (
    Tables,
    allocate_steps,
    allocate_tables,
    write_row,
    write_steps,
    write_tables,
)
from qiskit_qgnn.simulator.layout import flip_lanes, load_complex, split_qubits, store_complex, times
from qiskit_qgnn.simulator.rotations import FORWARD_QUBITS, lane_signs, lane_tangents, rotate, rotate_lanes
from qiskit_qgnn.simulator.simd import lane_qubits, load, splat, total
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty


@inlined
def _write_product(table: Floats, start: Complexes, first: int, count: int) -> None:
    """Extend the first entry by the starts of `count` qubits from `first`."""
    for qubit in range(count):
        zero, one = spread(table, start[first + qubit, 0]), spread(table, start[first + qubit, 1])
        for at in range(1 << qubit):
            entry = load_complex(table, at)
            store_complex(table, at, times(entry, zero))
            store_complex(table, at + (1 << qubit), times(entry, one))


@kernel
def _write_start(state: Floats, start: Complexes, num_qubits: int) -> None:
    put_lane(state, 0, 0, start[num_qubits, 0])  # 1, unless that qubit is a mirrored circuit's top
    for qubit in range(lane_qubits(state)):
        for lane in range(1 << qubit):
            entry = lane_of(state, 0, lane)
            put_lane(state, 0, lane, product(entry, start[qubit, 0]))
            put_lane(state, 0, lane + (1 << qubit), product(entry, start[qubit, 1]))
    _write_product(state, start, lane_qubits(state), split_qubits(state, num_qubits)[0])


@kernel
def _step(state: Floats, tables: Tables, signs: Floats, tangents: Floats, num_qubits: int) -> None:
    lane_bits = lane_qubits(state)
    vector_qubits, row_qubits = split_qubits(state, num_qubits)
    of_lanes = lane_tangents(signs, (tangents[0], tangents[1], tangents[2], tangents[3]))
    for row in range(len(tables.by_row)):
        write_row(tables, row, row_qubits)
        for offset in range(1 << row_qubits):
            at = (row << row_qubits) + offset
            phase = times(load_complex(tables.in_row, offset), load_complex(tables.of_row, offset))
            real, imag = times(load_complex(state, at), phase)
            store_complex(
                state, at, (rotate_lanes(real, of_lanes, lane_bits), rotate_lanes(imag, of_lanes, lane_bits))
            )
        stop = (row + 1) << row_qubits
        for low in range(0, vector_qubits, FORWARD_QUBITS):
            qubits = min(FORWARD_QUBITS, vector_qubits - low)
            block = 1 << max(low + qubits, row_qubits)
            if stop & (block - 1):
                break
            own = tangents[lane_bits + low], tangents[lane_bits + low + 1], tangents[lane_bits + low + 2]
            if own[0] or own[1] or own[2]:
                rotate(state, 2 * (stop - block), 2 * stop, 2 << low, qubits, own)


@kernel
def advance(
    states: Floats, couplings: Floats, turns: Complexes, first: int, end: int, is_mirrored: bool
) -> None:
    """Run these steps of each circuit. Step 0 is the start, and the one past the last layer changes only phases.

    `couplings` is [circuit, qubit, lower qubit, layer], and `turns` [circuit, qubit, 1 + layer, 2].
    """
    _, num_qubits, _, layers = couplings.shape
    steps = allocate_steps(num_qubits, layers)
    swept_qubits = num_qubits - is_mirrored
    tables = allocate_tables(states, num_qubits, swept_qubits)
    signs = lane_signs(states, num_qubits)
    at_rest = allocate_steps(num_qubits, 0).tangents[0]
    for index in range(len(states)):
        swept = states[index, : states.shape[1] >> is_mirrored]
        write_steps(steps, turns[index])
        if not first:
            _write_start(swept, steps.start, swept_qubits)
        for layer in range(max(first, 1), end):
            write_tables(tables, steps, couplings[index], layer, False)
            _step(swept, tables, signs, steps.tangents[layer] if layer <= layers else at_rest, swept_qubits)
            if is_mirrored and layer <= layers:
                rotate_top(swept, steps.before[layer, :num_qubits], steps.tangents[layer, swept_qubits])
        if is_mirrored:
            unfold(states[index])


@kernel
def overlaps(state: Floats, other: Floats, signs: Floats, qubit: int) -> tuple[float, float, float, float]:
    """The real part of <other| P |state> for that qubit's X, Y and Z, and then the imaginary part for X."""
    lane_bits = lane_qubits(state)
    stride = 1 << (qubit - lane_bits) if qubit >= lane_bits else 0
    x_real = x_imag = y_real = z_real = splat(state, 0.0)
    for at in range(len(state)):
        real, imag = load_complex(state, at ^ stride)
        if stride:
            sign = splat(state, 1.0 if at & stride else -1.0)
        else:
            sign = load(signs, qubit)
            real, imag = flip_lanes(real, 1 << qubit), flip_lanes(imag, 1 << qubit)
        own = load_complex(state, at)
        bra = load_complex(other, at)
        along = bra[0] * real + bra[1] * imag
        across = bra[0] * imag - bra[1] * real
        x_real = x_real + along
        x_imag = x_imag + across
        y_real = y_real - sign * across
        z_real = z_real - sign * (bra[0] * own[0] + bra[1] * own[1])
    return total(x_real), total(y_real), total(z_real), total(x_imag)


@kernel
def read_vectors(states: Floats, num_qubits: int, circuits: Ints, qubits: Ints) -> Floats:
    """[k, axis]: the vector of qubits[k] in circuits[k]."""
    signs = lane_signs(states, num_qubits)
    vectors = empty((len(qubits), 3), np.float64)
    for at in range(len(qubits)):
        state = states[circuits[at]]
        vectors[at, 0], vectors[at, 1], vectors[at, 2], _ = overlaps(state, state, signs, qubits[at])
    return vectors
