"""The training loop: restarts, stages, Adam steps, model selection and checkpoints."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.execution.engine import Engine, Method
from qiskit_qgnn.graphs import Graph
from qiskit_qgnn.graphs.features import Context, has_beliefs
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.adam import cosine_rate
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.progress import Progress
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.training.checkpoint import Checkpoint, Fit, StepRecord
from qiskit_qgnn.training.data import make_examples
from qiskit_qgnn.training.example import Example
from qiskit_qgnn.training.gradients import loss_and_gradient, measure_examples
from qiskit_qgnn.training.losses import Loss, observable_of
from qiskit_qgnn.training.metrics import mean_metrics
from qiskit_qgnn.training.recipe import Recipe

# The random streams of a run.
DATA, VALIDATION, START, MINING, BATCHES, FOLDS, GRADIENT, SHOTS, CALIBRATION = range(9)
_SECONDS_BETWEEN_CHECKPOINTS = 10


@dataclass(frozen=True)
class TrainingProgress(Progress):
    """Where training stands after a step. `done` and `total` count steps over the whole recipe.

    Attributes:
        fit: The `stage` and `restart` under way, with each step's loss in `history`, and the `best_score`.
    """

    fit: Fit = field(kw_only=True)


def split_data(
    recipe: Recipe, stage: int, graphs: Sequence[Graph] = (), context: Context = "crowding"
) -> tuple[list[Example], list[Example]]:
    """A stage's training examples and its validation examples, from the recipe's graphs or the given ones."""
    seed = recipe.seed if recipe.data_seed is None else recipe.data_seed
    validation = recipe.validation
    examples = make_examples(recipe.stages[stage].data, seed, DATA, stage, graphs=graphs, context=context)
    if validation.data and not graphs:
        parts = examples, make_examples(validation.data, seed, VALIDATION, context=context)
    else:
        # The windows of one graph stay in one fold, unless there are too few graphs to fill the folds.
        numbers: dict[object, int] = {}
        groups = [numbers.setdefault(each.source or at, len(numbers)) for at, each in enumerate(examples)]
        if len(numbers) < validation.folds:
            groups = list(range(len(examples)))
        folds = stream(seed, FOLDS, stage).permutation(len(set(groups)))[groups] % validation.folds
        is_held_out = folds == validation.fold
        parts = list(compress(examples, ~is_held_out)), list(compress(examples, is_held_out))
    if not all(parts):
        raise InputError(
            f"stage {stage + 1} has no graph to train on, or none to validate on; raise count or keep_easy"
        )
    needs_cliques = recipe.loss.reads != "marginals" or validation.metric != "loss"
    if needs_cliques and not all(example.cliques for part in parts for example in part):
        raise InputError(
            f"stage {stage + 1} has windows of weighted or larger graphs, which label only good picks; "
            'use the pick loss and the metric "loss"'
        )
    return parts


def batch_of(recipe: Recipe, fit: tuple[int, int], step: int, examples: list[Example]) -> list[Example]:
    """Each epoch deals all the examples into batches of nearly the stage's batch size."""
    batches = max(1, round(len(examples) / recipe.stages[fit[0]].batch_size))
    epoch, batch = divmod(step, batches)
    order = stream(recipe.seed, BATCHES, *fit, epoch).permutation(len(examples))
    return [examples[at] for at in order[batch::batches]]


