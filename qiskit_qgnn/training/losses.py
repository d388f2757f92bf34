"""Losses on what a circuit outputs.

A loss returns its derivative in those outputs. That is a diagonal observable, so one adjoint sweep
gives the gradient in the angles.
"""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np
from pydantic import Field

from qiskit_qgnn.execution.readings import Output
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.stored import Record
from qiskit_qgnn.training.data import Example


class Loss(Protocol):
    """Any object with these two members can be trained on."""

    @property
    def reads(self) -> Output:
        """Whether `outputs` is [graph, vertex] or [graph, basis state]."""

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        """Each graph's loss, and its derivative in `outputs`. The graphs are all of one size."""


def wrong_states(examples: Sequence[Example]) -> Floats:
    """[graph, basis state]: 0 on the maximum cliques, 1 elsewhere."""
    wrong = np.ones((len(examples), 2 ** len(examples[0].graph)))
    graphs = [index for index, example in enumerate(examples) for _ in example.cliques]
    wrong[graphs, [clique for example in examples for clique in example.cliques]] = 0
    return wrong


class PickLoss(Record):
    """Minus the log of the share of softmax(sharpness * marginals) on vertices of a maximum clique."""

    name: Literal["pick"] = "pick"
    sharpness: float = Field(default=20.0, gt=0, le=500)

    @property
    def reads(self) -> Output:
        return "marginals"

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        weights = np.exp(self.sharpness * (outputs - outputs.max(axis=1, keepdims=True)))
        good = weights * np.array([example.good_picks for example in examples])
        on_all, on_good = weights.sum(axis=1, keepdims=True), good.sum(axis=1, keepdims=True)
        return np.log(on_all / on_good)[:, 0], self.sharpness * (weights / on_all - good / on_good)


class LogWrongLoss(Record):
    """log(epsilon + the probability of any state that is not a maximum clique): Definition 5.12."""

    name: Literal["log-wrong"] = "log-wrong"
    epsilon: float = Field(default=1e-2, gt=0)

    @property
    def reads(self) -> Output:
        return "probabilities"

    def __call__(self, outputs: Floats, examples: Sequence[Example]) -> tuple[Floats, Floats]:
        wrong = wrong_states(examples)
        mass = self.epsilon + np.einsum("gs,gs->g", wrong, outputs)
        return np.log(mass), wrong / mass[:, None]
