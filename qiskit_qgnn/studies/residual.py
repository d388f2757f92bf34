"""Res-HQCNN: Figures 5 to 10 of its paper, the published figures of the network that it builds on, and noise.

The paper does not say which data it used, so each experiment runs on both readings: Beer's line and
clusters, and random unitary pairs on a line. All use the paper's update. That takes 2**t times longer
steps with t residual layers, so a plain network with such steps is shown beside it.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from qiskit_qgnn.dissipative import Architecture, StateGraph, fit, fit_many, measure_score
from qiskit_qgnn.dissipative.data import DATA_SETS
from qiskit_qgnn.studies.lab import Chart, Lab, Point
from qiskit_qgnn.support.seeds import stream

_SEED = 40_000_001
_REPEATS = 8  # as in the paper's Figure 6
_KEPT_EPOCHS = 25
_CONSTANT = "constant output"

# Test fidelity of the 3,1 network by labelled vertices, without and with the graph. From the result files of
# Kerstin Beer's dissertation code.
_PUBLISHED = {
    "line": {1: (0.514, 0.640), 3: (0.525, 0.772), 5: (0.489, 0.797), 9: (0.563, 0.821)},
    "clusters": {1: (0.496, 0.502), 3: (0.500, 0.669), 7: (0.513, 0.670)},
}


def _data_sets(layers: str, data: dict[str, Any], repeats: int) -> list[StateGraph]:
    widths = Architecture.parse(layers).widths
    streams = [stream(_SEED, repeat) for repeat in range(repeats)]
    made = (
        DATA_SETS[data["name"]](data["vertices"], data["labelled"], qubits=(widths[0], widths[-1]), seed=rng)
        for rng in streams
    )
    return [each.with_noisy_labels(data["noisy"], seed=rng) for each, rng in zip(made, streams, strict=True)]


def train_repeats(layers: str, data: dict[str, Any], repeats: int, options: dict[str, Any]) -> dict[str, Any]:
    """Every network of one shape starts from the same weights on the same data, so differences are paired."""
    data_sets = _data_sets(layers, data, repeats)
    networks = fit_many(layers, data_sets, seed=_SEED + 1, **options)
    epochs = np.unique(np.linspace(0, options["epochs"], _KEPT_EPOCHS + 1).astype(int)).tolist()
    return {
        "epochs": epochs,
        "test": [[network.history["test_fidelity"][epoch] for epoch in epochs] for network in networks],
        "labelled": [network.history["labelled_fidelity"][-1] for network in networks],
        "constant": [each.constant_baseline() for each in data_sets],
    }


def _data(name: str, labelled: int, *, vertices: int = 8, noisy: int = 0) -> dict[str, Any]:
    return {"name": name, "vertices": vertices, "labelled": labelled, "noisy": noisy}


def _compare(
    lab: Lab,
    cases: Iterable[tuple[Any, str, dict[str, Any], int, float]],
    gammas: tuple[bool, ...] = (True, False),
) -> dict[Any, dict[str, Any]]:
    """For each (key, layers, data, epochs, gamma): the residual, plain and step-matched networks' results."""
    tasks = {}
    for key, layers, data, epochs, gamma in cases:
        plain, matched = layers.replace("r", ""), 0.01 * 2 ** layers.count("r")
        for has_graph in gammas:
            for name, shape, step in (
                ("residual", layers, 0.01),
                ("plain", plain, 0.01),
                ("plain, matched step", plain, matched),
            ):
                options = {
                    "convention": "paper",
                    "gamma": gamma if has_graph else 0.0,
                    "step": step,
                    "epochs": 2 if lab.quick else epochs,
                }
                tasks[key, name + " + graph" * has_graph] = shape, data, 2 if lab.quick else _REPEATS, options
    found: dict[Any, dict[str, Any]] = {}
    for (key, series), result in zip(tasks, lab.map(train_repeats, tasks.values()), strict=True):
        found.setdefault(key, {})[series] = result
    return found


def _curves(found: dict[Any, dict[str, Any]]) -> Iterable[Point]:
    for panel, results in found.items():
        for series, result in results.items():
            for run, curve in enumerate(result["test"]):
                yield from (
                    Point(panel, series, *at, run) for at in zip(result["epochs"], curve, strict=True)
                )
        for run, value in enumerate(result["constant"]):
            yield from (
                Point(panel, _CONSTANT, epoch, value, run, True) for epoch in (0, result["epochs"][-1])
            )


