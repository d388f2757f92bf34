"""The moves that need no guide, compiled.

A variable's *spin* is 1 where it is set to 1, and -1 where it is set to 0. The worth is a constant, plus each spin
times its *field*, plus each pair's spins times its *coupling*.
`lists` are the offsets, the partners and their couplings.
"""

import numpy as np

from qiskit_qgnn.search.shuffling import shuffled
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty, neighbours_of, zeros

Lists = tuple[Ints, Ints, Ints]


@kernel
def induce(lists: Lists, variables: Ints, place: Ints) -> Lists:
    """The lists among `variables`, by their places in it. `place` is scratch, all -1 before and after."""
    offsets, partners, couplings = lists
    most = 0
    for index in range(len(variables)):
        place[variables[index]] = index
        most += min(offsets[variables[index] + 1] - offsets[variables[index]], len(variables))
    new_offsets = empty(len(variables) + 1, np.int64)
    new_partners = empty(most + 1, np.int32)
    new_couplings = empty(most + 1, np.int64)
    new_offsets[0] = end = 0
    for index in range(len(variables)):
        for arc in range(offsets[variables[index]], offsets[variables[index] + 1]):
            new_partners[end] = place[partners[arc]]
            new_couplings[end] = couplings[arc]
            end += place[partners[arc]] >= 0
        new_offsets[index + 1] = end
    for variable in variables:
        place[variable] = -1
    return new_offsets, new_partners[:end], new_couplings[:end]


@inlined
def _set(lists: Lists, fields: Ints, slack: Ints, spins: Ints, variable: int, spin: int) -> None:
    """Fold a spin into its partners' fields. `slack` sums the sizes of each one's open couplings."""
    offsets, partners, couplings = lists
    spins[variable] = spin
    for arc in range(offsets[variable], offsets[variable + 1]):
        fields[partners[arc]] += spin * couplings[arc]
        slack[partners[arc]] -= abs(couplings[arc])


@kernel
def _slack(lists: Lists) -> Ints:
    offsets, _, couplings = lists
    slack = zeros(len(offsets) - 1, np.int64)
    for variable in range(len(slack)):
        for coupling in neighbours_of(offsets, couplings, variable):
            slack[variable] += abs(coupling)
    return slack


@kernel
def _force(lists: Lists, fields: Ints, slack: Ints, spins: Ints, stack: Ints, top: int) -> None:
    """Set each variable whose field outweighs all its open couplings, from those on the stack outwards."""
    while top:
        top -= 1
        variable = stack[top]
        if spins[variable] or abs(fields[variable]) < slack[variable]:
            continue
        _set(lists, fields, slack, spins, variable, 1 if fields[variable] > 0 else -1)
        for other in neighbours_of(lists[0], lists[1], variable):
            stack[top] = other
            top += 1


@kernel
def _break_symmetries(lists: Lists, fields: Ints, slack: Ints, spins: Ints, stack: Ints, seed: int) -> None:
    """A connected part without a field is worth the same with all its spins reversed, so its first spin is free."""
    is_seen = zeros(len(spins), np.int8)
    part = empty(len(spins), np.int32)
    for first in shuffled(len(spins), seed):
        if is_seen[first] or spins[first]:
            continue
        is_seen[first] = 1
        part[0] = first
        read, size, has_field = 0, 1, False
        while read < size:
            has_field |= fields[part[read]] != 0
            for other in neighbours_of(lists[0], lists[1], part[read]):
                if not is_seen[other] and not spins[other]:
                    is_seen[other] = 1
                    part[size] = other
                    size += 1
            read += 1
        if not has_field:
            fields[first] = slack[first]
            stack[0] = first
            _force(lists, fields, slack, spins, stack, 1)


@kernel
def forced_moves(
    lists: Lists, candidates: Ints, moves: Ints, seed: int, place: Ints
) -> tuple[Ints, Ints, Lists]:
    """The moves that these force, the candidates that are left and the lists among those.

    A candidate is a row: a variable that is still open, and its field with those of all set spins folded in.
    """
    count = len(candidates)
    variables, fields = candidates[:, 0].copy(), candidates[:, 1].copy()
    among = induce(lists, variables, place)
    slack, spins = _slack(among), zeros(count, np.int8)
    stack = empty(count + len(among[1]) + 1, np.int32)
    for index in range(count):
        place[variables[index]] = stack[index] = index
    for move in moves:
        _set(among, fields, slack, spins, place[max(move, ~move)], 1 if move >= 0 else -1)
    is_given = spins.copy()
    for variable in variables:
        place[variable] = -1
    _force(among, fields, slack, spins, stack, count)
    _break_symmetries(among, fields, slack, spins, stack, seed)
    forced, left = empty(count, np.int32), empty((count, 2), np.int64)
    num_forced = num_left = 0
    for index in range(count):
        if not spins[index]:
            left[num_left, 0], left[num_left, 1] = variables[index], fields[index]
            variables[num_left] = index
            num_left += 1
        elif not is_given[index]:
            forced[num_forced] = candidates[index, 0] if spins[index] > 0 else ~candidates[index, 0]
            num_forced += 1
    return forced[:num_forced], left[:num_left], induce(among, variables[:num_left], place)


@kernel
def local_fields(lists: Lists, fields: Ints, spins: Ints) -> Ints:
    """Each variable's field, with all these spins folded in. An open one has the spin 0."""
    offsets, partners, couplings = lists
    local = fields.copy()
    for variable in range(len(local)):
        for arc in range(offsets[variable], offsets[variable + 1]):
            local[variable] += couplings[arc] * spins[partners[arc]]
    return local


@inlined
def flip(lists: Lists, local: Ints, spins: Ints, variable: int) -> int:
    """Reverse a spin, and keep the local fields up to date. Returns the gain."""
    offsets, partners, couplings = lists
    spins[variable] = -spins[variable]
    change = 2 * spins[variable]
    for arc in range(offsets[variable], offsets[variable + 1]):
        local[partners[arc]] += change * couplings[arc]
    return change * local[variable]


@kernel
def complete_greedily(lists: Lists, fields: Ints, spins: Ints) -> None:
    """Set each open spin in turn by its field, and then reverse any of those while that gains."""
    local, slack = local_fields(lists, fields, spins), _slack(lists)
    was_set = spins.copy()
    for variable in range(len(spins)):
        if not was_set[variable]:
            _set(lists, local, slack, spins, variable, 1 if local[variable] > 0 else -1)
    has_gained = True
    while has_gained:
        has_gained = False
        for variable in range(len(spins)):
            if not was_set[variable] and spins[variable] * local[variable] < 0:
                flip(lists, local, spins, variable)
                has_gained = True
