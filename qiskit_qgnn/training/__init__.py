"""Data, losses, metrics, gradients, the training loop, evaluation and calibration."""

from qiskit_qgnn.training.calibration import calibrate
from qiskit_qgnn.training.data import DataSet, make_examples, paper_test_data
from qiskit_qgnn.training.evaluation import Score, evaluate
from qiskit_qgnn.training.example import Example
from qiskit_qgnn.training.gradients import loss_and_gradient
from qiskit_qgnn.training.loop import TrainingProgress
from qiskit_qgnn.training.losses import (
    ArgmaxLoss,
    BwLoss,
    DistributionLoss,
    KwLoss,
    LogWrongLoss,
    Loss,
    MseLoss,
    PickLoss,
)
from qiskit_qgnn.training.metrics import output_metrics, random_guess
from qiskit_qgnn.training.recipe import Recipe, Stage, Validation, load_recipe
from qiskit_qgnn.training.training import (
    TrainingOptions,
    cross_validate,
    estimate_training,
    fold_recipes,
    train,
)

__all__ = [
    "ArgmaxLoss",
    "BwLoss",
    "DataSet",
    "DistributionLoss",
    "Example",
    "KwLoss",
    "LogWrongLoss",
    "Loss",
    "MseLoss",
    "PickLoss",
    "Recipe",
    "Score",
    "Stage",
    "TrainingOptions",
    "TrainingProgress",
    "Validation",
    "calibrate",
    "cross_validate",
    "estimate_training",
    "evaluate",
    "fold_recipes",
    "load_recipe",
    "loss_and_gradient",
    "make_examples",
    "output_metrics",
    "paper_test_data",
    "random_guess",
    "train",
]
