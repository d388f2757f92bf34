"""Res-HQCNN: Figures 5 to 10 of its paper, the published figures of the network that it builds on, and noise.

The paper does not say which data it used, so each experiment runs on both readings: Beer's line and
clusters, and random unitary pairs on a line. All use the paper's update. That takes 2**t times longer
steps with t residual layers, so a plain network with such steps is shown beside it.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from qiskit_qgnn.dissipative.data_sets import DATA_SETS
from qiskit_qgnn.studies.charts import Chart, Point
from qiskit_qgnn.studies.lab import Lab
from qiskit_qgnn.studies.residual_runs import compare, data_recipe, train_repeats, under_device_noise

_CONSTANT = "constant output"

# Test fidelity of the 3,1 network by labelled vertices, without and with the graph. From the result files of
# Kerstin Beer's dissertation code.
_PUBLISHED = {
    "line": {1: (0.514, 0.640), 3: (0.525, 0.772), 5: (0.489, 0.797), 9: (0.563, 0.821)},
    "clusters": {1: (0.496, 0.502), 3: (0.500, 0.669), 7: (0.513, 0.670)},
}


def _curves(found: dict[Any, dict[str, Any]]) -> Iterable[Point]:
    for panel, results in found.items():
        for series, result in results.items():
            for curve in result["test"]:
                yield from (Point(panel, series, *at) for at in zip(result["epochs"], curve, strict=True))
        for value in result["constant"]:
            yield from (
                Point(panel, _CONSTANT, x, value, is_baseline=True) for x in (0, result["epochs"][-1])
            )


def _finals(found: dict[Any, dict[str, Any]]) -> Iterable[Point]:
    """For keys of (panel, x)."""
    for (panel, x), results in found.items():
        for series, result in results.items():
            yield from (Point(panel, series, x, curve[-1]) for curve in result["test"])
        yield from (Point(panel, _CONSTANT, x, value, is_baseline=True) for value in result["constant"])


def _effects(found: dict[Any, dict[str, Any]]) -> Iterable[Point]:
    """Paired differences in the final test fidelity, for keys of (panel, x)."""
    pairs = {
        "graph, in the residual network": ("residual + graph", "residual"),
        "residuals, with the graph": ("residual + graph", "plain + graph"),
        "residuals at a matched step, with the graph": ("residual + graph", "plain, matched step + graph"),
        "residuals, without the graph": ("residual", "plain"),
        "residuals at a matched step, without the graph": ("residual", "plain, matched step"),
        "residuals and graph, over a constant": ("residual + graph", _CONSTANT),
    }
    for (panel, x), results in found.items():
        final = {series: np.array(result["test"])[:, -1] for series, result in results.items()}
        final[_CONSTANT] = np.array(results["residual + graph"]["constant"])
        for series, (first, second) in pairs.items():
            if first in final and second in final:
                yield from (Point(panel, series, x, gap) for gap in (final[first] - final[second]).tolist())


def beer(lab: Lab) -> None:
    """The 3,1 network beside Beer's published figures, over 30 repeats."""
    cases = [
        (name, labelled, gamma)
        for name, rows in _PUBLISHED.items()
        for labelled in rows
        for gamma in (0.0, -0.5)
    ]
    tasks = [
        (
            "3,1",
            data_recipe(name, labelled, vertices=10 if name == "line" else 8),
            2 if lab.quick else 30,
            {"convention": "paper", "gamma": gamma, "epochs": 2 if lab.quick else 1000},
        )
        for name, labelled, gamma in cases
    ]
    points: list[Point] = []
    for (name, labelled, gamma), result in zip(cases, lab.map(train_repeats, tasks), strict=True):
        series = "with the graph" if gamma else "without the graph"
        points += _finals(
            {(name, labelled): {series: {**result, "constant": result["constant"] if gamma else []}}}
        )
        points.append(
            Point(name, f"published, {series}", labelled, _PUBLISHED[name][labelled][bool(gamma)], True)
        )
    lab.report(Chart("beer", "The 3,1 network", "labelled vertices", "test fidelity"), points)


def residual_shallow(lab: Lab) -> None:
    """Figures 5 and 7: one hidden layer during training, at gamma -0.5 and -0.8."""
    cases = [
        (f"{name}, gamma {gamma}", "2,3r,2", data_recipe(name, 3), 250, gamma)
        for gamma in (-0.5, -0.8)
        for name in DATA_SETS
    ]
    lab.report(
        Chart("residual-shallow", "2,3r,2 with 3 of 8 labelled", "epoch", "test fidelity", columns=3),
        _curves(compare(lab, cases)),
    )


