"""The state of a training run, as stored."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from qiskit_qgnn.support.adam import Adam
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.stored import Record, read_json, write_atomically
from qiskit_qgnn.training.recipe import Recipe


class StepRecord(Record):
    """One step's batch loss and mean absolute gradient, and the validation score if one was taken."""

    loss: float
    gradient_size: float
    score: float | None = None


class Fit(BaseModel):
    """One stage of one restart, finished or not.

    `kept` lists the examples that mining chose, and `calls` counts the engine's levels so far.
    """

    stage: int
    restart: int
    start: list[float]
    optimiser: tuple[list[float], list[float], list[float]]
    best_angles: list[float]
    best_score: float | None = None
    best_step: int = 0
    kept: list[int] | None = None
    calls: int = 0
    history: list[StepRecord] = Field(default_factory=list)

    def adam(self) -> Adam:
        angles, mean, mean_square = map(np.array, self.optimiser)
        return Adam(angles, mean, mean_square, len(self.history))


class Checkpoint(Record):
    """No random state is kept: each step draws from a stream that the seed and its own number fix."""

    format_version: int = 1
    recipe: Recipe
    setting: dict[str, Any]  # the rest of what decides the result: the method, the backend and the start
    fits: list[Fit] = Field(default_factory=list)

    @classmethod
    def open(cls, path: Path | None, recipe: Recipe, setting: dict[str, Any]) -> "Checkpoint":
        """The stored run at `path`, or a new one."""
        if path is None or not path.exists():
            return cls(recipe=recipe, setting=setting)
        stored = read_json(cls, path, "checkpoint")
        if (stored.recipe, stored.setting) != (recipe, setting):
            remedy = "delete it or choose another path"
            if stored.setting == setting:
                remedy = f"to carry it on, give that file as the recipe, or else {remedy}"
            raise InputError(f"{path} belongs to another recipe, seed or backend; {remedy}")
        return stored

    def save(self, path: Path | None) -> None:
        if path is not None and any(fit.history for fit in self.fits):
            write_atomically(path, self.model_dump_json())
