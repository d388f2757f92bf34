"""The classical walk: simulated annealing by single spins."""

import math

import numpy as np

from qiskit_qgnn.search.quadratic.moves import Lists, flip
from qiskit_qgnn.support.arrays import Floats, Ints
from qiskit_qgnn.support.compiled import kernel
from qiskit_qgnn.support.compiled.draws import next_state

# The losses that a step may accept, in temperatures. Reading them at a random offset spares a draw for each spin.
ALLOWANCES = -np.log((np.random.default_rng(0).permutation(2**13) + 0.5) / 2**13)


def schedule(hottest: float, coldest: float, sweeps: int) -> Floats:
    """The temperature of each sweep. The last few only climb."""
    return np.append(np.linspace(hottest, coldest, sweeps), np.zeros(math.ceil(math.log(1 + sweeps))))


@kernel
def anneal(
    lists: Lists, local: Ints, spins: Ints, temperatures: Floats, allowances: Floats, seed: int
) -> tuple[int, int]:
    """Sweep at each temperature, and keep the `local` fields up to date. Returns the gain and the spins reversed."""
    gain = reversed_spins = 0
    state = seed
    mask = len(allowances) - 1
    for temperature in temperatures:
        state = next_state(state)
        at = state >> 40
        stride = state >> 24 | 1
        for variable in range(len(spins)):
            at = (at + stride) & mask
            if 2 * spins[variable] * local[variable] < temperature * allowances[at]:
                gain += flip(lists, local, spins, variable)
                reversed_spins += 1
    return gain, reversed_spins