@dataclass
class Trainer:
    """One recipe being trained. `state` holds all that has been done, and is saved to `path` now and then."""

    state: Checkpoint
    path: Path | None
    ansatz: Ansatz
    engine: Engine
    method: Method
    own_loss: Loss | None
    progress: Callable[[TrainingProgress], None] | None
    graphs: Sequence[Graph] = ()
    _data: dict[int, tuple[list[Example], list[Example]]] = field(default_factory=dict)

    def finish(self, start: Floats | None) -> Fit:
        """Run whatever is left, and return the last stage's fit. A given start replaces the restarts."""
        recipe = self.state.recipe
        starts = [self.ansatz.first_angles(stream(recipe.seed, START, at)) for at in range(recipe.restarts)]
        starts = starts if start is None else [start]
        self._total = sum(stage.steps for stage in recipe.stages) + (len(starts) - 1) * recipe.stages[0].steps
        try:
            fits = [self._fit(0, restart, angles.tolist()) for restart, angles in enumerate(starts)]
            best = max(fits, key=lambda fit: fit.best_score or 0.0)
            for stage in range(1, len(recipe.stages)):
                best = self._fit(stage, best.restart, best.best_angles)
        finally:
            self.state.save(self.path)
        return best

    def data(self, stage: int) -> tuple[list[Example], list[Example]]:
        if stage not in self._data:
            self._data = {stage: split_data(self.state.recipe, stage, self.graphs, self.ansatz.context)}
        return self._data[stage]

    def _loss(self, stage: int) -> Loss:
        return self.own_loss or self.state.recipe.stages[stage].loss or self.state.recipe.loss

    def _model(self, angles: Floats) -> Model:
        return Model.of_all_angles(self.ansatz, angles)

    def _losses(self, stage: int, angles: Floats, examples: list[Example]) -> Floats:
        loss = self._loss(stage)
        return measure_examples(
            self.engine, self._model(angles), examples, loss.reads, lambda *given: loss(*given)[0]
        )

    def _score(self, stage: int, angles: Floats, examples: list[Example]) -> float:
        metric = self.state.recipe.validation.metric
        if metric == "loss":
            return -float(self._losses(stage, angles, examples).mean())
        measure = partial(mean_metrics, observable_of(self._loss(stage)), metric.split("-"))
        return float(
            measure_examples(self.engine, self._model(angles), examples, "probabilities", measure).mean()
        )

    def _mine(self, stage: int, angles: Floats, share: float) -> list[int]:
        """The places of the examples with the highest loss, and of some others.

        Those with beliefs all stay, since their worst would teach the model that beliefs are wrong.
        """
        examples = self.data(stage)[0]
        is_kept = np.array([has_beliefs(example.graph) for example in examples])
        if len(plain := np.flatnonzero(~is_kept)):
            losses = self._losses(stage, angles, [examples[at] for at in plain])
            lucky = stream(self.state.recipe.seed, MINING, stage).random(len(losses)) < 0.1
            is_kept[plain] = (losses >= np.quantile(losses, 1 - share)) | lucky
        return np.flatnonzero(is_kept).tolist()

    def _begin(self, stage: int, restart: int, start: list[float]) -> Fit:
        recipe = self.state.recipe
        kept = None
        self.engine.level = self.state.fits[-1].calls if self.state.fits else 0
        if (share := recipe.stages[stage].keep_worst) < 1:
            kept = self._mine(stage, np.array(start), share)
        optimiser = start, [0.0] * len(start), [0.0] * len(start)
        return Fit(
            stage=stage,
            restart=restart,
            start=start,
            optimiser=optimiser,
            best_angles=start,
            kept=kept,
            calls=self.engine.level,
        )

    def _fit(self, stage: int, restart: int, start: list[float]) -> Fit:
        fits = self.state.fits
        begun = [(fit.stage, fit.restart) for fit in fits]
        at = begun.index((stage, restart)) if (stage, restart) in begun else len(fits)
        if at == len(fits):
            fits.append(self._begin(stage, restart, start))
        saved = time.monotonic()
        for _ in range(len(fits[at].history), self.state.recipe.stages[stage].steps):
            fits[at] = self._step(fits[at])  # one assignment, so that Ctrl-C never splits a step
            if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                self.state.save(self.path)
                saved = time.monotonic()
            if self.progress:
                done = sum(len(fit.history) for fit in fits)
                detail = f"loss {fits[at].history[-1].loss:.4f}"
                self.progress(TrainingProgress(done, self._total, detail, fit=fits[at]))
        return fits[at]

    def _step(self, fit: Fit) -> Fit:
        recipe = self.state.recipe
        adam = fit.adam()
        stage = recipe.stages[fit.stage]
        examples, validation = self.data(fit.stage)
        examples = examples if fit.kept is None else [examples[at] for at in fit.kept]
        batch = batch_of(recipe, (fit.stage, fit.restart), adam.steps, examples)
        self.engine.level = fit.calls
        rng = stream(recipe.seed, GRADIENT, fit.stage, fit.restart, adam.steps)
        loss, gradient = loss_and_gradient(
            self.engine, self._model(adam.angles), batch, self._loss(fit.stage), self.method, rng
        )
        if not (math.isfinite(loss) and np.isfinite(gradient).all()):
            raise InputError(
                f"the loss or its gradient is not finite at step {adam.steps + 1}; check the loss"
            )
        final_rate = stage.learning_rate if stage.final_learning_rate is None else stage.final_learning_rate
        adam = adam.descend(gradient, cosine_rate(stage.learning_rate, final_rate, adam.steps, stage.steps))

        changes: dict[str, object] = {"optimiser": tuple(part.tolist() for part in adam[:3])}
        score = None
        if adam.steps % recipe.validation.every == 0 or adam.steps == stage.steps:
            score = self._score(fit.stage, adam.angles, validation)
            if fit.best_score is None or score > fit.best_score:
                changes |= {"best_angles": adam.angles.tolist(), "best_score": score, "best_step": adam.steps}
        record = StepRecord(loss=loss, gradient_size=float(np.abs(gradient).mean()), score=score)
        changes |= {"calls": self.engine.level, "history": [*fit.history, record]}
        return fit.model_copy(update=changes)
