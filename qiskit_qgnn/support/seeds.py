"""One kind of seed argument, and independent streams drawn from it."""

import numpy as np

from qiskit_qgnn.support.errors import check_count

Seed = int | np.random.Generator | None


def resolve_seed(seed: Seed) -> int:
    """The integer that reproduces a run: the seed itself, or a draw from the generator or the system."""
    if seed is None or isinstance(seed, np.random.Generator):
        return int(np.random.default_rng(seed).integers(2**53))  # JSON readers keep 53 bits
    check_count("seed", seed, 0)
    return int(seed)


def stream(seed: int, *task: int) -> np.random.Generator:
    """The random stream of one task. It depends on the seed and the task's numbers alone."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=task))


def next_seed(seed: int) -> int:
    """A step of Lehmer's generator, from 1 to 2**31 - 2. It is simple enough to be compiled into kernels."""
    return seed * 48271 % 2147483647
