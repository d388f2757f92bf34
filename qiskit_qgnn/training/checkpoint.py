"""The state of a training run, as stored."""

from pathlib import Path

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
    """One stage of one restart, finished or not."""

    stage: int
    restart: int
    start: list[float]
    optimiser: tuple[list[float], list[float], list[float]]
    best_angles: list[float]
    best_score: float | None = None
    best_step: int = 0
    history: list[StepRecord] = Field(default_factory=list)

    def adam(self) -> Adam:
        angles, mean, mean_square = map(np.array, self.optimiser)
        return Adam(angles, mean, mean_square, len(self.history))


class Checkpoint(Record):
    """No random state is kept: each step draws from a stream that the seed and its own number fix."""

    format_version: int = 1
    recipe: Recipe
    fits: list[Fit] = Field(default_factory=list)

    @classmethod
    def open(cls, path: Path | None, recipe: Recipe) -> "Checkpoint":
        """The stored run at `path`, or a new one."""
        if path is None or not path.exists():
            return cls(recipe=recipe)
        stored = read_json(cls, path)
        if stored.recipe != recipe:
            raise InputError(f"{path} belongs to another recipe or seed; delete it or choose another path")
        return stored

    def save(self, path: Path | None) -> None:
        if path is not None and any(fit.history for fit in self.fits):
            write_atomically(path, self.model_dump_json())
