"""A classical walk on a model's own variables, for one that has constraints or integers.

As a QUBO such a model is rough: no variable can change unless its slack bits change with it. Here there are none. A
broken constraint costs a price for each unit, which rises while it is broken and falls while it holds.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from qiskit_qgnn.graphs.formulation import Formulation
from qiskit_qgnn.search.quadratic.walk import ALLOWANCES
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.draws import next_state

_WORK = 10_000_000  # variables and terms, over all sweeps
_MOST_SWEEPS = 40_000
_SWEEPS_A_COOLING = 2000
_HEATS = 0.5, 0.01  # in typical gains of a step
_PRICE_STEP = 1.05
_PRICES = 1e-4, 1e6  # the least and the most, over the first


class _Columns(NamedTuple):
    """A sparse matrix, by each variable's entries."""

    offsets: Ints
    rows: Ints
    values: Floats


class _Model(NamedTuple):
    """The gain to raise is linear * x + x * curvature * x / 2."""

    curvature: _Columns
    own_curvature: Floats
    constraints: _Columns
    limits: Floats
    domains: Floats


@inlined
def _excess(limits: Floats, row: int, total: float) -> float:
    return max(limits[row, 0] - total, total - limits[row, 1], 0.0)


@inlined
def _add_column(matrix: _Columns, variable: int, change: float, sums: Floats) -> None:
    for at in range(matrix.offsets[variable], matrix.offsets[variable + 1]):
        sums[matrix.rows[at]] += change * matrix.values[at]


@kernel
def _walk(
    model: _Model,
    x: Floats,
    slopes: Floats,
    totals: Floats,
    first_prices: Floats,
    heats: Floats,
    allowances: Floats,
    seed: int,
) -> Floats:
    """The best feasible x that it meets, or else its last. `slopes` are the gain's, and `totals` the constraints'."""
    curvature, own_curvature, constraints, limits, domains = model
    prices, best = first_prices.copy(), x.copy()
    state = seed
    gain, best_gain = 0.0, -math.inf
    broken = 0
    for row in range(len(totals)):
        broken += _excess(limits, row, totals[row]) > 0
    for heat in heats:
        for variable in range(len(x)):
            state = next_state(state)
            least, most, step = domains[variable, 0], domains[variable, 1], domains[variable, 2]
            doublings = (state >> 20 & 0xFFFF) % int(1 + math.log2(max((most - least) / step, 1.0)))
            change = step * (1 << doublings)
            if x[variable] == most or (x[variable] > least and state >> 40 & 1):
                change = -change
            change = min(max(change, least - x[variable]), most - x[variable])
            own = change * (slopes[variable] + change * own_curvature[variable] / 2)
            cost = 0.0
            newly_broken = 0
            for at in range(constraints.offsets[variable], constraints.offsets[variable + 1]):
                row = constraints.rows[at]
                before = _excess(limits, row, totals[row])
                after = _excess(limits, row, totals[row] + change * constraints.values[at])
                cost += prices[row] * (after - before)
                newly_broken += (after > 0) - (before > 0)
            if cost - own > heat * allowances[state >> 44 & len(allowances) - 1]:
                continue
            x[variable] += change
            gain += own
            broken += newly_broken
            _add_column(curvature, variable, change, slopes)
            _add_column(constraints, variable, change, totals)
            if not broken and gain > best_gain:
                best_gain = gain
                for each in range(len(x)):
                    best[each] = x[each]
        for row in range(len(totals)):
            factor = _PRICE_STEP if _excess(limits, row, totals[row]) else 1 / _PRICE_STEP
            prices[row] = min(
                max(prices[row] * factor, _PRICES[0] * first_prices[row]), _PRICES[1] * first_prices[row]
            )
    return best if best_gain > -math.inf else x


def _columns(matrix: sparse.csc_array) -> _Columns:
    return _Columns(
        matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data.astype(float)
    )


def walked(formulation: Formulation, start: Ints, seed: int) -> Ints:
    """The best answer that a walk from `start` meets. It may break a constraint."""
    n = len(start)
    rows, columns, values = formulation.quadratic
    half = sparse.csc_array((formulation.sign * values, (rows, columns)), (n, n))
    curvature = sparse.csc_array(half + half.T)
    rows, columns, values = formulation.constraints
    constraints = sparse.csc_array((values, (rows, columns)), (len(formulation.limits), n))
    x = start.astype(float)
    slopes = formulation.sign * formulation.linear + curvature @ x
    typical = abs(formulation.linear).mean() + math.sqrt(curvature.data @ curvature.data / n) or 1.0
    entries = np.bincount(rows, values != 0, len(formulation.limits))
    prices = typical * (1 + entries) / (1 + np.bincount(rows, abs(values), len(entries)))
    sweeps = min(1 + _WORK // (n + curvature.nnz // 8 + constraints.nnz), _MOST_SWEEPS)
    cooling = typical * np.geomspace(*_HEATS, min(sweeps, _SWEEPS_A_COOLING))
    model = _Model(
        _columns(curvature),
        curvature.diagonal(),
        _columns(constraints),
        formulation.limits,
        formulation.domains,
    )
    heats = np.tile(cooling, sweeps // len(cooling))
    found = _walk(model, x, slopes, constraints @ x, prices, heats, ALLOWANCES, seed % 2**62)
    return np.rint(found).astype(np.int64)
