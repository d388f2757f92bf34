"""Data, losses, metrics, gradients, the training loop, evaluation and calibration."""

from qiskit_qgnn.training.calibration import calibrate
from qiskit_qgnn.training.data import DataSet, Example, make_examples, paper_test_data
from qiskit_qgnn.training.evaluation import Score, evaluate
from qiskit_qgnn.training.gradients import Adjoint, OnPrimitive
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
    "Adjoint",
    "ArgmaxLoss",
    "BwLoss",
    "DataSet",
    "DistributionLoss",
    "Example",
    "KwLoss",
    "LogWrongLoss",
    "Loss",
    "MseLoss",
    "OnPrimitive",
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
    "make_examples",
    "output_metrics",
    "paper_test_data",
    "random_guess",
    "train",
]
