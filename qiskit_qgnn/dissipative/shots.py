"""Measure and train a network from any Sampler's shots, with the journal and budget of the clique solver."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from qiskit_qgnn.backends import Backend, BackendOptions
from qiskit_qgnn.circuits import Pub
from qiskit_qgnn.circuits.shifts import shift_rows
from qiskit_qgnn.circuits.templates import group_rows
from qiskit_qgnn.dissipative.architecture import LayerSpec
from qiskit_qgnn.dissipative.circuits import MAX_CIRCUITS, Builder, patterns, pure_parts
from qiskit_qgnn.dissipative.data import StateGraph
from qiskit_qgnn.dissipative.network import Network, check_matches
from qiskit_qgnn.dissipative.states import as_density_matrix, is_pure
from qiskit_qgnn.dissipative.training import check_gamma, check_step, falling_steps
from qiskit_qgnn.execution import PrimitiveExecutor
from qiskit_qgnn.support.adam import Adam
from qiskit_qgnn.support.arrays import Complexes, Floats
from qiskit_qgnn.support.errors import InputError, Interrupted, check_count
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream
from qiskit_qgnn.support.stored import digest_of


@dataclass(frozen=True)
class Measured:
    """An estimate and its standard error from shot noise. A device's other errors are not in it."""

    value: float
    error: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ± {self.error:.3f}"


class _Term(NamedTuple):
    """weight * the mean, over shots, of scores[outcome]."""

    weight: float
    builder: Builder
    read_qubits: list[int]
    scores: Floats

    def pub(self, values: Floats | None = None) -> Pub:
        return Pub(
            self.builder.skeleton(self.read_qubits), self.builder.values()[None] if values is None else values
        )


def _branches(network: Network, state: Complexes) -> list[tuple[float, Any, Complexes]]:
    if len(state) != 2 ** (wanted := network.architecture.widths[0]):
        raise InputError(
            f"the input has {len(state).bit_length() - 1} qubits, and the network takes {wanted}"
        )
    share = 0.5**network.architecture.num_residual
    return [
        (share * weight, pattern, vector)
        for weight, vector in pure_parts(state)
        for pattern in patterns(network)
    ]


def _fidelity_terms(
    network: Network, state: Complexes, target: Complexes, weight: float, reuse: bool
) -> Iterator[_Term]:
    """Undo the target's preparation on the output, and count the shots that read all zeros."""
    if len(target) != 2 ** (wanted := network.architecture.widths[-1]) or not is_pure(target):
        raise InputError(f"fidelity from shots needs a pure target of {wanted} qubits")
    for share, pattern, vector in _branches(network, state):
        builder = Builder(network, reuse=reuse)
        outputs = builder.add_network(pattern, vector)
        builder.add_isometry(np.linalg.eigh(target)[1][:, -1:], outputs, inverse=True)
        yield _Term(weight * share, builder, outputs, np.eye(1, len(target))[0])


def _overlap_terms(
    network: Network, first: Complexes, second: Complexes, weight: float, reuse: bool
) -> Iterator[_Term]:
    """The destructive swap test. The two copies skip independently, or the overlap would come out too high."""
    width, sides = network.architecture.widths[-1], (_branches(network, first), _branches(network, second))
    check_count("the number of circuits for an overlap", len(sides[0]) * len(sides[1]), 1, MAX_CIRCUITS)
    outcomes = np.arange(4**width)
    signs = 1 - 2.0 * (np.bitwise_count(outcomes & outcomes >> width) & 1)
    for (left_share, *left), (right_share, *right) in product(*sides):
        builder = Builder(network, reuse=reuse, extra_qubits=width)
        ours, theirs = builder.add_network(*left), builder.add_network(*right)  # type: ignore[arg-type]
        for pair in zip(ours, theirs, strict=True):
            builder.add("cx", pair)
            builder.add("h", pair[:1])
        yield _Term(weight * left_share * right_share, builder, ours + theirs, signs)


class _Sampling:
    def __init__(self, options: dict[str, Any]) -> None:
        from qiskit.primitives import BaseEstimatorV2, StatevectorSampler

        self.backend = Backend(BackendOptions(**{"backend": "aer", **options}))
        if self.backend.is_exact or isinstance(options.get("backend"), BaseEstimatorV2):
            raise InputError("this needs shots; choose aer, a device or a Sampler")
        # A state-vector sampler draws one outcome of a reset for all its shots, so it gets fresh qubits.
        self.reuse = not isinstance(options.get("backend"), StatevectorSampler)

    @contextmanager
    def open(
        self, task: Callable[[], Any], seed: int, levels: Callable[[], list[tuple[list[Pub], int]]]
    ) -> Iterator[PrimitiveExecutor]:
        backend = self.backend
        with (
            backend.open_journal(lambda: {"kind": "dissipative", "digest": digest_of(task())}) as journal,
            backend.open_executor(
                journal,
                seed,
                lambda: backend.estimate((group_rows(pubs)[0], times) for pubs, times in levels()),
            ) as executor,
        ):
            assert isinstance(executor, PrimitiveExecutor)
            yield executor

    def measure(self, terms: Sequence[_Term], seed: Seed) -> Measured:
        pubs, shots = [term.pub() for term in terms], self.backend.shots or 1
        with self.open(lambda: _described(pubs), resolve_seed(seed), lambda: [(pubs, 1)]) as executor:
            outputs = executor.measure(pubs, "probabilities")
        value = variance = 0.0
        for term, (chances,) in zip(terms, outputs, strict=True):
            value += term.weight * float(chances @ term.scores)
            low, span = term.scores.min(), np.ptp(term.scores)
            # One more shot on each side keeps the error above 0 when all shots agree.
            high_share = (np.clip((chances @ term.scores - low) / span, 0, 1) * shots + 1) / (shots + 2)
            variance += (term.weight * span) ** 2 * high_share * (1 - high_share) / shots
        return Measured(value, float(np.sqrt(variance)))


