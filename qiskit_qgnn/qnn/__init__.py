"""Supervised learning on graphs: estimators for scikit-learn, and a network for qiskit-machine-learning."""

from qiskit_qgnn.learning.estimators import GraphClassifier, GraphEstimator, GraphRegressor
from qiskit_qgnn.qnn.encoding import encode
from qiskit_qgnn.qnn.network import GraphQNN
from qiskit_qgnn.qnn.scikit import Cloneable

__all__ = ["Cloneable", "GraphClassifier", "GraphEstimator", "GraphQNN", "GraphRegressor", "encode"]