def _finals(found: dict[Any, dict[str, Any]]) -> Iterable[Point]:
    """For keys of (panel, x)."""
    for (panel, x), results in found.items():
        for series, result in results.items():
            yield from (Point(panel, series, x, curve[-1], run) for run, curve in enumerate(result["test"]))
        yield from (
            Point(panel, _CONSTANT, x, value, run, True) for run, value in enumerate(result["constant"])
        )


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
                yield from (
                    Point(panel, series, x, gap, run)
                    for run, gap in enumerate((final[first] - final[second]).tolist())
                )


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
            _data(name, labelled, vertices=10 if name == "line" else 8),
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
            Point(name, f"published, {series}", labelled, _PUBLISHED[name][labelled][bool(gamma)], 0, True)
        )
    lab.report(Chart("beer", "The 3,1 network", "labelled vertices", "test fidelity"), points)


def residual_shallow(lab: Lab) -> None:
    """Figures 5 and 7: one hidden layer during training, at gamma -0.5 and -0.8."""
    cases = [
        (f"{name}, gamma {gamma}", "2,3r,2", _data(name, 3), 250, gamma)
        for gamma in (-0.5, -0.8)
        for name in DATA_SETS
    ]
    lab.report(
        Chart("residual-shallow", "2,3r,2 with 3 of 8 labelled", "epoch", "test fidelity", columns=3),
        _curves(_compare(lab, cases)),
    )


def residual_labels(lab: Lab) -> None:
    """Figures 6, 7 and 9: by the number of labelled vertices, with the graph."""
    settings = [("2,3r,2", 250, -0.5), ("2,3r,2", 250, -0.8), ("2,3r,3r,2", 750, -0.5)]
    cases = [
        ((f"{layers}, {name}, gamma {gamma}", labelled), layers, _data(name, labelled), epochs, gamma)
        for layers, epochs, gamma in settings
        for name in ("line", "clusters")
        for labelled in ((1, 7) if lab.quick else range(1, 8))
    ]
    found = _compare(lab, cases, (True,))
    points = list(_finals(found))
    for (panel, x), results in found.items():
        points += [
            Point(panel, "residual + graph, on its labels", x, value, run)
            for run, value in enumerate(results["residual + graph"]["labelled"])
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
    found = _compare(
        lab,
        [
            ((name, layers.count("r")), layers, _data(name, labelled), epochs, -0.5)
            for layers, labelled, epochs in shapes
            for name in DATA_SETS
        ],
    )
    wide = _compare(
        lab,
        [
            (f"2,3r,4r,2, {name}", "2,3r,4r,2", _data(name, labelled), 750, -0.5)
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


def under_device_noise(
    layers: str, perceptron: str, backend: str, run: int, options: dict[str, Any]
) -> list[float]:
    """The exact test fidelity, the same on the fake device, and the constant baseline."""
    data = _data_sets(layers, _data("unitary", 6), run + 1)[run]
    kind: Any = perceptron
    network = fit(layers, data, perceptron=kind, gamma=0, epochs=options["epochs"], seed=run)
    return [
        network.score(data),
        measure_score(network, data, backend=backend, shots=options["shots"], seed=run).value,
        data.constant_baseline(),
    ]


def residual_noise(lab: Lab) -> None:
    """Labels replaced by random states, and trained networks under FakeBoston's noise."""
    cases = [
        ((name, noisy), "2,3r,2", _data(name, 6, noisy=noisy), 250, -0.5)
        for name in ("unitary", "line")
        for noisy in ((0, 2) if lab.quick else range(5))
    ]
    lab.report(
        Chart("residual-noise", "2,3r,2 with 6 of 8 labelled", "noisy labels", "test fidelity"),
        _finals(_compare(lab, cases)),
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
    for (kind, name, width, run), (exact, noisy, constant) in zip(runs, found, strict=True):
        panel = f"{kind} perceptrons"
        points += [
            Point(panel, f"{name}, exact", width, exact, run),
            Point(panel, f"{name}, FakeBoston", width, noisy, run),
        ]
        points += [Point(panel, _CONSTANT, width, constant, run, True)] * (name == "plain")
    lab.report(
        Chart("residual-device", "Unitary data with 6 of 8 labelled", "hidden qubits", "test fidelity"),
        points,
    )
