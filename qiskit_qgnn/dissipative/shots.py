"""Measure a network from any Sampler's shots, with the journal and budget of the clique solver."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from qiskit_qgnn.backends import Backend, BackendOptions, open_primitive
from qiskit_qgnn.dissipative.data import StateGraph
from qiskit_qgnn.dissipative.network import Network
from qiskit_qgnn.dissipative.states import as_density_matrix
from qiskit_qgnn.dissipative.terms import Term, fidelity_terms, overlap_terms
from qiskit_qgnn.support.errors import InputError, as_options
from qiskit_qgnn.support.seeds import Seed, resolve_seed
from qiskit_qgnn.support.stored import digest_of
from qiskit_qgnn.support.text import readable


@readable
@dataclass(frozen=True)
class Measured:
    """An estimate and its standard error from shot noise. A device's other errors are not in it."""

    value: float
    error: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ± {self.error:.3f}"


def choose_sampler(options: dict[str, Any]) -> tuple[Backend, bool]:
    """The backend, Aer by default, and whether circuits there may reset a qubit and use it again."""
    from qiskit.primitives import BaseEstimatorV2, StatevectorSampler

    backend = Backend(as_options(BackendOptions, {"backend": "aer", **options}))
    if backend.is_exact or isinstance(options.get("backend"), BaseEstimatorV2):
        raise InputError("this needs shots; choose aer, a device or a Sampler")
    # A state-vector sampler draws one outcome of a reset for all its shots, so it gets fresh qubits.
    return backend, not isinstance(options.get("backend"), StatevectorSampler)


def describe(terms: Sequence[Term], *settings: float) -> dict[str, Any]:
    """What makes two calls the same task, for the journal."""
    circuits = [[pub.skeleton, np.round(pub.values, 7).tolist()] for pub in map(Term.pub, terms)]
    return {"kind": "dissipative", "digest": digest_of([circuits, *settings] if settings else circuits)}


def _measure(backend: Backend, terms: Sequence[Term], seed: Seed) -> Measured:
    pubs, shots = [term.pub() for term in terms], backend.shots or 1
    with open_primitive(
        backend, lambda: describe(terms), resolve_seed(seed), lambda: [(pubs, 1)]
    ) as executor:
        outputs = executor.measure(pubs, "probabilities")
    value = variance = 0.0
    for term, (chances,) in zip(terms, outputs, strict=True):
        value += term.weight * float(chances @ term.scores)
        low, span = term.scores.min(), np.ptp(term.scores)
        # One more shot on each side keeps the error above 0 when all shots agree.
        high_share = (np.clip((chances @ term.scores - low) / span, 0, 1) * shots + 1) / (shots + 2)
        variance += (term.weight * span) ** 2 * high_share * (1 - high_share) / shots
    return Measured(value, float(np.sqrt(variance)))


def measure_fidelity(
    network: Network, state: Any, target: Any, *, seed: Seed = None, **options: Any
) -> Measured:
    """The fidelity of the network's output with a pure target.

    The options are those of `BackendOptions`, on Aer by default.
    """
    backend, reuse = choose_sampler(options)
    states = (as_density_matrix(state, "the input"), as_density_matrix(target, "the target"))
    return _measure(backend, list(fidelity_terms(network, *states, 1.0, reuse)), seed)


def measure_score(network: Network, data: StateGraph, *, seed: Seed = None, **options: Any) -> Measured:
    """`Network.score` from shots, in one job."""
    network.score(data)  # refuses data that does not fit, or has nothing to test
    backend, reuse = choose_sampler(options)
    share = 1 / len(data.test)
    terms = [
        term
        for at in data.test
        for term in fidelity_terms(network, data.inputs[at], data.targets[at], share, reuse)
    ]
    return _measure(backend, terms, seed)


def measure_distance(
    network: Network, first: Any, second: Any, *, seed: Seed = None, **options: Any
) -> Measured:
    """The Hilbert-Schmidt distance tr((a - b)^2) between the outputs for two inputs, by three swap tests."""
    backend, reuse = choose_sampler(options)
    a, b = as_density_matrix(first), as_density_matrix(second)
    pairs = ((a, a, 1.0), (b, b, 1.0), (a, b, -2.0))
    return _measure(backend, [term for pair in pairs for term in overlap_terms(network, *pair, reuse)], seed)
