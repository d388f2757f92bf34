"""A linear readout of the vertices' vectors, pooled over each graph.

It is kept this small so that what a model learns about a graph is the circuit's work.
"""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from qiskit_qgnn.support.arrays import Floats

Pooling = Literal["both", "sum", "mean"]


class Pool:
    """Of graphs of these sizes. A sum is divided by the `typical_size`, and stops growing at the `largest_size`."""

    def __init__(
        self, sizes: Sequence[int], pooling: Pooling, typical_size: float, largest_size: float = np.inf
    ) -> None:
        ends = np.cumsum([0, *sizes])
        self._members = sparse.csr_array(
            (np.ones(ends[-1]), np.arange(ends[-1]), ends), (len(sizes), ends[-1])
        )
        excess = np.maximum(np.divide(sizes, largest_size), 1)
        divisors = {"sum": typical_size * excess, "mean": np.maximum(sizes, 1)}
        self._scales = 1 / np.column_stack(
            [own for name, own in divisors.items() if pooling in (name, "both")]
        )

    def forward(self, vectors: Floats) -> Floats:
        """[graph, column], from [vertex, head, axis]."""
        sums = self._members @ vectors.reshape(len(vectors), 3 * vectors.shape[1])
        return (self._scales[:, :, None] * sums[:, None]).reshape(len(sums), -1)

    def backward(self, slopes: Floats) -> Floats:
        in_sums = np.einsum("gp,gpc->gc", self._scales, slopes.reshape(*self._scales.shape, -1))
        return (self._members.T @ in_sums).reshape(-1, in_sums.shape[1] // 3, 3)


def ridge_loss(pooled: Floats, targets: Floats, alpha: float) -> tuple[float, Floats]:
    """The mean squared error plus alpha times the squared weights, at the best weights; and its slope in `pooled`.

    Since those weights are the best, their own change adds nothing to the slope.
    """
    count = len(pooled)
    pooled = pooled - pooled.mean(axis=0)
    targets = targets - targets.mean(axis=0)
    weights = np.linalg.solve(pooled.T @ pooled + alpha * count * np.eye(pooled.shape[1]), pooled.T @ targets)
    errors = pooled @ weights - targets
    return float((errors**2).sum() / count + alpha * (weights**2).sum()), 2 * errors @ weights.T / count


class Discriminant(ClassifierMixin, BaseEstimator):
    """Linear discriminant analysis with `alpha` added to each variance, whose directions `ridge_loss` trains.

    scikit-learn's own shrinks in another way, and refuses data with one graph in each class.
    """

    def __init__(self, alpha: float) -> None:
        self.alpha = alpha

    def fit(self, pooled: Floats, labels: NDArray[Any]) -> Self:
        self.classes_, places, counts = np.unique(labels, return_inverse=True, return_counts=True)
        means = np.array([pooled[places == at].mean(axis=0) for at in range(len(counts))])
        gaps = pooled - means[places]
        covariance = gaps.T @ gaps / len(gaps) + self.alpha * np.eye(gaps.shape[1])
        self.coef_ = np.linalg.solve(covariance, means.T).T
        self.intercept_ = np.log(counts) - (self.coef_ * means).sum(axis=1) / 2
        return self

    def predict_proba(self, pooled: Floats) -> Floats:
        return softmax(pooled @ self.coef_.T + self.intercept_, axis=1)

    def predict(self, pooled: Floats) -> NDArray[Any]:
        return self.classes_[self.predict_proba(pooled).argmax(axis=1)]
