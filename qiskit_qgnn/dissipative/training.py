"""Train dissipative networks exactly, and choose the weight of the graph term."""

import hashlib
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, InstanceOf, SkipValidation
from pydantic.dataclasses import dataclass
from scipy import sparse

from qiskit_qgnn.dissipative.architecture import Architecture, LayerSpec, Perceptron
from qiskit_qgnn.dissipative.ascent import Ascent, Loss, Trial
from qiskit_qgnn.dissipative.checkpoint import load_states, save_states
from qiskit_qgnn.dissipative.data import StateGraph
from qiskit_qgnn.dissipative.network import Network, as_start, check_matches
from qiskit_qgnn.support.adam import cosine_rate
from qiskit_qgnn.support.errors import InputError, Interrupted
from qiskit_qgnn.support.options import CHECKED, as_options, shows_options
from qiskit_qgnn.support.progress import OnProgress, Progress
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.support.threads import map_threads, thread_count

# gamma times the total edge weight. The second is the paper's -0.5 on a line of 8 vertices.
_GRAPH_STRENGTHS = (0.0, -3.5)
# A near tie goes to the graph: a network that learnt nothing without it scores at random, and may be lucky.
_GRAPH_MARGIN = 0.03
_MOST_FOLDS = 4
WARM_RATE = 0.25  # of the usual one, whose first steps would undo what a start has learnt
_NUMBERS_A_BATCH = 2**17  # runs are batched up to about this size, which stays in cache
_EPOCHS_A_REPORT = 10
_SECONDS_BETWEEN_CHECKPOINTS = 10

Gamma = Annotated[float, Field(ge=-1000, le=0)]  # a positive one would push neighbours apart
Epochs = Annotated[int, Field(ge=1, le=1_000_000)]
LearningRate = Annotated[float, Field(gt=0, le=10)]


@dataclass(frozen=True, kw_only=True, config=CHECKED)
class FitOptions:
    """The keyword options of `fit` and `fit_many`.

    Attributes:
        perceptron: "generic" unitaries, or shallow "can" circuits for hardware. By default generic, or as `start`.
        start: A network, or its file, in place of a random one. The default learning rate is then a quarter.
        loss: Your own `Loss`, whose mean over the labelled vertices is lowered in place of raising their fidelity.
        gamma: The weight of the graph term, 0 or less. "auto" trains with and without it, and keeps the one
            that does better on held-out labelled vertices. With one label none can be held out, so it is 0.
        graph_term: "sum" over the edges, as in the paper, or their weighted "mean", which suits any size.
        convention: "normalised" takes adaptive steps on the physical network. "paper" takes the paper's plain
            steps, which with t residual layers are 2**t times as long, and weigh the graph 2**t times as much.
        epochs: By default 300, or 750 under the paper's convention.
        learning_rate: The length of a step. By default 0.4 for generic perceptrons and 0.1 for CAN ones, falling to
            0. The paper's is 0.01.
        seed: For the starting weights and the folds.
        checkpoint: A file that keeps the run's state. The same call, with the same seed, resumes from it.
        progress: Called every ten epochs.
    """

    perceptron: Perceptron | None = None
    start: InstanceOf[Network] | PathName | None = None
    loss: Loss | None = None
    gamma: Gamma | Literal["auto"] = "auto"
    graph_term: Literal["sum", "mean"] = "sum"
    convention: Literal["normalised", "paper"] = "normalised"
    epochs: Epochs | None = None
    learning_rate: LearningRate | None = None
    seed: SkipValidation[Seed] = None
    checkpoint: PathName | None = None
    progress: OnProgress | None = None

    def rates(self, architecture: Architecture) -> list[float]:
        if self.convention == "paper":
            return [(self.learning_rate or 0.01) * 2**architecture.num_residual] * (self.epochs or 750)
        usual = (0.4 if architecture.perceptron == "generic" else 0.1) * (WARM_RATE if self.start else 1)
        return falling_rates(self.learning_rate or usual, self.epochs or 300)


def falling_rates(first: float, epochs: int) -> list[float]:
    return [cosine_rate(first, 0.0, epoch, epochs) for epoch in range(epochs)]


@shows_options(FitOptions)
def fit(layers: LayerSpec, data: StateGraph, **options: Any) -> Network:
    """A network trained by exact simulation.

    Training raises the mean fidelity on the labelled vertices, plus gamma times the sum over edges of
    weight * tr((a - b)^2), where a and b are the outputs at the edge's ends. Ctrl-C raises `Interrupted`, with the
    networks so far. The options are those of `FitOptions`.

    Args:
        layers: The qubits in each layer, such as "2,3r,2", where r marks a residual layer.
        data: The states and their graph. Test targets are only ever recorded in the history.
    """
    return fit_many(layers, [data], **options)[0]


