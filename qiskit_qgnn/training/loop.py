"""Train a model from a recipe."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.training.checkpoint import Checkpoint, Fit, StepRecord
from qiskit_qgnn.training.data import Example, make_examples
from qiskit_qgnn.training.gradients import adjoint_gradient, exact_losses
from qiskit_qgnn.training.recipe import Recipe, Stage, load_recipe

# The random streams of a run.
_DATA, _VALIDATION, _START, _MINING, _BATCHES = range(5)
_SECONDS_BETWEEN_CHECKPOINTS = 10


@dataclass(frozen=True)
class TrainingProgress:
    """What a callback is told after each step. `done` and `total` count steps over the whole recipe."""

    done: int
    total: int
    fit: Fit


def initial_angles(ansatz: Ansatz, rng: np.random.Generator) -> Floats:
    """Near the identity, from [0, 0.01], except for the start's three angles, from [0, 1]."""
    return rng.random(ansatz.num_angles) * np.where(ansatz.trained_positions() < 3, 1.0, 0.01)


def train(
    recipe: PathName | Recipe,
    *,
    seed: Seed = None,
    checkpoint: PathName | None = None,
    callbacks: Sequence[Callable[[TrainingProgress], None]] = (),
) -> Model:
    """Run a recipe and return the angles with the best validation score in its last stage.

    Args:
        recipe: A shipped name, a TOML file or a `Recipe`.
        seed: Replaces the recipe's own.
        checkpoint: A file that keeps the run's state. The same call resumes from it, with the same result.
        callbacks: Each is called after every step.
    """
    recipe = load_recipe(recipe)
    if seed is not None:
        recipe = recipe.model_copy(update={"seed": resolve_seed(seed)})
    return _Run(recipe, Path(checkpoint) if checkpoint else None, callbacks).finish()


def _learning_rate(stage: Stage, step: int) -> float:
    final = stage.learning_rate if stage.final_learning_rate is None else stage.final_learning_rate
    return final + (stage.learning_rate - final) * (1 + math.cos(math.pi * step / stage.steps)) / 2


class _Run:
    def __init__(
        self, recipe: Recipe, path: Path | None, callbacks: Sequence[Callable[[TrainingProgress], None]]
    ) -> None:
        self.recipe, self.path, self.callbacks = recipe, path, callbacks
        self.state = Checkpoint.open(path, recipe)
        self.validation = make_examples(recipe.validation.data, recipe.seed, _VALIDATION)
        self.total = (
            sum(stage.steps for stage in recipe.stages) + (recipe.restarts - 1) * recipe.stages[0].steps
        )
        self.data: dict[int, list[Example]] = {}
        if not self.validation:
            raise InputError("the recipe's validation data holds no graph; raise count or keep_easy")

    def finish(self) -> Model:
        recipe = self.recipe
        try:
            starts = (
                initial_angles(recipe.ansatz, stream(recipe.seed, _START, at))
                for at in range(recipe.restarts)
            )
            fits = [self._fit(0, restart, start.tolist()) for restart, start in enumerate(starts)]
            best = max(fits, key=lambda fit: fit.best_score or 0.0)
            for stage in range(1, len(recipe.stages)):
                best = self._fit(stage, best.restart, best.best_angles)
        finally:
            self.state.save(self.path)
        provenance = {
            "recipe": recipe.model_dump(mode="json"),
            "versions": {name: version(name) for name in ("qiskit-qgnn", "numpy", "numba")},
            "validation": {"graphs": len(self.validation), "score": best.best_score},
        }
        width = max(len(example.graph) for example in self.validation)
        return Model(recipe.ansatz, np.array(best.best_angles), width, provenance)

    def _losses(self, angles: Floats, examples: list[Example]) -> Floats:
        return exact_losses(self.recipe.ansatz, angles, examples, self.recipe.loss, self.recipe.precision)

    def _examples(self, fit: Fit) -> list[Example]:
        recipe, stage = self.recipe, self.recipe.stages[fit.stage]
        if fit.stage not in self.data:
            self.data = {fit.stage: make_examples(stage.data, recipe.seed, _DATA, fit.stage)}
        if not (examples := self.data[fit.stage]):
            raise InputError(f"the data of stage {fit.stage + 1} holds no graph; raise count or keep_easy")
        if stage.keep_worst == 1:
            return examples
        losses = self._losses(np.array(fit.start), examples)
        kept = losses >= np.quantile(losses, 1 - stage.keep_worst)
        kept |= stream(recipe.seed, _MINING, fit.stage).random(len(examples)) < 0.1
        return [example for example, keep in zip(examples, kept, strict=True) if keep]

    def _fit(self, stage: int, restart: int, start: list[float]) -> Fit:
        fits = self.state.fits
        at = next(
            (at for at, fit in enumerate(fits) if (fit.stage, fit.restart) == (stage, restart)), len(fits)
        )
        if at == len(fits):
            zeros = [0.0] * len(start)
            fits.append(
                Fit(
                    stage=stage,
                    restart=restart,
                    start=start,
                    optimiser=(start, zeros, zeros),
                    best_angles=start,
                )
            )
        steps = range(len(fits[at].history), self.recipe.stages[stage].steps)
        examples, saved = self._examples(fits[at]) if steps else [], time.monotonic()
        for _ in steps:
            fits[at] = self._step(fits[at], examples)  # one assignment, so that Ctrl-C never splits a step
            if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                self.state.save(self.path)
                saved = time.monotonic()
            for callback in self.callbacks:
                callback(TrainingProgress(sum(len(fit.history) for fit in fits), self.total, fits[at]))
        return fits[at]

    def _step(self, fit: Fit, examples: list[Example]) -> Fit:
        recipe, stage, adam = self.recipe, self.recipe.stages[fit.stage], fit.adam()
        batches = max(1, round(len(examples) / stage.batch_size))
        epoch, batch = divmod(adam.steps, batches)
        order = stream(recipe.seed, _BATCHES, fit.stage, fit.restart, epoch).permutation(len(examples))
        chosen = [examples[index] for index in order[batch::batches]]
        loss, gradient = adjoint_gradient(recipe.ansatz, adam.angles, chosen, recipe.loss, recipe.precision)
        adam = adam.descend(gradient, _learning_rate(stage, adam.steps))

        changes: dict[str, object] = {"optimiser": tuple(part.tolist() for part in adam[:3])}
        score = None
        if adam.steps % recipe.validation.every == 0 or adam.steps == stage.steps:
            score = -float(self._losses(adam.angles, self.validation).mean())
            if fit.best_score is None or score > fit.best_score:
                changes |= {"best_angles": adam.angles.tolist(), "best_score": score, "best_step": adam.steps}
        record = StepRecord(loss=loss, gradient_size=float(np.abs(gradient).mean()), score=score)
        return fit.model_copy(update={**changes, "history": [*fit.history, record]})
