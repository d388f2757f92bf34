"""Compiled kernels that simulate circuits exactly. They take arrays, and know nothing of Qiskit."""

from qiskit_qgnn.simulator.symka.states import (
    expectation_and_gradient,
    marginals,
    probabilities,
    samples,
    statevector,
)
from qiskit_qgnn.support.threads import thread_limit

__all__ = ["expectation_and_gradient", "marginals", "probabilities", "samples", "statevector", "thread_limit"]
