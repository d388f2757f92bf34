"""Data, losses, gradients and the training loop."""

from qiskit_qgnn.training.data import DataSet, Example
from qiskit_qgnn.training.loop import TrainingProgress, train
from qiskit_qgnn.training.losses import LogWrongLoss, Loss, PickLoss
from qiskit_qgnn.training.recipe import Recipe, Stage, Validation, load_recipe

__all__ = [
    "DataSet",
    "Example",
    "LogWrongLoss",
    "Loss",
    "PickLoss",
    "Recipe",
    "Stage",
    "TrainingProgress",
    "Validation",
    "load_recipe",
    "train",
]
