"""The graph that a formulation is solved as: one of conflicts if it is such a problem in disguise, or else a cut."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.graphs.edge_weights import summed
from qiskit_qgnn.graphs.formulation import Decoding, Formulation, Terms
from qiskit_qgnn.graphs.formulations.penalties import with_penalties
from qiskit_qgnn.graphs.graph import Graph, check_size
from qiskit_qgnn.graphs.weights import MAX_TOTAL
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.text import plural

_ROUNDING = 1e-14  # of the sizes of the terms of a sum


class _Gain(NamedTuple):
    """A function of bits to make as large as possible: constant + own * bits + values * the pairs' products."""

    constant: float
    own: Floats
    pairs: Ints
    values: Floats


def _sums(places: Ints, terms: Floats, count: int) -> Floats:
    """One that is 0 but for rounding is made 0, since a search treats a variable without a field apart."""
    sums = np.bincount(places, terms, count).astype(float)
    if (8 * terms != np.floor(8 * terms)).any():
        sums[abs(sums) < _ROUNDING * np.bincount(places, abs(terms), count)] = 0
    return sums


def _merged(formulation: Formulation) -> Formulation:
    """With each pair of two variables once and in increasing order, after the squares."""
    rows, columns, values = formulation.quadratic
    is_square = rows == columns
    pairs, totals = summed(
        len(formulation.linear), np.column_stack([rows, columns])[~is_square], values[~is_square]
    )
    merged = zip(formulation.quadratic, (*pairs.T, totals), strict=True)
    return replace(formulation, quadratic=Terms(*(np.append(given[is_square], own) for given, own in merged)))


def _gain(merged: Formulation, starts: Floats, steps: Floats) -> _Gain:
    """Of the bits in x = starts + steps * bits."""
    n = len(starts)
    rows, columns, values = merged.quadratic
    values = merged.sign * values
    products = values * steps[rows] * steps[columns]
    squares = np.count_nonzero(rows == columns)
    places = [np.arange(n), rows[:squares]]
    terms = [merged.sign * merged.linear * steps, products[:squares]]
    if starts.any():
        places += [rows, columns]
        terms += [values * steps[rows] * starts[columns], values * starts[rows] * steps[columns]]
    own = _sums(np.concatenate(places), np.concatenate(terms), n)
    constant = merged.sign * merged.value(starts.astype(np.int64))
    return _Gain(constant, own, np.column_stack([rows, columns])[squares:], products[squares:])


def _groups_in_conflict(formulation: Formulation, starts: Floats, steps: Floats) -> list[Ints] | None:
    """The bits of each constraint, if every one of those says "at most one of these", or nothing."""
    rows, columns, values = formulation.constraints
    count = len(formulation.limits)
    at_start = formulation.constraints.times(starts, count)
    order = np.argsort(rows, kind="stable")
    ends = rows[order].searchsorted(np.arange(count + 1))
    groups = []
    for (start, end), (least, most) in zip(
        pairwise(ends), formulation.limits - at_start[:, None], strict=True
    ):
        own = order[start:end][values[order[start:end]] != 0]
        for sign, room in ((1, most), (-1, -least)):
            sizes = np.sort(sign * values[own] * steps[columns[own]])
            if sizes.clip(0).sum() <= room:
                continue
            if len(sizes) < 2 or not sizes[-1] <= room < sizes[0] + sizes[1]:
                return None
            groups.append(columns[own])
    return groups


def _as_conflicts(
    formulation: Formulation, merged: Formulation, starts: Floats, steps: Floats
) -> Graph | None:
    """A penalty as large as the lesser gain of its two ends is never worth paying, so it is a conflict."""
    gain = _gain(merged, starts, steps)
    is_penalty = -gain.values >= gain.own[gain.pairs].min(axis=1).clip(0) * (1 - _ROUNDING)
    groups = _groups_in_conflict(formulation, starts, steps) if is_penalty.all() else None
    if groups is None:
        return None
    check_size(len(starts), len(gain.pairs) + sum(math.comb(len(group), 2) for group in groups))
    pairs = [gain.pairs, *(group[np.column_stack(np.triu_indices(len(group), 1))] for group in groups)]
    is_whole = not (gain.own % 1).any() and abs(gain.own).sum() < MAX_TOTAL / 2
    weights = gain.own.astype(np.int64) if is_whole else gain.own
    graph = Graph.from_edges(formulation.variables, np.vstack(pairs))
    which = "1" if (steps > 0).all() else "not 1"
    note = f"it only forbids pairs, so it was solved as an independent set of the variables that are {which}"
    decoding = Decoding(_diagonal(steps), starts, formulation.sign * gain.constant, is_of_conflicts=True)
    return replace(graph, weights=weights, notes=(note,), formulation=replace(formulation, decoding=decoding))


def _diagonal(steps: Floats) -> Terms:
    return Terms.of(np.arange(len(steps)), np.arange(len(steps)), steps)


def _as_cut(labels: Sequence[Hashable], gain: _Gain) -> Graph:
    """The product of two bits is half of: their sum, less 1 if their edge is cut."""
    n = len(labels)
    places = np.append(np.arange(n), gain.pairs)
    weights = _sums(places, np.append(gain.own, gain.values.repeat(2) / 2), n)
    return replace(Graph.from_edges(labels, gain.pairs), weights=weights, edge_weights=-gain.values / 2)


def posed(formulation: Formulation, *, may_be_conflicts: bool = True) -> Graph:
    """A graph whose `formulation` has a decoding."""
    least, most, steps = formulation.domains.T
    are_bits = (most - least == steps).all()
    merged = _merged(formulation)
    rows, columns, values = merged.quadratic
    has_reward = (formulation.sign * values[rows != columns] > 0).any()
    if are_bits and may_be_conflicts and not has_reward:
        for start, step in ((least, steps), (most, -steps)):
            if graph := _as_conflicts(formulation, merged, start, step):
                return graph
    notes: tuple[str, ...] = ()
    if are_bits and not len(formulation.limits):
        qubo, matrix, constants = merged, _diagonal(steps), least
    else:
        qubo, matrix, constants = with_penalties(formulation)
        qubo = _merged(qubo)
        least, _, steps = qubo.domains.T
        notes = (
            f"it was solved as a QUBO of {plural(len(least), 'bit')}, with any constraints as penalties",
        )
    gain = _gain(qubo, least, steps)
    decoding = Decoding(matrix, constants, formulation.sign * gain.constant, is_of_conflicts=False)
    return replace(
        _as_cut(qubo.variables, gain), notes=notes, formulation=replace(formulation, decoding=decoding)
    )
