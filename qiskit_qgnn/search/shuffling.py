"""Random numbers within kernels, which break ties. A `seed` is from 1 to 2**31 - 2."""

import numpy as np

from qiskit_qgnn.support import seeds
from qiskit_qgnn.support.arrays import Ints
from qiskit_qgnn.support.compiled import inlined, kernel
from qiskit_qgnn.support.compiled.arrays import empty

next_seed = inlined(seeds.next_seed)


@kernel
def shuffled(count: int, seed: int) -> Ints:
    order = empty(count, np.int32)
    for index in range(count):
        seed = next_seed(seed)
        other = seed % (index + 1)
        order[index] = order[other]
        order[other] = index
    return order
