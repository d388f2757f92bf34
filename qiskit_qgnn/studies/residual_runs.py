"""The tasks that the Res-HQCNN studies share: train a network's repeats beside its controls."""

from typing import Any

import numpy as np

from qiskit_qgnn.dissipative import Architecture, StateGraph, fit, fit_many, measure_score
from qiskit_qgnn.dissipative.data_sets import DATA_SETS
from qiskit_qgnn.studies.lab import Lab
from qiskit_qgnn.support.seeds import stream

_SEED = 40_000_001
_REPEATS = 8  # as in the paper's Figure 6
_KEPT_EPOCHS = 25


def _data_set(layers: str, data: dict[str, Any], repeat: int) -> StateGraph:
    widths = Architecture.parse(layers).widths
    rng = stream(_SEED, repeat)
    make = DATA_SETS[data["name"]]
    clean = make(data["vertices"], data["labelled"], qubits=(widths[0], widths[-1]), seed=rng)
    return clean.with_noisy_labels(data["noisy"], seed=rng)


def train_repeats(layers: str, data: dict[str, Any], repeats: int, options: dict[str, Any]) -> dict[str, Any]:
    """Every network of one shape starts from the same weights on the same data, so differences are paired."""
    data_sets = [_data_set(layers, data, repeat) for repeat in range(repeats)]
    networks = fit_many(layers, data_sets, seed=_SEED + 1, **options)
    epochs = np.unique(np.linspace(0, options["epochs"], _KEPT_EPOCHS + 1).astype(int)).tolist()
    return {
        "epochs": epochs,
        "test": [[network.history["test_fidelity"][epoch] for epoch in epochs] for network in networks],
        "labelled": [network.history["labelled_fidelity"][-1] for network in networks],
        "constant": [each.constant_baseline() for each in data_sets],
    }


def data_recipe(name: str, labelled: int, *, vertices: int = 8, noisy: int = 0) -> dict[str, Any]:
    return {"name": name, "vertices": vertices, "labelled": labelled, "noisy": noisy}


def compare(
    lab: Lab, cases: dict[Any, tuple[str, dict[str, Any], int, float]], *, only_with_graph: bool = False
) -> dict[Any, dict[str, Any]]:
    """For each key's (layers, data, epochs, gamma): the residual, plain and step-matched networks' results."""
    tasks = {}
    repeats = 2 if lab.quick else _REPEATS
    for key, (layers, data, epochs, graph_gamma) in cases.items():
        plain = layers.replace("r", "")
        networks = {
            "residual": (layers, 0.01),
            "plain": (plain, 0.01),
            "plain, matched step": (plain, 0.01 * 2 ** layers.count("r")),
        }
        common = {"convention": "paper", "epochs": 2 if lab.quick else epochs}
        for gamma in [graph_gamma] if only_with_graph else [graph_gamma, 0.0]:
            for name, (shape, rate) in networks.items():
                series = f"{name} + graph" if gamma else name
                tasks[key, series] = shape, data, repeats, {**common, "gamma": gamma, "learning_rate": rate}
    found: dict[Any, dict[str, Any]] = {}
    for (key, series), result in zip(tasks, lab.map(train_repeats, tasks.values()), strict=True):
        found.setdefault(key, {})[series] = result
    return found


def under_device_noise(
    layers: str, perceptron: Any, backend: str, run: int, options: dict[str, Any]
) -> list[float]:
    """The exact test fidelity, the same on the fake device, and the constant baseline."""
    data = _data_set(layers, data_recipe("unitary", 6), run)
    network = fit(layers, data, perceptron=perceptron, gamma=0, epochs=options["epochs"], seed=run)
    measured = measure_score(network, data, backend=backend, shots=options["shots"], seed=run)
    return [network.score(data), measured.value, data.constant_baseline()]
