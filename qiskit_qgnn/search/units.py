"""Weights as whole numbers of one unit, which the search adds exactly, and what that rounding can hide.

Floats are rounded so that no answer looks worse than it is. A bound on the counts is then a bound on the weights.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.weights import MAX_TOTAL
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.errors import TooLargeError

_TOTAL_BITS = 62
_MOST_EXACT_PARTS = 10**7
_DECIMAL_ERROR = 3 * np.finfo(float).eps  # of the ratio of two floats that stand for decimals
_COVER_HEADROOM = 16  # so that the next lightest covers are seldom touched by the cap


@dataclass(frozen=True)
class Units:
    """Each vertex's weight as a count of `unit`, or 0 if it is not positive.

    Attributes:
        is_rounded: Whether a count may differ from its weight by more than a float's own error.
        slack: The most by which rounding can have made any answer look worse.
    """

    counts: Ints
    unit: Fraction | int = 1
    is_rounded: bool = False
    slack: int = 0


def whole_units(graph: Graph, *, is_cover: bool, parts: int | None = None) -> Units:
    """The graph's weights as counts. `parts` rounds floats to that many parts of the largest, not the finest."""
    if graph.weights is None:
        return _of_equal_weights(graph.num_vertices)
    weights = np.maximum(graph.weights, 0)
    if not weights.any():
        return Units(weights.astype(np.int64))
    if weights.dtype.kind == "i":
        return _of_integers(weights)
    largest = weights.max().item()
    shares = weights / largest
    exact_parts = _exact_parts(shares[weights > 0])
    if exact_parts:
        return Units(np.rint(shares * exact_parts).astype(np.int64), Fraction(largest) / exact_parts)
    if parts:
        unit = Fraction(largest) / parts
        return _rounded(weights, shares * parts, np.rint(shares * parts), unit, is_cover)
    return _of_floats(weights, _capped_for_cover(graph, weights) if is_cover else weights, is_cover)


@lru_cache(maxsize=1)  # a batch's graphs are mostly of one size
def _of_equal_weights(count: int) -> Units:
    return Units(np.ones(count, np.int64))


def _of_integers(weights: NDArray[Any]) -> Units:
    unit = int(np.gcd.reduce(weights))
    counts = weights // unit
    if counts.sum(dtype=float) > MAX_TOTAL / 2 and sum(counts.tolist()) > MAX_TOTAL:
        raise TooLargeError(
            f"the weights add up to {sum(counts.tolist()) * unit:,}, and exact totals reach {MAX_TOTAL:,}; "
            "divide them by a common factor, or give floats"
        )
    return Units(counts, unit)


def _exact_parts(shares: Floats) -> int | None:
    """The least number of parts of which all shares are whole multiples, so that ties among decimals stay ties."""
    if shares.min() < 1 / _MOST_EXACT_PARTS:
        return None
    parts = 1
    while parts <= _MOST_EXACT_PARTS:
        multiples = shares * parts
        is_off = abs(multiples - np.rint(multiples)) > _DECIMAL_ERROR * multiples
        if not is_off.any():
            return parts
        fraction = Fraction(shares[is_off.argmax()]).limit_denominator(_MOST_EXACT_PARTS)
        if parts % fraction.denominator == 0:
            break
        parts = math.lcm(parts, fraction.denominator)
    return None


def _capped_for_cover(graph: Graph, weights: Floats) -> Floats:
    """Lower the weights that are too heavy for a lightest cover, so that they do not set the unit.

    A cover holds each vertex or all its neighbours, so it weighs at least the lighter of the two. A vertex that
    is capped still outweighs its neighbours, so the lightest covers stay the same.
    """
    owners = np.repeat(np.arange(graph.num_vertices), graph.degrees())
    around = np.bincount(owners, weights[graph.neighbours], graph.num_vertices)
    least_cover = np.minimum(weights, around).max().item()
    return np.minimum(weights, max(_COVER_HEADROOM * least_cover, weights[weights > 0].min()))


def _of_floats(weights: Floats, capped: Floats, is_cover: bool) -> Units:
    """The unit is a power of two, so dividing by it loses no digit."""
    _, total_exponent = math.frexp(capped.sum())
    shift = _TOTAL_BITS - total_exponent
    in_units = np.ldexp(capped, shift)
    counts = np.floor(in_units) if is_cover else np.ceil(in_units)
    return _rounded(weights, in_units, counts, Fraction(2) ** -shift, is_cover)


def _rounded(weights: Floats, in_units: Floats, counts: Floats, unit: Fraction, is_cover: bool) -> Units:
    counts = np.maximum(counts, weights > 0)
    harm = counts - in_units if is_cover else in_units - counts
    slack = math.ceil(np.maximum(harm, 0).sum())
    return Units(counts.astype(np.int64), unit, is_rounded=True, slack=slack)
