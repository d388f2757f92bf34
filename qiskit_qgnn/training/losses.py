"""Losses on what a circuit outputs.

A loss returns its derivative in those outputs. That is a diagonal observable, so one adjoint sweep, or
one round of parameter shifts, gives the gradient in the angles.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Protocol

import numpy as np
from pydantic import Field

from qiskit_qgnn.circuits.observables import BW, KW, Observable, ObservableName, hamming_weights
from qiskit_qgnn.jobs.readings import Output
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.stored import Record, optional
from qiskit_qgnn.training.example import Example

_EPSILON = 1e-3


class Loss(Protocol):
    """Any object with these two members can be trained on."""

    @property
    def reads(self) -> Output:
        """What `outputs` holds: "marginals", [graph, vertex], or "probabilities", [graph, basis state]."""

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        """Each graph's loss, of shape [graph], and its derivative in `outputs`, of their shape.

        Args:
            outputs: One row for each of the `examples`, whose graphs are all of one size.
        """


def observable_of(loss: Loss) -> ObservableName:
    """How a model trained on this loss is read out."""
    return getattr(loss, "observable", "bits")


def _wrong_states(outputs: Floats, examples: Sequence[Example]) -> Floats:
    """[graph, basis state]: 0 on the maximum cliques, 1 elsewhere."""
    wrong = np.ones_like(outputs)
    graphs = [index for index, example in enumerate(examples) for _ in example.cliques]
    wrong[graphs, [clique for example in examples for clique in example.cliques]] = 0
    return wrong


def _log_wrong(outputs: Floats, wrong: Floats, epsilon: float) -> tuple[Floats, Floats]:
    mass = epsilon + np.maximum(np.einsum("gs,gs->g", wrong, outputs), 0)  # corrected shots can go below 0
    return np.log(mass), wrong / mass[:, None]


def _errors(observable: Observable, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
    """Each expectation minus its target, and the observable's diagonal."""
    n = len(examples[0].graph)
    diagonal = observable.diagonal(n)
    sizes = np.array([example.clique_number for example in examples], dtype=float)
    return np.einsum("gs,s->g", outputs, diagonal) - observable.target(sizes, n), diagonal


class _OnProbabilities(Record):
    reads: ClassVar[Output] = "probabilities"


class PickLoss(Record):
    """Minus the log of the share of softmax(sharpness * marginals) on `Example.good_picks`.

    Attributes:
        sharpness: The higher it is, the more the loss looks at the top marginal alone.
        squared_error: The weight of the marginals' mean squared distance from the good picks, which is added where
            `Example.is_compared`. It makes a score mean the same in every window.
    """

    name: Literal["pick"] = "pick"
    sharpness: float = Field(default=20.0, gt=0, le=500)
    squared_error: float = optional(0.0, ge=0)
    reads: ClassVar[Output] = "marginals"

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        if not examples[0].has_sides:
            return self._of_scores(outputs, examples)
        losses, slopes = self._of_scores(np.hstack([outputs, 1 - outputs]), examples)
        for_ones, for_zeros = np.hsplit(slopes, 2)
        return losses, for_ones - for_zeros

    def _of_scores(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        weights = np.exp(self.sharpness * (outputs - outputs.max(axis=1, keepdims=True)))
        picks = np.array([example.good_picks for example in examples])
        # Where no pick is good, none is better than another.
        good = weights * np.where(picks.any(axis=1, keepdims=True), picks, 1.0)
        on_all = weights.sum(axis=1, keepdims=True)
        on_good = good.sum(axis=1, keepdims=True)
        losses = np.log(on_all / on_good)[:, 0]
        slopes = self.sharpness * (weights / on_all - good / on_good)
        if self.squared_error:
            errors = (outputs - picks) * np.array([[example.is_compared] for example in examples])
            losses += self.squared_error * (errors**2).mean(axis=1)
            slopes += self.squared_error * 2 * errors / outputs.shape[1]
        return losses, slopes


class DistributionLoss(_OnProbabilities):
    """The sum of the squared probabilities of the states that are not maximum cliques (Definition 5.11)."""

    name: Literal["distribution"] = "distribution"

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        wrong = outputs * _wrong_states(outputs, examples)
        return (wrong**2).sum(axis=1), 2 * wrong


class LogWrongLoss(_OnProbabilities):
    """log(epsilon + the probability of any state that is not a maximum clique) (Definition 5.12).

    Attributes:
        epsilon: Keeps the loss finite.
    """

    name: Literal["log-wrong"] = "log-wrong"
    epsilon: float = Field(default=_EPSILON, gt=0)

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        return _log_wrong(outputs, _wrong_states(outputs, examples), self.epsilon)


class ArgmaxLoss(_OnProbabilities):
    """1 if the likeliest state is not a maximum clique (Definition 5.13). It is flat, so only SPSA can train on it."""

    name: Literal["argmax"] = "argmax"

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        likeliest = np.arange(len(outputs)), outputs.argmax(axis=1)
        return _wrong_states(outputs, examples)[likeliest], np.zeros_like(outputs)


class MseLoss(_OnProbabilities):
    """(the observable's expectation - its target)², as in Definition 5.14.

    Attributes:
        observable: "kw", whose target is the clique number k, or "bw": 1 - (2k - 1) / n on n vertices.
    """

    name: Literal["mse"] = "mse"
    observable: Literal["kw", "bw"] = "kw"

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        errors, diagonal = _errors(Observable(self.observable), outputs, examples)
        return errors**2, 2 * errors[:, None] * diagonal


class KwLoss(_OnProbabilities):
    """(1 - alpha) MSE + alpha log(epsilon + wrong), with the `MseLoss` of "kw" (Definition 5.15).

    Attributes:
        alpha: The weight on wrong, the chance that a shot's count of 1s is not the clique number.
        epsilon: Keeps the loss finite.
    """

    name: Literal["kw"] = "kw"
    alpha: float = Field(default=0.5, ge=0, le=1)
    epsilon: float = Field(default=_EPSILON, gt=0)
    observable: ClassVar[ObservableName] = "kw"

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        errors, diagonal = _errors(KW, outputs, examples)
        sizes = np.array([[example.clique_number] for example in examples])
        wrong = hamming_weights(len(examples[0].graph)) != sizes
        logs, slopes = _log_wrong(outputs, wrong.astype(float), self.epsilon)
        rest = 1 - self.alpha
        values = rest * errors**2 + self.alpha * logs
        return values, rest * 2 * errors[:, None] * diagonal + self.alpha * slopes


class BwLoss(_OnProbabilities):
    """The `MseLoss` of "bw", plus a penalty (Definition 5.16).

    Attributes:
        alpha: Added where the expectation misses its target by over 1 / vertices. That step has no gradient.
    """

    name: Literal["bw"] = "bw"
    alpha: float = Field(default=0.5, ge=0)
    observable: ClassVar[ObservableName] = "bw"

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        errors, diagonal = _errors(BW, outputs, examples)
        is_outside = abs(errors) > 1 / len(examples[0].graph)
        return errors**2 + np.where(is_outside, self.alpha, 0), 2 * errors[:, None] * diagonal


NamedLoss = Annotated[
    PickLoss | DistributionLoss | LogWrongLoss | ArgmaxLoss | MseLoss | KwLoss | BwLoss,
    Field(discriminator="name"),
]
