"""Gradient ascent on a batch of networks of one shape, each with its own data, labels and gamma.

The cost is the mean fidelity on the labelled vertices, plus gamma times the graph cost: the sum over
edges, each counted once, of weight * tr((output - output')^2). For a mixed label, 1 - tr((output - label)^2) / 2
stands in for the fidelity, since the overlap is largest at a pure state and not at the label.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from qiskit_qgnn.dissipative import can, channels
from qiskit_qgnn.dissipative.data import StateGraph
from qiskit_qgnn.dissipative.network import Network
from qiskit_qgnn.dissipative.states import dagger, fidelities, is_pure, overlaps
from qiskit_qgnn.support.adam import Adam
from qiskit_qgnn.support.arrays import Complexes, Floats, Ints
from qiskit_qgnn.support.errors import InputError, check_type

Loss = Callable[[Complexes, Complexes], tuple[Floats, Complexes]]
"""From the outputs and the targets, both [vertex, row, column], each vertex's loss and its derivative G in the output.

A small change d of an output changes its loss by tr(G d).
"""


def checked_loss(loss: Loss, outputs: Complexes, targets: Complexes) -> tuple[Floats, Complexes]:
    found = loss(outputs, targets)
    check_type("what the loss returned", found, tuple | list, "a pair: the losses and their derivatives")
    values: Any = np.asarray(found[0])
    derivatives: Any = np.asarray(found[1])
    if values.shape != (len(outputs),) or derivatives.shape != outputs.shape:
        raise InputError(
            f"the loss returned the shapes {values.shape} and {derivatives.shape}; "
            f"return {(len(outputs),)} and {outputs.shape}"
        )
    if not (np.isfinite(values).all() and np.isfinite(derivatives).all()):
        raise InputError("the loss or its derivative is NaN or infinite; keep both finite")
    return values.real, (derivatives + dagger(derivatives)) / 2


class Trial(NamedTuple):
    """Training sees only the targets of `labelled`. The fidelity on `watched` is recorded."""

    start: Network
    data: StateGraph
    labelled: Ints
    watched: Ints
    gamma: float


def _shares(vertices: int, chosen: Sequence[Ints]) -> Floats:
    shares = np.zeros((len(chosen), vertices))
    for row, positions in zip(shares, chosen, strict=True):
        row[positions] = 1 / max(len(positions), 1)
    return shares


class Ascent:
    """With `adaptive`, each step is Adam's, of about the given length. Otherwise it is the paper's plain step."""

    def __init__(self, runs: Sequence[Trial], *, adaptive: bool, loss: Loss | None = None) -> None:
        self._loss = loss
        self.architecture = runs[0].start.architecture
        self._adaptive = adaptive
        self._inputs = np.array([run.data.inputs for run in runs])
        self._targets = np.array([run.data.targets for run in runs])
        vertices = self._inputs.shape[1]
        self._labelled = _shares(vertices, [run.labelled for run in runs])
        self._watched = _shares(vertices, [run.watched for run in runs])
        self._mixed = np.where(is_pure(self._targets), 0.0, self._labelled)
        self._pull = self._labelled[..., None, None] * self._targets
        self._gammas = np.array([run.gamma for run in runs])
        edges = sparse.block_diag([run.data.weights for run in runs], format="csr")
        self._laplacian = sparse.csr_array(sparse.diags_array(np.ravel(edges.sum(axis=1))) - edges)
        self.weights: list[Any] = [
            np.array(arrays) for arrays in zip(*(run.start.weights for run in runs), strict=True)
        ]
        self._momenta: list[Any] = [0.0] * len(self.weights)
        self._scales: list[Any] = [0.0] * len(self.weights)
        self._adam = Adam.start(self.weights[0])
        self.history: list[Floats] = []  # [epoch][figure][run]

    @property
    def state(self) -> list[Any]:
        """All that the epochs so far have changed. Later epochs leave these arrays as they are."""
        return [np.array(self.history), *self._adam, *self.weights, *self._momenta, *self._scales]

    @state.setter
    def state(self, state: list[Any]) -> None:
        history, angles, mean, mean_square, steps, *by_layer = state
        self.history = list(history)
        self._adam = Adam(angles, mean, mean_square, int(steps))
        count = len(self.weights)
        self.weights = by_layer[:count]
        self._momenta = by_layer[count : 2 * count]
        self._scales = by_layer[2 * count :]

    def slopes(self) -> tuple[Floats, channels.Isometries, channels.Isometries]:
        """The figures of `history` now, the isometries, and the cost's slope in them.

        The figures are the labelled fidelity, the graph cost and the watched fidelity. Any `loss` adds its two.
        """
        shape = self.architecture
        is_generic = shape.perceptron == "generic"
        isometries = self.weights if is_generic else can.isometries_of(shape, self.weights[0])
        outputs, layers = channels.forward(shape, isometries, self._inputs)
        # The Laplacian gathers every edge's pull on a vertex, so one reverse pass serves all edges.
        spread = (self._laplacian @ outputs.reshape(self._laplacian.shape[0], -1)).reshape(outputs.shape)
        found = fidelities(outputs, self._targets)
        figures = [self._labelled * found, overlaps(outputs, spread), self._watched * found]
        if self._loss:
            losses = np.zeros(found.shape)
            derivatives = np.zeros_like(outputs)
            # Apart, so that no loss can let a watched target into training.
            for run, shares in product(range(len(outputs)), (self._labelled, self._watched)):
                if shares[run].any():
                    own = run, shares[run] > 0
                    losses[own], derivatives[own] = checked_loss(self._loss, outputs[own], self._targets[own])
            label_pull = -self._labelled[..., None, None] * derivatives
            figures += [self._labelled * losses, self._watched * losses]
        else:
            label_pull = self._pull - self._mixed[..., None, None] * outputs
        seeds = label_pull + 2 * self._gammas[:, None, None, None] * spread
        return np.sum(figures, axis=2), isometries, channels.backward(shape, isometries, layers, seeds)

    def advance(self, rates: Sequence[float]) -> None:
        """One epoch for each learning rate. All perceptrons move at once, from the old weights."""
        for rate in rates:
            figures, isometries, slopes = self.slopes()
            if self.architecture.perceptron == "generic":
                self.weights = [self._turn(layer, slope, rate) for layer, slope in enumerate(slopes)]
            else:
                gradient = can.angle_gradients(self.architecture, self.weights[0], isometries, slopes)
                self._adam = self._adam.descend(-gradient, rate)
                self.weights = [self._adam.angles if self._adaptive else self.weights[0] + rate * gradient]
            self.history.append(figures)

    def _turn(self, layer: int, slope: Complexes, rate: float) -> Complexes:
        isometries = self.weights[layer]
        half = slope @ dagger(isometries)
        generator = half - dagger(half)  # i K / (eta 2^m) in the paper's terms
        if not self._adaptive:
            return channels.turned(isometries, rate * isometries.shape[-1] * generator)
        # Adam with one scale for each perceptron, which keeps the step independent of the basis. It is what
        # lets the early layers of a deep network move, although their gradients are tiny.
        count = len(self.history) + 1
        self._momenta[layer] = 0.9 * self._momenta[layer] + 0.1 * generator
        self._scales[layer] = 0.99 * self._scales[layer] + 0.01 * overlaps(generator, generator)
        length = np.sqrt(np.array(self._scales[layer]) / (1 - 0.99**count)) * (1 - 0.9**count) + 1e-12
        return channels.turned(isometries, (rate / length)[..., None, None] * self._momenta[layer])