def _described(pubs: Sequence[Pub]) -> list[Any]:
    return [[pub.skeleton, np.round(pub.values, 7).tolist()] for pub in pubs]


def measure_fidelity(
    network: Network, state: Any, target: Any, *, seed: Seed = None, **options: Any
) -> Measured:
    """The fidelity of the network's output with a pure target.

    The options are those of `BackendOptions`, on Aer by default.
    """
    sampling = _Sampling(options)
    states = (as_density_matrix(state, "the input"), as_density_matrix(target, "the target"))
    return sampling.measure(list(_fidelity_terms(network, *states, 1.0, sampling.reuse)), seed)


def measure_score(network: Network, data: StateGraph, *, seed: Seed = None, **options: Any) -> Measured:
    """`Network.score` from shots, in one job."""
    network.score(data)  # refuses data that does not fit, or has nothing to test
    sampling, share = _Sampling(options), 1 / len(data.test)
    terms = [
        term
        for at in data.test
        for term in _fidelity_terms(network, data.inputs[at], data.targets[at], share, sampling.reuse)
    ]
    return sampling.measure(terms, seed)


def measure_distance(
    network: Network, first: Any, second: Any, *, seed: Seed = None, **options: Any
) -> Measured:
    """The Hilbert-Schmidt distance tr((a - b)^2) between the outputs for two inputs, by three swap tests."""
    sampling, a, b = _Sampling(options), as_density_matrix(first), as_density_matrix(second)
    pairs = ((a, a, 1.0), (b, b, 1.0), (a, b, -2.0))
    return sampling.measure(
        [term for pair in pairs for term in _overlap_terms(network, *pair, sampling.reuse)], seed
    )


def _cost_terms(network: Network, data: StateGraph, gamma: float, reuse: bool) -> tuple[list[_Term], int]:
    """The cost's terms, and how many of the first make up the labelled fidelity."""
    inputs, share = data.inputs, 1 / len(data.labelled)
    terms = [
        term
        for at in data.labelled
        for term in _fidelity_terms(network, inputs[at], data.targets[at], share, reuse)
    ]
    count = len(terms)
    form = sparse.coo_array(sparse.diags_array(data.weights.sum(axis=1)) - 2 * sparse.triu(data.weights))
    for v, w, weight in zip(*form.coords, form.data, strict=True) if gamma else ():
        terms += _overlap_terms(network, inputs[v], inputs[w], gamma * weight, reuse)
        check_count("the number of circuits in the cost", len(terms), 1, MAX_CIRCUITS)
    return terms, count


def fit_on_shots(
    layers: LayerSpec,
    data: StateGraph,
    *,
    gamma: float = 0.0,
    epochs: int = 30,
    step: float = 0.3,
    seed: Seed = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> Network:
    """Train a CAN network by parameter shift, from shots alone. Each epoch is one job.

    The graph term needs swap tests on two copies of the network, which is costly, so it is off by default.
    The other options are those of `BackendOptions`, on Aer by default. Ctrl-C raises `Interrupted`, with the
    network so far. With a journal, the same call carries on.
    """
    check_gamma(gamma)
    check_step(step)
    check_count("epochs", epochs, 1, 1_000_000)
    sampling = _Sampling(options)
    # Without a seed, a paid run starts from fixed weights, so that the same call finds its journal again.
    own_seed = resolve_seed(
        0 if seed is None and (sampling.backend.is_paid or options.get("run_dir")) else seed
    )
    network = Network.random(layers, perceptron="can", seed=stream(own_seed, 0))
    check_matches(network.architecture, data)
    adam = Adam.start(network.weights[0])
    history: list[float] = []
    terms, labelled_terms = _cost_terms(network, data, gamma, sampling.reuse)
    count = len(adam.angles)

    def shifted() -> tuple[list[Pub], list[Floats]]:
        shifts = [
            shift_rows(term.builder.gates, np.append(adam.angles, term.builder.angles[count:]), trained=count)
            for term in terms
        ]
        return [term.pub(rows.values) for term, rows in zip(terms, shifts, strict=True)], [
            rows.weights[:count] for rows in shifts
        ]

    def so_far() -> Network:
        return replace(network, weights=[adam.angles], gamma=gamma, history={"labelled_fidelity": history})

    try:
        with sampling.open(
            lambda: [_described([term.pub() for term in terms]), gamma, epochs, step],
            own_seed,
            lambda: [(shifted()[0], epochs)],
        ) as executor:
            for length in falling_steps(step, epochs):
                pubs, weights = shifted()
                values = [
                    term.weight * rows @ term.scores
                    for term, rows in zip(terms, executor.measure(pubs, "probabilities"), strict=True)
                ]
                history.append(float(sum(rows[0] for rows in values[:labelled_terms])))
                adam = adam.descend(
                    -np.sum([each @ rows for each, rows in zip(weights, values, strict=True)], axis=0), length
                )
                if progress:
                    progress(len(history), epochs)
    except KeyboardInterrupt:
        raise Interrupted([so_far()]) from None
    return so_far()
