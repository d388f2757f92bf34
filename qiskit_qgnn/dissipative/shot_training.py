"""Train a CAN network by parameter shift, from shots alone."""

from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import InstanceOf
from pydantic.dataclasses import dataclass

from qiskit_qgnn.circuits.shifts import shift_rows
from qiskit_qgnn.circuits.templates import Pub
from qiskit_qgnn.dissipative.architecture import LayerSpec
from qiskit_qgnn.dissipative.data import StateGraph
from qiskit_qgnn.dissipative.network import Network, as_start, check_matches
from qiskit_qgnn.dissipative.shots import ShotOptions, describe
from qiskit_qgnn.dissipative.terms import cost_terms
from qiskit_qgnn.dissipative.training import WARM_RATE, Epochs, Gamma, LearningRate, falling_rates
from qiskit_qgnn.execution import Consent, shot_engine_for
from qiskit_qgnn.jobs.tariff import Estimate, Repeated
from qiskit_qgnn.support.adam import Adam
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import Interrupted
from qiskit_qgnn.support.options import CHECKED, as_options, shows_options
from qiskit_qgnn.support.progress import OnProgress, Progress
from qiskit_qgnn.support.seeds import resolve_seed, stream
from qiskit_qgnn.support.stored import PathName


@dataclass(frozen=True, kw_only=True, config=CHECKED)
class ShotFitOptions(ShotOptions):
    """The keyword options of `fit_on_shots`.

    Attributes:
        gamma: The weight of the graph term. It needs swap tests on two copies of the network, which is
            costly, so it is off by default.
        epochs: Each is one job.
        start: A network of "can" perceptrons, or its file, in place of a random one.
        learning_rate: The length of the first step, which falls to 0. By default 0.3, or a quarter of it with `start`.
        progress: Called after each epoch.
    """

    gamma: Gamma = 0.0
    epochs: Epochs = 30
    start: InstanceOf[Network] | PathName | None = None
    learning_rate: LearningRate | None = None
    progress: OnProgress | None = None


class _Fit:
    """A network's start, and the circuits of its cost."""

    def __init__(self, layers: LayerSpec, data: StateGraph, given: dict[str, Any]) -> None:
        self.options = options = as_options(ShotFitOptions, given)
        self.engine = shot_engine_for(options)
        reuse = self.engine.can_reuse_qubits()
        # Without a seed, a stored run starts from fixed weights, so that the same call finds its journal again.
        is_stored = self.engine.is_paid or options.run_dir is not None
        self.seed = resolve_seed(0 if options.seed is None and is_stored else options.seed)
        if options.start is None:
            self.start = Network.random(layers, perceptron="can", seed=stream(self.seed, 0))
        else:
            self.start = as_start(options.start, layers, "can")
        self.rate = options.learning_rate or 0.3 * (WARM_RATE if options.start else 1)
        check_matches(self.start.architecture, data)
        self.terms, self.labelled_terms = cost_terms(self.start, data, options.gamma, reuse)

    def shifted(self, angles: Floats) -> tuple[list[Pub], list[Floats]]:
        shifts = [shift_rows(term.builder.gates, angles) for term in self.terms]
        pubs = [
            term.pub()._replace(values=rows.values) for term, rows in zip(self.terms, shifts, strict=True)
        ]
        return pubs, [rows.weights for rows in shifts]

    def levels(self) -> list[Repeated]:
        return [(self.shifted(self.start.weights[0])[0], self.options.epochs)]


@shows_options(ShotFitOptions)
def estimate_fit(layers: LayerSpec, data: StateGraph, **options: Any) -> Estimate:
    """What `fit_on_shots` would cost on a real or fake device, with the same arguments. Nothing is sent or stored."""
    fit = _Fit(layers, data, options)
    return fit.engine.estimate(fit.levels())


@shows_options(ShotFitOptions)
def fit_on_shots(layers: LayerSpec, data: StateGraph, **options: Any) -> Network:
    """A network of "can" perceptrons, trained by parameter shift from shots alone.

    The cost, `layers` and `data` are those of `fit`, and the labels must be pure. The options are those of
    `ShotFitOptions`. Ctrl-C raises `Interrupted`, with the network so far. With a journal, the same call carries on.
    """
    fit = _Fit(layers, data, options)
    chosen = fit.options
    adam = Adam.start(fit.start.weights[0])
    history: list[float] = []

    def so_far() -> Network:
        return replace(
            fit.start, weights=[adam.angles], gamma=chosen.gamma, history={"labelled_fidelity": history}
        )

    try:
        with fit.engine.open(lambda: describe(fit.terms, chosen.gamma, chosen.epochs, fit.rate)):
            fit.engine.begin(fit.seed, Consent(fit.levels))
            for rate in falling_rates(fit.rate, chosen.epochs):
                pubs, weights = fit.shifted(adam.angles)
                outputs = fit.engine.run(pubs, "probabilities")
                values = [
                    term.weight * rows @ term.scores for term, rows in zip(fit.terms, outputs, strict=True)
                ]
                history.append(float(sum(rows[0] for rows in values[: fit.labelled_terms])))
                slope = np.sum([each @ rows for each, rows in zip(weights, values, strict=True)], axis=0)
                adam = adam.descend(-slope, rate)
                if chosen.progress:
                    chosen.progress(
                        Progress(len(history), chosen.epochs, f"labelled fidelity {history[-1]:.3f}")
                    )
    except KeyboardInterrupt:
        raise Interrupted([so_far()]) from None
    return so_far()
