"""Estimating the clique number: Figures 10 to 13 of the clique paper."""

from typing import Any

import numpy as np

from qiskit_qgnn.models import Model
from qiskit_qgnn.studies.charts import Chart, Point, baseline_points
from qiskit_qgnn.studies.clique_runs import baselines, scored, trained
from qiskit_qgnn.studies.lab import Lab
from qiskit_qgnn.studies.max_clique import metric_points, report_dynamics
from qiskit_qgnn.training import DataSet, calibrate, make_examples
from qiskit_qgnn.training.calibration import fit_calibration

MODELS = ["kw-symka", "bw-symka", "kw-asymka", "bw-asymka"]
_CALIBRATION_SEED = 30_000_001
_SMALLEST = 7  # the shift is fitted where the test graphs are random, so that the two sets are apart


def clique_number(lab: Lab) -> None:
    """Figures 10 and 11: training the Kw and Bw models, and their accuracy by size."""
    runs = trained(lab, MODELS)
    report_dynamics(lab, "clique-number-training", "Training the clique-number models on 8 vertices", runs)
    points = metric_points(scored(lab, runs), ["expectation", "approximation", "distribution", "argmax"])
    classical = baselines(lab, "kw")
    points += baseline_points(["distribution"], "random guess", classical["random guess"])
    for name in ("commonest size", "R max-degree"):
        points += baseline_points(["expectation", "argmax"], name, classical[name])
    lab.report(
        Chart("clique-number", "The clique number by size", "vertices", "mean over test graphs"), points
    )


def fit_shift(model: dict[str, Any], largest: int, count: int, run: int) -> dict[str, Any]:
    examples = make_examples(
        [DataSet(vertices=list(range(_SMALLEST, largest + 1)), count=count)], _CALIBRATION_SEED, run
    )
    return calibrate(Model.from_dict(model), examples).to_dict()


def calibration(lab: Lab) -> None:
    """Figures 12 and 13: the drift of the expectation with size, and the shift that corrects it."""
    runs, largest = trained(lab, MODELS), 10 if lab.quick else 16
    accuracy, drift = [], []
    for name, results in scored(lab, runs).items():
        shifts = {
            f"{count} a size": lab.map(
                fit_shift, [(run["model"], largest, count, at) for at, run in enumerate(runs[name])]
            )
            for count in (1, 5)
        }
        for run, result in enumerate(results):
            rows = np.array(result["raw"])
            vertices, sizes, raw = rows[rows[:, 0] >= _SMALLEST].T
            fits = {
                series: Model.from_dict(models[run]).calibration.apply for series, models in shifts.items()
            }
            fits["all test graphs"] = fit_calibration(
                raw, vertices, sizes, by_parity=name.startswith("bw")
            ).apply
            for n in np.unique(vertices).astype(int).tolist():
                here = vertices == n
                for series, apply in {"uncorrected": lambda value, _: value, **fits}.items():
                    right = np.round([apply(value, n) for value in raw[here]]) == sizes[here]
                    accuracy.append(Point(name, series, n, float(right.mean())))
                for size in sorted({3, 4, 5, 6} & set(sizes[here])):
                    mean = float(raw[here & (sizes == size)].mean())
                    drift.append(Point(name, f"clique number {size:.0f}", n, mean))
    commonest = {
        n: value for n, value in baselines(lab, "kw")["commonest size"].items() if int(n) >= _SMALLEST
    }
    accuracy += baseline_points(MODELS, "commonest size", commonest)
    lab.report(
        Chart("calibration", "Accuracy with a fitted shift", "vertices", "share estimated exactly"), accuracy
    )
    lab.report(
        Chart("calibration-drift", "The drift of the raw estimate", "vertices", "mean raw estimate"), drift
    )
