"""Symmetry and trainability: Figures 14 to 16 and Definition 3.3 of the clique paper."""

from functools import partial
from typing import Any

import numpy as np

from qiskit_qgnn.circuits import AsymKA, SymKA
from qiskit_qgnn.execution.exact import ExactEngine
from qiskit_qgnn.graphs.exact import induced
from qiskit_qgnn.graphs.families import random_graph
from qiskit_qgnn.models import Model
from qiskit_qgnn.studies.charts import Chart
from qiskit_qgnn.studies.clique_runs import BY_ARGMAX, by_size, trained
from qiskit_qgnn.studies.lab import Lab
from qiskit_qgnn.support.arrays import Complexes
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.training import Example, LogWrongLoss, Recipe
from qiskit_qgnn.training.gradients import loss_and_gradient, measure_examples
from qiskit_qgnn.training.loop import split_data
from qiskit_qgnn.training.metrics import mean_metrics

_SWAP = np.eye(4)[[0, 2, 1, 3]]
_COSTS = ("LogWrong", "Kw / n")


def score_relabelled(content: dict[str, Any]) -> dict[str, dict[str, float]]:
    """The distribution accuracy on the training graphs, and on two relabellings of each."""
    model = Model.from_dict(content)
    examples, _ = split_data(Recipe(**model.provenance["recipe"]), 0)
    rng = stream(0)
    relabelled = [
        Example.label(induced(each.graph, rng.permutation(len(each.graph)).tolist())) for each in examples * 2
    ]
    accuracy = partial(mean_metrics, "bits", ["distribution"])
    scores: dict[str, dict[str, float]] = {}
    for name, graphs in (("as trained", examples), ("relabelled", relabelled)):
        values = measure_examples(ExactEngine(precision="single"), model, graphs, "probabilities", accuracy)
        scores |= by_size([{name: value} for value in values], graphs)
    return scores


def equivariance(lab: Lab) -> None:
    """Figure 14: what relabelling its training graphs costs a model."""
    chart = Chart("equivariance", "Training graphs, relabelled", "vertices", "distribution accuracy")
    for model in ("asymka-5", "asymka-20", "symka-5"):
        for runs in trained(lab, [f"{model}-small", model], **BY_ARGMAX).values():
            for scores in lab.map(score_relabelled, [(run["model"],) for run in runs]):
                for name, values in scores.items():
                    chart.add_sizes(model, name, values)
                for n, before in scores["as trained"].items():
                    chart.add("loss from relabelling", model, int(n), before - scores["relabelled"][n])
    lab.report(chart)


def _agreement(first: Complexes, second: Complexes) -> float:
    return float(abs(np.vdot(first, second)) / len(first))


def edge_axioms(gate: Complexes) -> dict[str, float]:
    """|tr(A† B)| / dimension for both sides of each relation. It is 1 where the relation holds."""
    near = np.kron(np.eye(2), gate)
    swap = np.kron(_SWAP, np.eye(2))
    far = swap @ near @ swap  # the same gate from the same first vertex to a third
    return {
        "the same from both ends": _agreement(gate, _SWAP @ gate @ _SWAP),
        "commutes at a shared vertex": _agreement(near @ far, far @ near),
        "equals the identity": _agreement(gate, np.eye(4, dtype=complex)),
    }


def edge_symmetries(lab: Lab) -> None:
    """Figures 15 and 16: how nearly AsymKA's trained gates obey the relations that SymKA's obey exactly."""
    chart = Chart("edge-symmetries", "AsymKA's gates after training", "layer", "agreement", columns=3)
    for name, runs in trained(lab, ["asymka-5", "asymka-20"], **BY_ARGMAX).items():
        for run in runs:
            model = Model.from_dict(run["model"])
            assert isinstance(model.ansatz, AsymKA)
            for layer, gates in enumerate(model.ansatz.pair_matrices(model.angles), 1):
                for kind, gate in zip(("edges", "non-edges"), gates, strict=True):
                    for axiom, value in edge_axioms(gate).items():
                        chart.add(axiom, f"{name}, {kind}", layer, value)
    lab.report(chart)


def sample_gradients(ansatz: dict[str, Any], n: int, samples: int, run: int) -> dict[str, float]:
    """The mean square of a derivative, over uniform angles and random graphs. The mean itself is 0 by periodicity."""
    shape = AsymKA(**ansatz) if ansatz.get("name") == "asymka" else SymKA(**ansatz)
    engine = ExactEngine()
    rng = stream(run, n)
    squares = []
    for _ in range(samples):
        example = Example.label(random_graph(n, 0.5, rng))
        model = Model(shape, rng.uniform(-2 * np.pi, 2 * np.pi, shape.num_angles))
        (of_count,) = engine.jacobians(model, [example.graph], [np.full((1, n), 1 / n)])
        _, of_loss = loss_and_gradient(engine, model, [example], LogWrongLoss())
        squares.append([np.mean(of_loss**2), np.mean(of_count**2)])
    return dict(zip(_COSTS, np.mean(squares, axis=0).tolist(), strict=True))


def gradient_variance(lab: Lab) -> None:
    """Definition 3.3: the variance of a derivative at random angles, against the number of qubits."""
    shapes = {
        "symka-5": {"layers": 5},
        "symka-20": {"layers": 20},
        "asymka-5": {"name": "asymka", "inner_layers": 2},
    }
    samples = 2 if lab.quick else 30
    tasks = {
        (name, n): [(shape, n, samples, run) for run in range(2 if lab.quick else 10)]
        for name, shape in shapes.items()
        for n in range(4, 8 if lab.quick else 15, 2)
    }
    title = "Gradients at random angles"
    chart = Chart("gradient-variance", title, "qubits", "variance of a derivative", log_panels=_COSTS)
    for (name, n), runs in lab.map_groups(sample_gradients, tasks).items():
        for cost in _COSTS:
            chart.add(cost, name, n, *(run[cost] for run in runs))
    lab.report(chart)
