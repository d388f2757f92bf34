"""Measure a network from any Sampler's shots, with the journal and budget of the clique solver."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import SkipValidation, dataclasses

from qiskit_qgnn.dissipative.data import StateGraph
from qiskit_qgnn.dissipative.network import Network
from qiskit_qgnn.dissipative.states import as_density_matrix
from qiskit_qgnn.dissipative.terms import Term, fidelity_terms, overlap_terms
from qiskit_qgnn.execution import BackendOptions, Consent, shot_engine_for
from qiskit_qgnn.execution.pub_engine import PubEngine
from qiskit_qgnn.support.options import CHECKED, as_options, shows_options
from qiskit_qgnn.support.seeds import Seed, resolve_seed
from qiskit_qgnn.support.stored import digest_of
from qiskit_qgnn.support.text import readable


@readable
@dataclass(frozen=True)
class Measured:
    """A figure estimated from shots.

    Attributes:
        value: The estimate.
        error: Its standard error from shot noise. A device's other errors are not in it.
    """

    value: float
    error: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ± {self.error:.3f}"


@dataclasses.dataclass(frozen=True, kw_only=True, config=CHECKED)
class ShotOptions(BackendOptions):
    """The keyword options of a measurement.

    Attributes:
        backend: "aer", a fake or real device, a `BackendV2` or a Sampler.
        seed: The same seed gives the same shots on a simulator.
    """

    backend: Any = "aer"
    seed: SkipValidation[Seed] = None


def _engine(options: dict[str, Any]) -> PubEngine:
    chosen = as_options(ShotOptions, options)
    engine = shot_engine_for(chosen)
    engine.seed = resolve_seed(chosen.seed)
    return engine


def describe(terms: Sequence[Term], *settings: float) -> dict[str, Any]:
    """What makes two calls the same task, for the journal."""
    circuits = [[pub.skeleton, np.round(pub.values, 7).tolist()] for pub in map(Term.pub, terms)]
    return {"kind": "dissipative", "digest": digest_of([circuits, *settings] if settings else circuits)}


def _measure(engine: PubEngine, terms: Sequence[Term]) -> Measured:
    pubs = [term.pub() for term in terms]
    shots = engine.backend.shots or 1
    with engine.open(lambda: describe(terms)):
        engine.begin(engine.seed, Consent(lambda: [(pubs, 1)]))
        outputs = engine.run(pubs, "probabilities")
    value = variance = 0.0
    for term, (chances,) in zip(terms, outputs, strict=True):
        value += term.weight * float(chances @ term.scores)
        low = term.scores.min()
        span = np.ptp(term.scores)
        # One more shot on each side keeps the error above 0 when all shots agree.
        high_share = (np.clip((chances @ term.scores - low) / span, 0, 1) * shots + 1) / (shots + 2)
        variance += (term.weight * span) ** 2 * high_share * (1 - high_share) / shots
    return Measured(value, float(np.sqrt(variance)))


@shows_options(ShotOptions)
def measure_fidelity(network: Network, state: Any, target: Any, **options: Any) -> Measured:
    """The fidelity <target|output|target> from shots. The options are those of `ShotOptions`.

    Args:
        network: A trained or a random one.
        state: Its input, pure or mixed, in any form that `StateGraph` takes.
        target: A pure state on the output's qubits.
    """
    engine = _engine(options)
    reuse = engine.can_reuse_qubits()
    inputs = as_density_matrix(state, "the input")[None]
    targets = as_density_matrix(target, "the target")[None]
    terms = fidelity_terms(network, inputs, targets, reuse)
    return _measure(engine, terms)


@shows_options(ShotOptions)
def measure_score(network: Network, data: StateGraph, **options: Any) -> Measured:
    """`Network.score` from shots, in one job. The options are those of `ShotOptions`.

    Args:
        network: A trained or a random one.
        data: Only its `test` vertices count, and their targets must be pure.
    """
    network.score(data)  # refuses data that does not fit, or has nothing to test
    engine = _engine(options)
    reuse = engine.can_reuse_qubits()
    terms = fidelity_terms(network, data.inputs[data.test], data.targets[data.test], reuse)
    return _measure(engine, terms)


@shows_options(ShotOptions)
def measure_distance(network: Network, first: Any, second: Any, **options: Any) -> Measured:
    """The distance tr((a - b)^2) between two outputs, by three swap tests. The options are those of `ShotOptions`.

    Args:
        network: A trained or a random one.
        first: The input whose output is a, in any form that `StateGraph` takes.
        second: The input whose output is b.
    """
    engine = _engine(options)
    reuse = engine.can_reuse_qubits()
    a = as_density_matrix(first)
    b = as_density_matrix(second)
    pairs = ((a, a, 1.0), (b, b, 1.0), (a, b, -2.0))
    return _measure(engine, [term for pair in pairs for term in overlap_terms(network, *pair, reuse)])
