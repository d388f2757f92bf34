"""Estimating the clique number: Figures 10 to 13 of the clique paper."""

from typing import Any

import numpy as np

from qiskit_qgnn.models import Calibration, Model
from qiskit_qgnn.studies.charts import Chart
from qiskit_qgnn.studies.clique_runs import baselines, scored, trained
from qiskit_qgnn.studies.lab import Lab
from qiskit_qgnn.studies.max_clique import add_metrics, report_dynamics
from qiskit_qgnn.training import DataSet, calibrate, make_examples
from qiskit_qgnn.training.calibration import fit_calibration

MODELS = ["kw-symka", "bw-symka", "kw-asymka", "bw-asymka"]
_CALIBRATION_SEED = 30_000_001
_SMALLEST = 7  # the shift is fitted where the test graphs are random, so that the two sets are apart


def clique_number(lab: Lab) -> None:
    """Figures 10 and 11: training the Kw and Bw models, and their accuracy by size."""
    runs = trained(lab, MODELS)
    report_dynamics(lab, "clique-number-training", "Training the clique-number models on 8 vertices", runs)
    chart = Chart("clique-number", "The clique number by size", "vertices", "mean over test graphs")
    add_metrics(chart, scored(lab, runs), ["expectation", "approximation", "distribution", "argmax"])
    classical = baselines(lab, "kw")
    chart.add_sizes("distribution", "random guess", classical["random guess"], is_baseline=True)
    for name in ("commonest size", "R max-degree"):
        for panel in ("expectation", "argmax"):
            chart.add_sizes(panel, name, classical[name], is_baseline=True)
    lab.report(chart)


def fit_shift(model: dict[str, Any], largest: int, count: int, run: int) -> dict[str, Any]:
    data = DataSet(vertices=list(range(_SMALLEST, largest + 1)), count=count)
    return calibrate(Model.from_dict(model), make_examples([data], _CALIBRATION_SEED, run)).to_dict()


def calibration(lab: Lab) -> None:
    """Figures 12 and 13: the drift of the expectation with size, and the shift that corrects it."""
    runs = trained(lab, MODELS)
    largest = 10 if lab.quick else 16
    accuracy = Chart("calibration", "Accuracy with a fitted shift", "vertices", "share estimated exactly")
    drift = Chart("calibration-drift", "The drift of the raw estimate", "vertices", "mean raw estimate")
    for name, results in scored(lab, runs).items():
        shifted = {}
        for count in (1, 5):
            tasks = [(run["model"], largest, count, at) for at, run in enumerate(runs[name])]
            shifted[f"{count} a size"] = lab.map(fit_shift, tasks)
        for run, result in enumerate(results):
            rows = np.array(result["raw"])
            vertices, sizes, raw = rows[rows[:, 0] >= _SMALLEST].T
            fits = {series: Model.from_dict(models[run]).calibration for series, models in shifted.items()}
            fits["all test graphs"] = fit_calibration(raw, vertices, sizes, by_parity=name.startswith("bw"))
            for n in np.unique(vertices).astype(int).tolist():
                here = vertices == n
                for series, shift in {"uncorrected": Calibration(), **fits}.items():
                    right = np.round(shift.apply(raw[here], n)) == sizes[here]
                    accuracy.add(name, series, n, float(right.mean()))
                for size in sorted({3, 4, 5, 6} & set(sizes[here])):
                    drift.add(name, f"clique number {size:.0f}", n, float(raw[here & (sizes == size)].mean()))
    commonest = baselines(lab, "kw")["commonest size"]
    commonest = {n: value for n, value in commonest.items() if int(n) >= _SMALLEST}
    for name in MODELS:
        accuracy.add_sizes(name, "commonest size", commonest, is_baseline=True)
    lab.report(accuracy)
    lab.report(drift)
