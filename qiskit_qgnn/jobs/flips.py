"""Measurement twirling: which bits are flipped just before they are read, and flipped back afterwards.

Each bit is flipped in exactly half of the shots, so its two readout errors average out. The patterns need no
seed, so the results of a job can be read by any later process.
"""

import math

import numpy as np
from numpy.typing import NDArray

_MOST_PATTERNS = 16


def pattern_count(shots: int) -> int:
    """A power of two that shares out the shots evenly. An odd number of shots is rounded up."""
    return max(math.gcd(shots, _MOST_PATTERNS), 2)


def flip_patterns(count: int, num_bits: int) -> NDArray[np.bool_]:
    """[pattern, bit]. The columns are Walsh functions, so the flips of nearby bits are independent."""
    masks = 1 + np.arange(num_bits) % (count - 1)
    return np.bitwise_count(np.arange(count)[:, None] & masks) % 2 == 1
