"""Fit the shift that carries a Kw or Bw model to sizes that it was not trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qiskit_qgnn.models import Calibration, Model
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.training.evaluation import model_metrics
from qiskit_qgnn.training.example import Example

# How strongly the scale, the drift and the offset are held to "no change", in units of one graph's error.
_PRIOR = np.diag([2.0, 0.5, 0.02])


def fit_calibration(
    raw: Sequence[float], vertices: Sequence[int], sizes: Sequence[int], *, by_parity: bool
) -> Calibration:
    """Least squares, with a prior that keeps the fit sensible on as little as one graph a size."""
    features = np.column_stack([raw, vertices, np.ones(len(raw))])
    errors = np.subtract(sizes, raw)
    lines = []
    for parity in (0, 1):
        used = np.array(vertices) % 2 == parity if by_parity else slice(None)
        change = np.linalg.lstsq(np.vstack([features[used], _PRIOR]), np.append(errors[used], np.zeros(3)))[0]
        lines.append((1 + float(change[0]), float(change[1]), float(change[2])))
    return Calibration(even=lines[0], odd=lines[1])


def calibrate(model: Model, examples: Sequence[Example]) -> Model:
    """A copy of the model with a `Calibration` fitted by least squares to its exact outputs.

    Args:
        model: A "kw" model, which gets one line, or a "bw" model, which gets one for each parity.
        examples: Whole graphs, of the sizes that it will be used on.
    """
    if model.observable == "bits" or not examples:
        raise InputError("calibration needs a kw or bw model, and at least one graph")
    raw = [row["raw"] for row in model_metrics(model, examples)]
    vertices = [len(example.graph) for example in examples]
    sizes = [example.clique_number for example in examples]
    calibration = fit_calibration(raw, vertices, sizes, by_parity=model.observable == "bw")
    return replace(model, calibration=calibration, checked_width=max(*vertices, model.checked_width or 0))
