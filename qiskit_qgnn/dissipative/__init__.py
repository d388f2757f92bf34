"""Res-HQCNN: a residual dissipative network that learns a channel from quantum states on a graph."""

from qiskit_qgnn.dissipative.architecture import Architecture
from qiskit_qgnn.dissipative.circuits import Branch, to_circuits
from qiskit_qgnn.dissipative.data import StateGraph, closeness_graph
from qiskit_qgnn.dissipative.data_file import read_data
from qiskit_qgnn.dissipative.data_sets import clusters, line, unitary
from qiskit_qgnn.dissipative.network import Network, load_network
from qiskit_qgnn.dissipative.shot_training import estimate_fit, fit_on_shots
from qiskit_qgnn.dissipative.shots import Measured, measure_distance, measure_fidelity, measure_score
from qiskit_qgnn.dissipative.training import FitOptions, fit, fit_many

__all__ = [
    "Architecture",
    "Branch",
    "FitOptions",
    "Measured",
    "Network",
    "StateGraph",
    "closeness_graph",
    "clusters",
    "estimate_fit",
    "fit",
    "fit_many",
    "fit_on_shots",
    "line",
    "load_network",
    "measure_distance",
    "measure_fidelity",
    "measure_score",
    "read_data",
    "to_circuits",
    "unitary",
]
