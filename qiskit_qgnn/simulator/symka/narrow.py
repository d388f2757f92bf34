"""The sweeps for small graphs, with one graph in each vector lane.

Below about nine qubits, filling a graph's phase tables costs more than using them. Here a vector holds
one amplitude of several graphs, and the whole diagonal comes from doubling, for all of them at once.
"""

import cmath
import math

import numpy as np

from qiskit_qgnn.simulator.layout import double_by, load_complex, multiply_halves, store_complex, times
from qiskit_qgnn.simulator.readout import halve
from qiskit_qgnn.simulator.rotations import (
    ADJOINT_QUBITS,
    FORWARD_QUBITS,
    alike,
    rotate,
    start_amplitude,
    start_slope,
    summed,
    unrotate,
)
from qiskit_qgnn.simulator.simd import Vector, lane_qubits, load, popcount, splat, store
from qiskit_qgnn.simulator.symka.steps import FIRST_VERTEX, RY
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros

MAX_QUBITS = 8


@inlined
def _constant(like: Floats, value: complex) -> tuple[Vector, Vector]:
    return splat(like, value.real), splat(like, value.imag)


@inlined
def _set_edges(edges: Floats, graphs: Ints, first: int) -> None:
    """edges[i * n + j, lane] is 1 for an edge. Spare lanes repeat the last graph."""
    n = graphs.shape[1]
    for lane in range(edges.shape[1]):
        graph = graphs[min(first + lane, len(graphs) - 1)]
        for i in range(n):
            for j in range(n):
                edges[i * n + j, lane] = graph[i] >> j & 1


@inlined
def _set_turns(turns: Floats, fields: Floats, first: int, step: int, sign: float) -> None:
    """turns[vertex, real or imaginary, lane] is the phase of that vertex's field."""
    for lane in range(turns.shape[2]):
        for vertex in range(len(turns)):
            angle = sign * fields[first + lane, step, vertex] if first + lane < len(fields) else 0.0
            turn = cmath.rect(1.0, angle) if angle else 1 + 0j
            turns[vertex, 0, lane], turns[vertex, 1, lane] = turn.real, turn.imag


@inlined
def _either(edges: Floats, pair: int, on_edge: complex, off_edge: complex) -> tuple[Vector, Vector]:
    is_edge = load(edges, pair)
    real, imag = _constant(edges, off_edge)
    real_gap, imag_gap = _constant(edges, on_edge - off_edge)
    return real + is_edge * real_gap, imag + is_edge * imag_gap


@inlined
def _set_phases(phases: Floats, edges: Floats, turns: Floats, n: int, step: Floats, sign: float) -> None:
    """One layer's diagonal (sign 1) or its inverse (sign -1), times the scale that the rotation leaves out."""
    on, off = sign * (step[0] + step[1]), sign * (step[2] + step[3])
    both_zero = cmath.rect(1.0, -(on + sign * step[1]) / 2), cmath.rect(1.0, -(off + sign * step[3]) / 2)
    one_set = (cmath.rect(1.0, on), cmath.rect(1.0, off))
    both_set = (cmath.rect(1.0, -2 * sign * step[0]), cmath.rect(1.0, -2 * sign * step[2]))
    alone = _constant(phases, cmath.rect(1.0, sign * step[4]))
    empty_set = _constant(phases, cmath.rect(math.cos(step[RY] / 2) ** float(n), -sign * step[4] * n / 2))
    for i in range(n):
        for j in range(i):
            empty_set = times(empty_set, _either(edges, i * n + j, both_zero[0], both_zero[1]))
    store_complex(phases, 0, empty_set)
    for i in range(n):
        # The upper half first holds what setting qubit i multiplies each state of the lower half by.
        gain, upper = times(alone, load_complex(turns, i)), 1 << i
        for j in range(n):
            if j != i:
                gain = times(gain, _either(edges, i * n + j, one_set[0], one_set[1]))
        store_complex(phases, upper, gain)
        for j in range(i):
            change = _either(edges, i * n + j, both_set[0], both_set[1])
            double_by(phases, upper, 1 << j, change)
        multiply_halves(phases, upper)


@inlined
def _exchange(lanes: Floats, states: Floats, first: int, into_lanes: bool) -> None:
    """Copy between lanes[basis state, real or imaginary, graph] and the usual layout."""
    bits, width = lane_qubits(states), lanes.shape[2]
    for lane in range(min(width, len(states) - first)):
        state = states[first + lane]
        for at in range(len(state) << bits):
            vector, place = at >> bits, at & (width - 1)
            for part in range(2):
                if not into_lanes:
                    state[vector, part, place] = lanes[at, part, lane] if at < len(lanes) else 0
                elif at < len(lanes):
                    lanes[at, part, lane] = state[vector, part, place]


