"""A recipe: everything that decides a trained model, in one TOML file."""

from typing import Any, Literal

from pydantic import Field, model_validator

from qiskit_qgnn.circuits import SymKA
from qiskit_qgnn.circuits.stored import StoredAnsatz
from qiskit_qgnn.support.stored import PathName, Record, locate, optional, read_toml, validate
from qiskit_qgnn.training.data import DataSet
from qiskit_qgnn.training.losses import NamedLoss, PickLoss


class Stage(Record):
    """A run of the Adam optimiser, from the best angles of the stage before.

    Attributes:
        data: The graphs that it trains on.
        steps: How many it takes, each on about `batch_size` examples.
        learning_rate: The first rate. It follows a cosine down to `final_learning_rate`, if that is given.
        keep_worst: Train on this share of the data, with the highest loss at the start, and a tenth of the rest.
            Windows that carry beliefs are all kept.
        loss: Other settings of the recipe's loss.
    """

    data: list[DataSet] = Field(min_length=1)
    steps: int = Field(ge=1)
    batch_size: int = Field(default=100, ge=1)
    learning_rate: float = Field(default=0.01, gt=0)
    final_learning_rate: float | None = Field(default=None, ge=0)
    keep_worst: float = Field(default=1.0, gt=0, le=1)
    loss: NamedLoss | None = optional(None)


class Validation(Record):
    """Graphs that choose among steps and restarts, and take no part in the gradient.

    Attributes:
        data: The graphs. By default, each stage's own are cut into `folds`, and number `fold` is held out.
        metric: The earliest step with the best value wins. "sureness-argmax" is the mean of those two.
        every: The steps between two scores. A stage's last step is always scored.
    """

    data: list[DataSet] = []
    folds: int = Field(default=5, ge=2)
    fold: int = Field(default=0, ge=0)
    metric: Literal["loss", "distribution", "argmax", "sureness-argmax", "expectation"] = "loss"
    every: int = Field(default=50, ge=1)

    @model_validator(mode="after")
    def _fold_exists(self) -> "Validation":
        if self.fold >= self.folds:
            raise ValueError(f"fold is {self.fold}; {self.folds} folds are numbered from 0")
        return self


class Recipe(Record):
    """Everything that decides a trained model.

    Attributes:
        seed: Fixes every draw. With `data_seed`, that fixes the graphs and the folds while this varies.
        restarts: How often the first stage runs from random angles. The best goes on to the later `stages`.
        backend: Where it trains, unless the call names a backend.
        precision: That of the simulator.
        ansatz: The shape of the circuit.
        loss: What training lowers, while `validation` chooses the angles to keep.
        calibration: Graphs to `calibrate` a "kw" or "bw" model on afterwards.
    """

    description: str = ""
    seed: int = Field(default=0, ge=0)
    data_seed: int | None = Field(default=None, ge=0)
    restarts: int = Field(default=1, ge=1)
    backend: Literal["exact", "light-cones", "messages"] = optional("exact")
    precision: Literal["double", "single"] = "double"
    ansatz: StoredAnsatz = SymKA()
    loss: NamedLoss = PickLoss()
    stages: list[Stage] = Field(min_length=1)
    validation: Validation = Validation()
    calibration: list[DataSet] = []

    @model_validator(mode="after")
    def _stages_share_a_kind_of_loss(self) -> "Recipe":
        if any(stage.loss and stage.loss.name != self.loss.name for stage in self.stages):
            raise ValueError(
                f"a stage may change the settings of the {self.loss.name} loss, and not its name"
            )
        return self

    def changed(self, **changes: Any) -> "Recipe":
        """A validated copy with some fields replaced. A dictionary changes only the keys that it names."""
        fields = self.model_dump()
        for name, value in changes.items():
            if isinstance(value, dict) and name in ("ansatz", "validation"):
                # These share no other key with the paper's ansätze.
                is_foreign = {fields[name].get("name"), value.get("name")} & {"custom", "qaoa", "ising"}
                if not (is_foreign and "name" in value):
                    value = {**fields[name], **value}
            fields[name] = value
        return validate(Recipe, fields, "recipe")


def load_recipe(recipe: PathName | Recipe) -> Recipe:
    """A validated `Recipe`. The graph files that a recipe file names are found from its own folder.

    Args:
        recipe: A shipped name, a TOML file, or a `Recipe`, which is returned as it is.
    """
    if isinstance(recipe, Recipe):
        return recipe
    path = locate(recipe, "qiskit_qgnn.training.recipes", ".toml", "recipe")
    loaded = read_toml(Recipe, path)
    for data in (*(stage.data for stage in loaded.stages), loaded.validation.data, loaded.calibration):
        for part in data:
            part.files[:] = [str(path.parent / file) for file in part.files]
    return loaded