@shows_options(FitOptions)
def fit_many(layers: LayerSpec, data_sets: Sequence[StateGraph], **options: Any) -> list[Network]:
    """One network for each data set, each from its own random start. This is far quicker than `fit` on each.

    The options are those of `FitOptions`.

    Args:
        layers: As for `fit`.
        data_sets: All with the same number of vertices.
    """
    if {"backend", "shots"} & options.keys():
        raise InputError("fit trains exactly; to train on a backend's shots, use fit_on_shots")
    chosen = as_options(FitOptions, options)
    start = None if chosen.start is None else as_start(chosen.start, layers, chosen.perceptron)
    architecture = start.architecture if start else Architecture.parse(layers, chosen.perceptron or "generic")
    seed = resolve_seed(0 if chosen.seed is None and chosen.checkpoint else chosen.seed)
    for data in data_sets:
        check_matches(architecture, data)
    if len({len(data.inputs) for data in data_sets}) != 1:
        raise InputError("give one or more data sets, all with the same number of vertices")
    vertices = len(data_sets[0].inputs)
    size = sum(4 ** (before + width) + vertices * 4**width for before, width, _ in architecture.steps)
    most_runs = len(data_sets) * (len(_GRAPH_STRENGTHS) * (_MOST_FOLDS + 1) if chosen.gamma == "auto" else 1)
    batch = max(1, _NUMBERS_A_BATCH // size)
    architecture.check_fits(vertices, most_runs, min(most_runs, batch * thread_count()))

    plans = [
        _plan(architecture, start, data, chosen, stream(seed, number))
        for number, data in enumerate(data_sets)
    ]
    runs = [run for plan in plans for group in plan.values() for run in group]
    batches = [
        Ascent(runs[at : at + batch], adaptive=chosen.convention != "paper", loss=chosen.loss)
        for at in range(0, len(runs), batch)
    ]
    rates = chosen.rates(architecture)
    try:
        _ascend(batches, rates, chosen, _identity(runs, rates, chosen) if chosen.checkpoint else "")
    except KeyboardInterrupt:
        raise Interrupted(_best_networks(plans, batches)) from None
    return _best_networks(plans, batches)


def _identity(runs: Sequence[Trial], rates: list[float], options: FitOptions) -> str:
    digest = hashlib.sha256(repr((rates, options.convention)).encode())
    if options.loss:  # it is known by what it makes of the start
        figures, _, _ = Ascent(runs[:1], adaptive=True, loss=options.loss).slopes()
        digest.update(f"{figures[3, 0]:.9g}".encode())
    for start, data, labelled, _, gamma in runs:
        digest.update(f"{start.architecture} {gamma}".encode())
        edges = sparse.coo_array(data.weights)
        for array in (*start.weights, data.inputs, data.targets, labelled, edges.row, edges.col, edges.data):
            digest.update(np.ascontiguousarray(array).tobytes())
    return digest.hexdigest()


def _ascend(batches: list[Ascent], rates: list[float], options: FitOptions, identity: str) -> None:
    path = Path(options.checkpoint) if options.checkpoint else None
    states = [each.state for each in batches]
    saved = time.monotonic()
    if path and path.exists():
        states = load_states(path, identity, states)
        for each, state in zip(batches, states, strict=True):
            each.state = state
    try:
        for done in range(len(batches[0].history), len(rates), _EPOCHS_A_REPORT):
            now = rates[done : done + _EPOCHS_A_REPORT]
            map_threads(partial(Ascent.advance, rates=now), batches)
            if path:
                states = [each.state for each in batches]  # taken here, so that Ctrl-C never splits an epoch
                if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                    save_states(path, identity, states)
                    saved = time.monotonic()
            if options.progress:
                options.progress(Progress(done + len(now), len(rates), "epochs"))
    finally:
        if path:
            save_states(path, identity, states)


def _plan(
    architecture: Architecture,
    start: Network | None,
    data: StateGraph,
    options: FitOptions,
    rng: np.random.Generator,
) -> dict[float, list[Trial]]:
    """For each gamma: the run on all labels, and then those that hold a fold of them out."""
    start = start or Network.random(str(architecture), perceptron=architecture.perceptron, seed=rng)
    total = float(data.weights.sum()) / 2
    scale = 2**architecture.num_residual if options.convention == "paper" else 1
    scale /= total if options.graph_term == "mean" and total else 1
    folds: list[Any] = []
    if options.gamma != "auto":
        gammas = [float(options.gamma)]
    elif total and len(data.labelled) > 1:
        gammas = [strength / total / scale for strength in _GRAPH_STRENGTHS]
        folds = np.array_split(rng.permutation(data.labelled), min(_MOST_FOLDS, len(data.labelled)))
    else:
        gammas = [0.0]
    splits = [(data.labelled, data.test), *((np.setdiff1d(data.labelled, fold), fold) for fold in folds)]
    return {gamma: [Trial(start, data, *split, gamma * scale) for split in splits] for gamma in gammas}


def _best_networks(plans: list[dict[float, list[Trial]]], batches: list[Ascent]) -> list[Network]:
    def outcomes() -> Any:
        for ascent in batches:
            weights = ascent.weights
            history = np.array([*ascent.history, ascent.slopes()[0]])
            for at in range(len(weights[0])):
                yield [array[at] for array in weights], history[:, :, at]

    networks = []
    finished = outcomes()
    for plan in plans:
        found = {gamma: [next(finished) for _ in group] for gamma, group in plan.items()}
        held_out = {}
        for gamma, (_, *folds) in found.items():
            margin = _GRAPH_MARGIN if gamma else 0.0
            lasts = [history[-1] for _, history in folds]
            held_out[gamma] = sum(-last[4] if len(last) > 3 else last[2] + margin for last in lasts)
        best = max(held_out, key=lambda gamma: held_out[gamma])
        weights, history = found[best][0]
        run = plan[best][0]
        by_name = {"labelled_fidelity": history[:, 0].tolist(), "graph_cost": history[:, 1].tolist()}
        if history.shape[1] > 3:
            by_name["labelled_loss"] = history[:, 3].tolist()
        if len(run.watched):
            by_name["test_fidelity"] = history[:, 2].tolist()
        networks.append(Network(run.start.architecture, weights, best, by_name))
    return networks