def residual_labels(lab: Lab) -> None:
    """Figures 6, 7 and 9: by the number of labelled vertices, with the graph."""
    settings = [("2,3r,2", 250, -0.5), ("2,3r,2", 250, -0.8), ("2,3r,3r,2", 750, -0.5)]
    cases = [
        ((f"{layers}, {name}, gamma {gamma}", labelled), layers, data_recipe(name, labelled), epochs, gamma)
        for layers, epochs, gamma in settings
        for name in ("line", "clusters")
        for labelled in ((1, 7) if lab.quick else range(1, 8))
    ]
    found = compare(lab, cases, (True,))
    points = list(_finals(found))
    for (panel, x), results in found.items():
        points += [
            Point(panel, "residual + graph, on its labels", x, value)
            for value in results["residual + graph"]["labelled"]
        ]
    lab.report(
        Chart("residual-labels", "By the number of labels", "labelled vertices", "test fidelity"), points
    )
    lab.report(
        Chart("residual-labels-effects", "Paired differences", "labelled vertices", "gain in test fidelity"),
        _effects(found),
    )


def residual_deep(lab: Lab) -> None:
    """Figures 8 and 10: two to five hidden layers, and each part's effect by depth."""
    shapes = [
        (f"2,{'3r,' * depth}2", 3 if depth < 3 else 4, 250 if depth == 1 else 750)
        for depth in ((1, 2) if lab.quick else range(1, 6))
    ]
    found = compare(
        lab,
        [
            ((name, layers.count("r")), layers, data_recipe(name, labelled), epochs, -0.5)
            for layers, labelled, epochs in shapes
            for name in DATA_SETS
        ],
    )
    wide = compare(
        lab,
        [
            (f"2,3r,4r,2, {name}", "2,3r,4r,2", data_recipe(name, labelled), 750, -0.5)
            for name, labelled in (("line", 3), ("clusters", 6))
        ],
    )
    panels = {
        f"{depth} hidden layers, {name}": results for (name, depth), results in found.items() if depth > 1
    }
    lab.report(
        Chart("residual-deep", "Deeper networks", "epoch", "test fidelity", columns=3), _curves(panels | wide)
    )
    lab.report(
        Chart(
            "residual-deep-effects", "Paired differences", "hidden layers", "gain in test fidelity", columns=3
        ),
        _effects(found),
    )


def residual_noise(lab: Lab) -> None:
    """Labels replaced by random states, and trained networks under FakeBoston's noise."""
    cases = [
        ((name, noisy), "2,3r,2", data_recipe(name, 6, noisy=noisy), 250, -0.5)
        for name in ("unitary", "line")
        for noisy in ((0, 2) if lab.quick else range(5))
    ]
    lab.report(
        Chart("residual-noise", "2,3r,2 with 6 of 8 labelled", "noisy labels", "test fidelity"),
        _finals(compare(lab, cases)),
    )
    effort = {"epochs": 2, "shots": 50} if lab.quick else {"epochs": 300, "shots": 2000}
    shapes = (
        {"residual": "1,{}r,1", "plain": "1,{},1"}
        if lab.quick
        else {"residual": "2,{}r,2", "plain": "2,{},2"}
    )
    runs = [
        (kind, name, width, run)
        for kind in ("can", "generic")
        for name in shapes
        for width in ((1,) if lab.quick else (2, 3))
        for run in range(1 if lab.quick else 5)
    ]
    found = lab.map(
        under_device_noise,
        [(shapes[name].format(width), kind, "fake_boston", run, effort) for kind, name, width, run in runs],
    )
    points = []
    for (kind, name, width, _), (exact, noisy, constant) in zip(runs, found, strict=True):
        panel = f"{kind} perceptrons"
        points += [
            Point(panel, f"{name}, exact", width, exact),
            Point(panel, f"{name}, FakeBoston", width, noisy),
        ]
        points += [Point(panel, _CONSTANT, width, constant, is_baseline=True)] * (name == "plain")
    lab.report(
        Chart("residual-device", "Unitary data with 6 of 8 labelled", "hidden qubits", "test fidelity"),
        points,
    )
