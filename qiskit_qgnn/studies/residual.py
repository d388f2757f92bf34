"""Res-HQCNN: Figures 5 to 10 of its paper, the published figures of the network that it builds on, and noise.

The paper does not say which data it used, so each experiment runs on both readings: Beer's line and
clusters, and random unitary pairs on a line. All use the paper's update. That takes 2**t times longer
steps with t residual layers, so a plain network with such steps is shown beside it.
"""

from itertools import product
from typing import Any

import numpy as np

from qiskit_qgnn.dissipative.data_sets import DATA_SETS
from qiskit_qgnn.studies.charts import Chart
from qiskit_qgnn.studies.lab import Lab
from qiskit_qgnn.studies.residual_runs import compare, data_recipe, train_repeats, under_device_noise
from qiskit_qgnn.support.arrays import Floats

_CONSTANT = "constant output"

# Test fidelity of the 3,1 network by labelled vertices, without and with the graph. From the result files of
# Kerstin Beer's dissertation code.
_PUBLISHED = {
    "line": {1: (0.514, 0.640), 3: (0.525, 0.772), 5: (0.489, 0.797), 9: (0.563, 0.821)},
    "clusters": {1: (0.496, 0.502), 3: (0.500, 0.669), 7: (0.513, 0.670)},
}


def _add_curves(chart: Chart, found: dict[Any, dict[str, Any]]) -> None:
    """For keys that name a panel."""
    for panel, results in found.items():
        for series, result in results.items():
            for epoch, *runs in zip(result["epochs"], *result["test"], strict=True):
                chart.add(panel, series, epoch, *runs)
        for epoch in (0, result["epochs"][-1]):
            chart.add(panel, _CONSTANT, epoch, *result["constant"], is_baseline=True)


def _finals(result: dict[str, Any]) -> Floats:
    """Each repeat's last test fidelity."""
    return np.array(result["test"])[:, -1]


def _add_finals(chart: Chart, found: dict[Any, dict[str, Any]]) -> None:
    """For keys of (panel, x)."""
    for (panel, x), results in found.items():
        for series, result in results.items():
            chart.add(panel, series, x, *_finals(result))
        chart.add(panel, _CONSTANT, x, *result["constant"], is_baseline=True)


def _report_effects(lab: Lab, name: str, x_label: str, found: dict[Any, Any], *, columns: int = 2) -> None:
    """Paired differences in the final test fidelity, for keys of (panel, x)."""
    chart = Chart(name, "Paired differences", x_label, "gain in test fidelity", columns=columns)
    pairs = {
        "graph, in the residual network": ("residual + graph", "residual"),
        "residuals, with the graph": ("residual + graph", "plain + graph"),
        "residuals at a matched step, with the graph": ("residual + graph", "plain, matched step + graph"),
        "residuals, without the graph": ("residual", "plain"),
        "residuals at a matched step, without the graph": ("residual", "plain, matched step"),
        "residuals and graph, over a constant": ("residual + graph", _CONSTANT),
    }
    for (panel, x), results in found.items():
        final = {series: _finals(result) for series, result in results.items()}
        final[_CONSTANT] = np.array(results["residual + graph"]["constant"])
        for series, (first, second) in pairs.items():
            if first in final and second in final:
                chart.add(panel, series, x, *(final[first] - final[second]))
    lab.report(chart)


def beer(lab: Lab) -> None:
    """The 3,1 network beside Beer's published figures, over 30 repeats."""
    tasks = {}
    for name, rows in _PUBLISHED.items():
        for labelled, gamma in product(rows, (0.0, -0.5)):
            data = data_recipe(name, labelled, vertices=10 if name == "line" else 8)
            options = {"convention": "paper", "gamma": gamma, "epochs": 2 if lab.quick else 1000}
            tasks[name, labelled, gamma] = "3,1", data, 2 if lab.quick else 30, options
    chart = Chart("beer", "The 3,1 network", "labelled vertices", "test fidelity")
    for (name, labelled, gamma), result in zip(tasks, lab.map(train_repeats, tasks.values()), strict=True):
        series = "with the graph" if gamma else "without the graph"
        chart.add(name, series, labelled, *_finals(result))
        if gamma:
            chart.add(name, _CONSTANT, labelled, *result["constant"], is_baseline=True)
        published = _PUBLISHED[name][labelled][1 if gamma else 0]
        chart.add(name, f"published, {series}", labelled, published, is_baseline=True)
    lab.report(chart)


