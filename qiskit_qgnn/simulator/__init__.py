"""Compiled kernels that simulate the ansatz exactly."""

from qiskit_qgnn.simulator.asymka import AsymkaBatch
from qiskit_qgnn.simulator.batch import Batch, check_state_fits, split_batches
from qiskit_qgnn.simulator.symka import (
    SymkaBatch,
    expectation_and_gradient,
    marginals,
    probabilities,
    samples,
    statevector,
)
from qiskit_qgnn.support.threads import thread_limit

__all__ = [
    "AsymkaBatch",
    "Batch",
    "SymkaBatch",
    "check_state_fits",
    "expectation_and_gradient",
    "marginals",
    "probabilities",
    "samples",
    "split_batches",
    "statevector",
    "thread_limit",
]
