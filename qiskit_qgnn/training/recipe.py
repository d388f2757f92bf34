"""A recipe: everything that decides a trained model, in one TOML file."""

from typing import Annotated, Literal

from pydantic import Field

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.support.stored import PathName, Record, locate, read_toml
from qiskit_qgnn.training.data import DataSet
from qiskit_qgnn.training.losses import LogWrongLoss, PickLoss


class Stage(Record):
    """A run of Adam. The rate follows a cosine down to `final_learning_rate`, if that is given.

    With `keep_worst` below 1, the stage trains on that share of its data, those with the highest loss
    at its start, and on a tenth of the rest.
    """

    data: list[DataSet] = Field(min_length=1)
    steps: int = Field(ge=1)
    batch_size: int = Field(default=100, ge=1)
    learning_rate: float = Field(default=0.01, gt=0)
    final_learning_rate: float | None = Field(default=None, ge=0)
    keep_worst: float = Field(default=1.0, gt=0, le=1)


class Validation(Record):
    """Graphs that choose among steps and restarts, and take no part in the gradient."""

    data: list[DataSet] = Field(min_length=1)
    every: int = Field(default=50, ge=1)


class Recipe(Record):
    """The first stage runs `restarts` times from random angles, and the best goes on to the later stages."""

    description: str = ""
    seed: int = Field(default=0, ge=0)
    restarts: int = Field(default=1, ge=1)
    precision: Literal["double", "single"] = "double"
    ansatz: Ansatz = Ansatz()
    loss: Annotated[PickLoss | LogWrongLoss, Field(discriminator="name")] = PickLoss()
    stages: list[Stage] = Field(min_length=1)
    validation: Validation


def load_recipe(recipe: PathName | Recipe) -> Recipe:
    """A shipped recipe by name, or a recipe file by path."""
    if isinstance(recipe, Recipe):
        return recipe
    return read_toml(Recipe, locate(recipe, "qiskit_qgnn.training.recipes", ".toml", "recipe"))