def residual_shallow(lab: Lab) -> None:
    """Figures 5 and 7: one hidden layer during training, at gamma -0.5 and -0.8."""
    cases = {
        f"{name}, gamma {gamma}": ("2,3r,2", data_recipe(name, 3), 250, gamma)
        for gamma, name in product((-0.5, -0.8), DATA_SETS)
    }
    chart = Chart("residual-shallow", "2,3r,2 with 3 of 8 labelled", "epoch", "test fidelity", columns=3)
    _add_curves(chart, compare(lab, cases))
    lab.report(chart)


def residual_labels(lab: Lab) -> None:
    """Figures 6, 7 and 9: by the number of labelled vertices, with the graph."""
    settings = [("2,3r,2", 250, -0.5), ("2,3r,2", 250, -0.8), ("2,3r,3r,2", 750, -0.5)]
    cases = {
        (f"{layers}, {name}, gamma {gamma}", labelled): (layers, data_recipe(name, labelled), epochs, gamma)
        for layers, epochs, gamma in settings
        for name in ("line", "clusters")
        for labelled in ((1, 7) if lab.quick else range(1, 8))
    }
    found = compare(lab, cases, only_with_graph=True)
    chart = Chart("residual-labels", "By the number of labels", "labelled vertices", "test fidelity")
    _add_finals(chart, found)
    for (panel, x), results in found.items():
        chart.add(panel, "residual + graph, on its labels", x, *results["residual + graph"]["labelled"])
    lab.report(chart)
    _report_effects(lab, "residual-labels-effects", "labelled vertices", found)


def residual_deep(lab: Lab) -> None:
    """Figures 8 and 10: two to five hidden layers, and each part's effect by depth."""
    cases = {}
    for depth, name in product((1, 2) if lab.quick else range(1, 6), DATA_SETS):
        data = data_recipe(name, 3 if depth < 3 else 4)
        cases[name, depth] = f"2,{'3r,' * depth}2", data, 250 if depth == 1 else 750, -0.5
    found = compare(lab, cases)
    deep = {f"{depth} hidden layers, {name}": found[name, depth] for name, depth in found if depth > 1}
    wide_cases = {
        f"2,3r,4r,2, {name}": ("2,3r,4r,2", data_recipe(name, labelled), 750, -0.5)
        for name, labelled in (("line", 3), ("clusters", 6))
    }
    chart = Chart("residual-deep", "Deeper networks", "epoch", "test fidelity", columns=3)
    _add_curves(chart, deep | compare(lab, wide_cases))
    lab.report(chart)
    _report_effects(lab, "residual-deep-effects", "hidden layers", found, columns=3)


def residual_noise(lab: Lab) -> None:
    """Labels replaced by random states, and trained networks under FakeBoston's noise."""
    cases = {
        (name, noisy): ("2,3r,2", data_recipe(name, 6, noisy=noisy), 250, -0.5)
        for name, noisy in product(("unitary", "line"), (0, 2) if lab.quick else range(5))
    }
    chart = Chart("residual-noise", "2,3r,2 with 6 of 8 labelled", "noisy labels", "test fidelity")
    _add_finals(chart, compare(lab, cases))
    lab.report(chart)

    effort = {"epochs": 2, "shots": 50} if lab.quick else {"epochs": 300, "shots": 2000}
    ends = 1 if lab.quick else 2
    repeats = range(1 if lab.quick else 5)
    widths = (1,) if lab.quick else (2, 3)
    tasks = {}
    for kind, name, width in product(("can", "generic"), ("residual", "plain"), widths):
        layers = f"{ends},{width}r,{ends}" if name == "residual" else f"{ends},{width},{ends}"
        tasks[kind, name, width] = [(layers, kind, "fake_boston", run, effort) for run in repeats]
    chart = Chart("residual-device", "Unitary data with 6 of 8 labelled", "hidden qubits", "test fidelity")
    for (kind, name, width), runs in lab.map_groups(under_device_noise, tasks).items():
        exact, noisy, constant = zip(*runs, strict=True)
        panel = f"{kind} perceptrons"
        chart.add(panel, f"{name}, exact", width, *exact)
        chart.add(panel, f"{name}, FakeBoston", width, *noisy)
        if name == "plain":
            chart.add(panel, _CONSTANT, width, *constant, is_baseline=True)
    lab.report(chart)
