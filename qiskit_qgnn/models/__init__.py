"""Ansatz, angles and provenance; their file; and the shipped models."""

from qiskit_qgnn.models.model import Model, load_model

__all__ = ["Model", "load_model"]
