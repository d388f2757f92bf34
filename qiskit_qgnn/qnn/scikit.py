"""qiskit-machine-learning's estimators have no `get_params`, which scikit-learn needs to clone them."""

import copy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class Cloneable(BaseEstimator):
    """Wraps the `estimator`, a `NeuralNetworkClassifier` or `NeuralNetworkRegressor`, for `cross_val_score`.

    `fit`, `predict` and `score` are those of a copy of it, on inputs [graph, entry] and targets [graph].
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if isinstance(self.estimator, ClassifierMixin) else "regressor"
        return tags

    def fit(self, inputs: Any, targets: Any) -> "Cloneable":
        self.classes_ = np.unique(targets)
        self.fitted_ = copy.deepcopy(self.estimator).fit(inputs, targets)
        return self

    def predict(self, inputs: Any) -> Any:
        return self.fitted_.predict(inputs)

    def score(self, inputs: Any, targets: Any) -> float:
        return float(self.fitted_.score(inputs, targets))
