"""The training loop: restarts, stages, Adam steps, model selection and checkpoints."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.support.adam import cosine_rate
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.training.checkpoint import Checkpoint, Fit, StepRecord
from qiskit_qgnn.training.data import Example, make_examples
from qiskit_qgnn.training.gradients import Adjoint, OnPrimitive
from qiskit_qgnn.training.losses import Loss, observable_of
from qiskit_qgnn.training.metrics import mean_metrics
from qiskit_qgnn.training.recipe import Recipe

# The random streams of a run.
DATA, VALIDATION, START, MINING, BATCHES, FOLDS, GRADIENT, SHOTS, CALIBRATION = range(9)
_SECONDS_BETWEEN_CHECKPOINTS = 10


@dataclass(frozen=True)
class TrainingProgress:
    """Where training stands after a step. `done` and `total` count steps over the whole recipe."""

    done: int
    total: int
    fit: Fit


def initial_angles(ansatz: Ansatz, rng: np.random.Generator) -> Floats:
    """Near the identity, from [0, 0.01], except for the start's three angles, from [0, 1]."""
    return rng.random(ansatz.num_angles) * np.where(ansatz.trained_positions() < 3, 1.0, 0.01)


def split_data(recipe: Recipe, stage: int) -> tuple[list[Example], list[Example]]:
    """A stage's training graphs and its validation graphs."""
    seed, validation = recipe.seed if recipe.data_seed is None else recipe.data_seed, recipe.validation
    examples = make_examples(recipe.stages[stage].data, seed, DATA, stage)
    if validation.data:
        parts = examples, make_examples(validation.data, seed, VALIDATION)
    else:
        folds = stream(seed, FOLDS, stage).permutation(len(examples)) % validation.folds
        held_out = (folds == validation.fold).tolist()
        parts = (
            [example for example, held in zip(examples, held_out, strict=True) if not held],
            [example for example, held in zip(examples, held_out, strict=True) if held],
        )
    if not all(parts):
        raise InputError(
            f"stage {stage + 1} has no graph to train on, or none to validate on; raise count or keep_easy"
        )
    return parts


def batch_of(recipe: Recipe, fit: tuple[int, int], step: int, examples: list[Example]) -> list[Example]:
    """Each epoch deals all the examples into batches of nearly the stage's batch size."""
    batches = max(1, round(len(examples) / recipe.stages[fit[0]].batch_size))
    epoch, batch = divmod(step, batches)
    return [
        examples[at]
        for at in stream(recipe.seed, BATCHES, *fit, epoch).permutation(len(examples))[batch::batches]
    ]


@dataclass
class Trainer:
    """One recipe being trained. `state` holds all that has been done, and is saved to `path` now and then."""

    state: Checkpoint
    path: Path | None
    engine: Adjoint | OnPrimitive
    loss: Loss
    progress: Callable[[TrainingProgress], None] | None
    _data: dict[int, tuple[list[Example], list[Example]]] = field(default_factory=dict)

    def finish(self, start: Floats | None) -> Fit:
        """Run whatever is left, and return the last stage's fit. A given start replaces the restarts."""
        recipe = self.state.recipe
        starts = [
            initial_angles(recipe.ansatz, stream(recipe.seed, START, at)) for at in range(recipe.restarts)
        ]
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
            self._data = {stage: split_data(self.state.recipe, stage)}
        return self._data[stage]

    def _count_calls(self, from_fit: Fit | None = None) -> int:
        """Set the executor's count of jobs to a fit's, or read it. It fixes each job's seed and journal entry."""
        if not isinstance(self.engine, OnPrimitive):
            return 0
        if from_fit:
            self.engine.executor.calls = from_fit.calls
        return self.engine.executor.calls

    def _losses(self, angles: Floats, examples: list[Example]) -> Floats:
        return self.engine.measure(angles, examples, self.loss.reads, lambda *given: self.loss(*given)[0])

    def _score(self, angles: Floats, examples: list[Example]) -> float:
        metric, observable = self.state.recipe.validation.metric, observable_of(self.loss)
        if metric == "loss":
            return -float(self._losses(angles, examples).mean())
        measure = partial(mean_metrics, observable, metric.split("-"))
        return float(self.engine.measure(angles, examples, "probabilities", measure).mean())

    def _begin(self, stage: int, restart: int, start: list[float]) -> Fit:
        recipe, kept = self.state.recipe, None
        self._count_calls(self.state.fits[-1] if self.state.fits else None)
        if (share := recipe.stages[stage].keep_worst) < 1:
            losses = self._losses(np.array(start), self.data(stage)[0])
            lucky = stream(recipe.seed, MINING, stage).random(len(losses)) < 0.1
            kept = np.flatnonzero((losses >= np.quantile(losses, 1 - share)) | lucky).tolist()
        optimiser = start, [0.0] * len(start), [0.0] * len(start)
        return Fit(
            stage=stage,
            restart=restart,
            start=start,
            optimiser=optimiser,
            best_angles=start,
            kept=kept,
            calls=self._count_calls(),
        )

    def _fit(self, stage: int, restart: int, start: list[float]) -> Fit:
        fits = self.state.fits
        at = next(
            (at for at, fit in enumerate(fits) if (fit.stage, fit.restart) == (stage, restart)), len(fits)
        )
        if at == len(fits):
            fits.append(self._begin(stage, restart, start))
        saved = time.monotonic()
        for _ in range(len(fits[at].history), self.state.recipe.stages[stage].steps):
            fits[at] = self._step(fits[at])  # one assignment, so that Ctrl-C never splits a step
            if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                self.state.save(self.path)
                saved = time.monotonic()
            if self.progress:
                self.progress(TrainingProgress(sum(len(fit.history) for fit in fits), self._total, fits[at]))
        return fits[at]

    def _step(self, fit: Fit) -> Fit:
        recipe, adam = self.state.recipe, fit.adam()
        stage, (examples, validation) = recipe.stages[fit.stage], self.data(fit.stage)
        examples = examples if fit.kept is None else [examples[at] for at in fit.kept]
        batch = batch_of(recipe, (fit.stage, fit.restart), adam.steps, examples)
        self._count_calls(fit)
        rng = stream(recipe.seed, GRADIENT, fit.stage, fit.restart, adam.steps)
        loss, gradient = self.engine.gradient(adam.angles, batch, self.loss, rng)
        if not (math.isfinite(loss) and np.isfinite(gradient).all()):
            raise InputError(
                f"the loss or its gradient is not finite at step {adam.steps + 1}; check the loss"
            )
        final_rate = stage.learning_rate if stage.final_learning_rate is None else stage.final_learning_rate
        adam = adam.descend(gradient, cosine_rate(stage.learning_rate, final_rate, adam.steps, stage.steps))

        changes: dict[str, object] = {"optimiser": tuple(part.tolist() for part in adam[:3])}
        score = None
        if adam.steps % recipe.validation.every == 0 or adam.steps == stage.steps:
            score = self._score(adam.angles, validation)
            if fit.best_score is None or score > fit.best_score:
                changes |= {"best_angles": adam.angles.tolist(), "best_score": score, "best_step": adam.steps}
        record = StepRecord(loss=loss, gradient_size=float(np.abs(gradient).mean()), score=score)
        return fit.model_copy(
            update={**changes, "calls": self._count_calls(), "history": [*fit.history, record]}
        )
