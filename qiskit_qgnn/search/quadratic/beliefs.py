"""Belief propagation among spins. An answer is drawn with a chance in proportion to exp(its worth / temperature).

A message is the factor by which one variable multiplies its partner's odds of 1, as if that partner were not there.
"""

import math
from typing import NamedTuple

import numpy as np

from qiskit_qgnn.search.quadratic.moves import Lists
from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, zeros

_COLDNESS = 1.1  # a spin's typical coupling norm over the temperature
_FIRST_SWEEPS = 30
_LATER_SWEEPS = 8
_MOST_ARCS = 1_500_000  # with more, the sweeps are fewer, so that a level does not outlast a time limit
_DAMPING = 0.3
_LARGEST_EXPONENT = 40.0
_MOST_ODDS = 1e100


class Beliefs(NamedTuple):
    """`odds` is [candidate], and `messages` [arc]: what that partner tells the candidate whose list it is."""

    variables: Ints
    odds: Floats
    messages: Floats
    temperature: float

    @property
    def chances(self) -> Floats:
        return self.odds / (1 + self.odds)


@inlined
def _factor(number: float, temperature: float) -> float:
    return math.exp(min(max(2 * number / temperature, -_LARGEST_EXPONENT), _LARGEST_EXPONENT))


@inlined
def _odds(offsets: Ints, own: float, messages: Floats, variable: int) -> float:
    for arc in range(offsets[variable], offsets[variable + 1]):
        own = min(max(own * messages[arc], 1 / _MOST_ODDS), _MOST_ODDS)
    return own


@kernel
def _propagate(
    lists: Lists, fields: Ints, odds: Floats, temperature: float, sweeps: int, seed: int
) -> Floats:
    """The messages. They start from the `odds`, which end as the new ones."""
    offsets, partners, couplings = lists
    count = len(fields)
    own = empty(count, np.float64)
    factors = empty(len(partners), np.float64)
    messages = empty(len(partners), np.float64)
    replies = empty(len(partners), np.int32)
    met = zeros(count, np.int32)
    for variable in range(count):
        own[variable] = _factor(fields[variable], temperature)
    for arc in range(len(partners)):
        partner = partners[arc]
        factors[arc] = _factor(couplings[arc], temperature)
        messages[arc] = (factors[arc] * odds[partner] + 1) / (odds[partner] + factors[arc])
        replies[arc] = offsets[partner] + met[partner]
        met[partner] += 1
    order = shuffled(count, seed)
    for _ in range(sweeps):
        for variable in order:
            total = _odds(offsets, own[variable], messages, variable)
            for arc in range(offsets[variable], offsets[variable + 1]):
                new = (factors[arc] * total + messages[arc]) / (total + factors[arc] * messages[arc])
                old = messages[replies[arc]]
                # This mean treats a factor and its inverse alike, so it favours neither side.
                messages[replies[arc]] = (new + _DAMPING * old + (1 + _DAMPING) * new * old) / (
                    1 + _DAMPING + _DAMPING * new + old
                )
    for variable in range(count):
        odds[variable] = _odds(offsets, own[variable], messages, variable)
    return messages


def coupling_norm(lists: Lists) -> float:
    """The root of a mean variable's sum of squared couplings."""
    couplings = lists[2].astype(float)
    return math.sqrt(couplings @ couplings / (len(lists[0]) - 1))


def beliefs_among(candidates: Ints, lists: Lists, seed: int, earlier: Beliefs | None = None) -> Beliefs:
    """They start from the `earlier` beliefs of more candidates, if given."""
    variables = candidates[:, 0]
    odds = earlier.odds[earlier.variables.searchsorted(variables)] if earlier else np.ones(len(variables))
    temperature = coupling_norm(lists) / _COLDNESS
    sweeps = _LATER_SWEEPS if earlier else _FIRST_SWEEPS
    sweeps = math.ceil(sweeps * max(min(_MOST_ARCS / len(lists[1]), 1), 0.2))
    messages = _propagate(lists, candidates[:, 1].copy(), odds, temperature, sweeps, seed)
    return Beliefs(variables, odds, messages, temperature)
