"""Train a CAN network by parameter shift, from shots alone."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from qiskit_qgnn.backends import open_primitive
from qiskit_qgnn.circuits import Pub
from qiskit_qgnn.circuits.shifts import shift_rows
from qiskit_qgnn.dissipative.architecture import LayerSpec
from qiskit_qgnn.dissipative.data import StateGraph
from qiskit_qgnn.dissipative.network import Network, check_matches
from qiskit_qgnn.dissipative.shots import choose_sampler, describe
from qiskit_qgnn.dissipative.terms import cost_terms
from qiskit_qgnn.dissipative.training import check_gamma, check_learning_rate, falling_rates
from qiskit_qgnn.support.adam import Adam
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import Interrupted, check_count
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream


def fit_on_shots(
    layers: LayerSpec,
    data: StateGraph,
    *,
    gamma: float = 0.0,
    epochs: int = 30,
    learning_rate: float = 0.3,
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
    check_learning_rate(learning_rate)
    check_count("epochs", epochs, 1, 1_000_000)
    backend, reuse = choose_sampler(options)
    # Without a seed, a paid run starts from fixed weights, so that the same call finds its journal again.
    own_seed = resolve_seed(0 if seed is None and (backend.is_paid or options.get("run_dir")) else seed)
    network = Network.random(layers, perceptron="can", seed=stream(own_seed, 0))
    check_matches(network.architecture, data)
    adam = Adam.start(network.weights[0])
    history: list[float] = []
    terms, labelled_terms = cost_terms(network, data, gamma, reuse)
    count = len(adam.angles)

    def shifted() -> tuple[list[Pub], list[Floats]]:
        shifts = [
            shift_rows(term.builder.gates, np.append(adam.angles, term.builder.angles[count:]), trained=count)
            for term in terms
        ]
        pubs = [term.pub(rows.values) for term, rows in zip(terms, shifts, strict=True)]
        return pubs, [rows.weights[:count] for rows in shifts]

    def so_far() -> Network:
        return replace(network, weights=[adam.angles], gamma=gamma, history={"labelled_fidelity": history})

    try:
        with open_primitive(
            backend,
            lambda: describe(terms, gamma, epochs, learning_rate),
            own_seed,
            lambda: [(shifted()[0], epochs)],
        ) as executor:
            for rate in falling_rates(learning_rate, epochs):
                pubs, weights = shifted()
                values = [
                    term.weight * rows @ term.scores
                    for term, rows in zip(terms, executor.measure(pubs, "probabilities"), strict=True)
                ]
                history.append(float(sum(rows[0] for rows in values[:labelled_terms])))
                adam = adam.descend(
                    -np.sum([each @ rows for each, rows in zip(weights, values, strict=True)], axis=0), rate
                )
                if progress:
                    progress(len(history), epochs)
    except KeyboardInterrupt:
        raise Interrupted([so_far()]) from None
    return so_far()
