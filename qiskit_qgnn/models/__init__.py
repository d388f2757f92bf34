"""Ansatz, angles and provenance; their file; and the shipped models."""

from qiskit_qgnn.models.model import Calibration, Model, load_model

__all__ = ["Calibration", "Model", "load_model"]