@kernel
def evolve(states: Floats, graphs: Ints, steps: Floats, fields: Floats) -> None:
    """As `sweeps.evolve`."""
    n, width = graphs.shape[1], 1 << lane_qubits(states)
    state, phases = empty((1 << n, 2, width), states.dtype), empty((1 << n, 2, width), states.dtype)
    edges, turns = empty((n * n, width), states.dtype), empty((n, 2, width), states.dtype)
    cos = math.cos(steps[0, RY] / 2)
    sin = math.sin(steps[0, RY] / 2)
    start = empty(n + 1, np.float64)
    for k in range(n + 1):
        start[k] = start_amplitude(cos, sin, n, k)
    for first in range(0, len(graphs), width):
        _set_edges(edges, graphs, first)
        for at in range(1 << n):
            store_complex(state, at, (splat(state, start[popcount(at)]), splat(state, 0.0)))
        for step in range(1, len(steps)):
            _set_turns(turns, fields, first, step, 1.0)
            _set_phases(phases, edges, turns, n, steps[step], 1.0)
            for at in range(1 << n):
                store_complex(state, at, times(load_complex(state, at), load_complex(phases, at)))
            tangent = math.tan(steps[step, RY] / 2)
            for low in range(0, n, FORWARD_QUBITS):
                rotate(state, 0, 2 << n, 2 << low, min(FORWARD_QUBITS, n - low), alike(tangent))
        _exchange(state, states, first, False)


@inlined
def _set_counts(counts: Floats, edges: Floats, n: int) -> None:
    """counts[basis state]: its edges e, and its degree sum d."""
    zero = splat(counts, 0.0)
    store_complex(counts, 0, (zero, zero))
    for i in range(n):
        degree, upper = zero, 1 << i
        for j in range(n):
            degree = degree + load(edges, i * n + j)
        store_complex(counts, upper, (zero, degree))
        for j in range(i):
            for at in range(upper, upper + (1 << j)):
                store_complex(counts, at + (1 << j), (load(counts, 2 * at) + load(edges, i * n + j), degree))
        for at in range(upper):
            (e, d), (more_e, more_d) = load_complex(counts, at), load_complex(counts, upper + at)
            store_complex(counts, upper + at, (e + more_e, d + more_d))


@kernel
def adjoint(states: Floats, costates: Floats, graphs: Ints, steps: Floats, fields: Floats) -> Floats:
    """As `sweeps.adjoint`."""
    n, width, zero = graphs.shape[1], 1 << lane_qubits(states), splat(states, 0.0)
    work, edges = zeros((4, 1 << n, 2, width), states.dtype), empty((n * n, width), states.dtype)
    state, costate, phases, counts = work[0], work[1], work[2], work[3]
    overlaps = zeros((len(graphs), len(steps), FIRST_VERTEX + n), np.float64)
    found, turns = (
        zeros((len(steps), FIRST_VERTEX + n, width), states.dtype),
        empty((n, 2, width), states.dtype),
    )
    cos, sin = math.cos(steps[0, RY] / 2), math.sin(steps[0, RY] / 2)
    slopes = empty(n + 1, np.float64)
    for k in range(n + 1):
        slopes[k] = start_slope(cos, sin, n, k)
    for first in range(0, len(graphs), width):
        _set_edges(edges, graphs, first)
        _set_counts(counts, edges, n)
        _exchange(state, states, first, True)
        _exchange(costate, costates, first, True)
        for step in range(len(steps) - 1, 0, -1):
            tangent, y, weight = math.tan(steps[step, RY] / 2), zero, 1.0
            for low in range(0, n, ADJOINT_QUBITS):
                qubits = min(ADJOINT_QUBITS, n - low)
                of_each = unrotate(state, costate, 0, 2 << n, 2 << low, qubits, alike(tangent))
                y = y + splat(state, weight) * summed(of_each)
                weight /= (1 + tangent * tangent) ** ADJOINT_QUBITS
            _set_turns(turns, fields, first, step, -1.0)
            _set_phases(phases, edges, turns, n, steps[step], -1.0)
            of_e = of_d = of_z = of_zz = zero
            for at in range(1 << n):
                ket = times(load_complex(state, at), load_complex(phases, at))
                bra = times(load_complex(costate, at), load_complex(phases, at))
                store_complex(state, at, ket)
                store_complex(costate, at, bra)
                w, z = bra[0] * ket[1] - bra[1] * ket[0], splat(state, n - 2 * popcount(at))
                of_e, of_d = of_e + w * load(counts, 2 * at), of_d + w * load(counts, 2 * at + 1)
                of_z, of_zz = of_z + w * z, of_zz + w * z * z
                store(phases, at, splat(state, -2.0) * w)  # over a phase that is already used
            halve(phases, n, found[step], FIRST_VERTEX)
            edge_z = splat(state, -2.0) * of_d
            edge_zz = splat(state, 4.0) * of_e + edge_z
            columns = (
                edge_zz,
                edge_z,
                splat(state, 0.5) * of_zz - edge_zz,
                splat(state, n - 1) * of_z - edge_z,
                of_z,
                y,
            )
            for column in range(RY + 1):
                store(found[step], column, columns[column])
        y = zero
        for at in range(1 << n):
            y = y + load(costate, 2 * at) * splat(state, slopes[popcount(at)])
        store(found, RY, y)
        for lane in range(min(width, len(graphs) - first)):
            for step in range(len(steps)):
                for column in range(FIRST_VERTEX + n):
                    overlaps[first + lane, step, column] = found[step, column, lane]
    return overlaps
