"""Give a simulated primitive a fresh seed for one call.

A primitive with a fixed seed repeats its shots in every call, and neighbouring Aer seeds give the same
shots shifted by one. So each call gets a copy of the primitive with its own widely spaced seed.
"""

import copy
from typing import Any

import numpy as np


def reseeded(primitive: Any, rng: np.random.Generator) -> Any:
    """A shallow copy that draws its randomness from `rng`. A primitive of an unknown kind is returned as is."""
    from qiskit.primitives import (
        BackendEstimatorV2,
        BackendSamplerV2,
        StatevectorEstimator,
        StatevectorSampler,
    )
    from qiskit_aer.primitives import EstimatorV2, SamplerV2

    if hasattr(primitive, "with_rng"):  # a rehearsal
        return primitive.with_rng(rng)
    # None of these classes can be reseeded through a public attribute without changing the user's object.
    seed, fresh = int(rng.integers(2**31)), copy.copy(primitive)
    if isinstance(primitive, StatevectorSampler | StatevectorEstimator):
        fresh._seed = rng  # an integer would be reused for every row of a pub
    elif isinstance(primitive, SamplerV2):
        fresh._seed = seed
    elif isinstance(primitive, EstimatorV2):
        fresh._options = copy.copy(primitive.options)
        fresh._options.run_options = {**primitive.options.run_options, "seed_simulator": seed}
    elif isinstance(primitive, BackendSamplerV2 | BackendEstimatorV2):
        fresh._options = copy.copy(primitive.options)
        fresh._options.seed_simulator = seed
    elif _is_runtime_primitive(primitive):
        fresh.options = copy.deepcopy(primitive.options)
        fresh.options.simulator.seed_simulator = seed
    else:
        return primitive
    return fresh


def repeats_between_pubs(primitive: Any) -> bool:
    """Whether one seed gives every pub of a call the same noise, so that each needs a call of its own."""
    from qiskit_aer.primitives import EstimatorV2

    return isinstance(primitive, EstimatorV2) or _is_runtime_primitive(primitive)


def _is_runtime_primitive(primitive: Any) -> bool:
    """Only in its local testing mode does one get here: jobs for a real device go through the journal."""
    return hasattr(primitive, "finalize_options")
