"""Finding cliques: Figures 5 to 9 and 17 to 20 of the clique paper."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qiskit_qgnn.studies.charts import Chart, Point, baseline_points
from qiskit_qgnn.studies.clique_runs import (
    BY_ARGMAX,
    Trained,
    baselines,
    run_recipes,
    scored,
    train_run,
    trained,
)
from qiskit_qgnn.studies.lab import Lab
from qiskit_qgnn.training import load_recipe

ON_EIGHT = ["symka-5", "symka-20", "asymka-5", "asymka-20"]
MODELS = [*ON_EIGHT, *(f"{name}-small" for name in ON_EIGHT), "symka-all"]
_DYNAMICS = {
    "gradient size": "mean absolute derivative",
    "loss": "loss of the batch",
    "validation score": "on the held-out fold",
}


def report_dynamics(lab: Lab, name: str, title: str, runs: dict[str, list[Trained]]) -> None:
    def points() -> Iterator[Point]:
        for series, each in runs.items():
            for run in each:
                for step, record in enumerate(run["history"], 1):
                    if step == 1 or record["score"] is not None:
                        yield Point("gradient size", series, step, record["gradient_size"])
                        yield Point("loss", series, step, record["loss"])
                    if record["score"] is not None:
                        yield Point("validation score", series, step, record["score"])

    lab.report(Chart(name, title, "step", _DYNAMICS, columns=3, log_panels=("gradient size",)), points())


def metric_points(results: dict[str, list[dict[str, Any]]], metrics: list[str]) -> list[Point]:
    """One panel for each metric that a model has, with a series for each model."""
    return [
        Point(metric, name, int(n), value)
        for metric in metrics
        for name, each in results.items()
        for result in each
        for n, value in result["scores"].get(metric, {}).items()
    ]


def training_dynamics(lab: Lab) -> None:
    """Figure 5: gradient size, loss and Argmax accuracy during training."""
    report_dynamics(lab, "training-dynamics", "Training on 8 vertices", trained(lab, ON_EIGHT, **BY_ARGMAX))


def generalisation(lab: Lab) -> None:
    """Figure 6: the raw circuits' accuracy by size."""
    points = metric_points(
        scored(lab, trained(lab, MODELS, **BY_ARGMAX)),
        ["distribution", "argmax", "sureness", "approximation"],
    )
    points += baseline_points(["distribution", "argmax"], "random guess", baselines(lab)["random guess"])
    lab.report(Chart("generalisation", "Raw output by size", "vertices", "mean over test graphs"), points)


def fixed_angles(lab: Lab) -> None:
    """Figure 7: models trained on one size, beside SymKA-All."""
    results = scored(lab, trained(lab, [*(f"symka-5-n{n}" for n in (7, 8, 9, 10)), "symka-all"], **BY_ARGMAX))
    points = metric_points(results, ["distribution", "argmax"])
    for name, each in results.items():
        # As in the paper, the best run is chosen on the test graphs, which flatters it.
        best = max(each, key=lambda result: np.mean(list(result["scores"]["argmax"].values())))
        for metric in ("distribution", "argmax"):
            points += [
                Point(f"{metric}, best run", name, int(n), value)
                for n, value in best["scores"][metric].items()
            ]
    lab.report(
        Chart("fixed-angles", "One set of angles on every size", "vertices", "mean over test graphs"), points
    )


def warm_starts(lab: Lab) -> None:
    """Figure 8: from n to n + 2 vertices, beside the same steps from a random start."""
    first = trained(lab, ["symka-5-n10"])["symka-5-n10"]
    runs, previous, dynamics = {"trained on 10": first}, first, []
    for n in (12, 14, 16):
        recipes = run_recipes(lab, f"symka-5-n{n}", stages=load_recipe(f"symka-5-n{n}").stages[-1:])
        warm = lab.map(
            train_run, [(recipe, run["model"]) for recipe, run in zip(recipes, previous, strict=True)]
        )
        cold = lab.map(train_run, [(recipe, None) for recipe in recipes])
        runs |= {f"warm to {n}": warm, f"cold on {n}": cold}
        previous = warm
        for series, each in (("warm start", warm), ("random start", cold)):
            for run in each:
                dynamics.append(Point("first gradient", series, n, run["history"][0]["gradient_size"]))
                dynamics.append(Point("last loss", series, n, run["history"][-1]["loss"]))
    chart = Chart("warm-starts", "Models for one size", "vertices", "mean over test graphs")
    lab.report(chart, metric_points(scored(lab, runs), ["distribution", "argmax"]))
    labels = {"first gradient": "mean absolute derivative", "last loss": "LogWrong"}
    lab.report(
        Chart(
            "warm-starts-training",
            "Training from a warm start",
            "vertices",
            labels,
            log_panels=("first gradient",),
        ),
        dynamics,
    )


def recursion(lab: Lab) -> None:
    """Figure 9: one pass of R(.), with the paper's sampled pick and with the top pick."""
    points = metric_points(scored(lab, trained(lab, MODELS, **BY_ARGMAX)), ["R sample", "R top"])
    classical = baselines(lab)
    for guide in ("uniform", "degree", "max-degree"):
        points += baseline_points(["R sample", "R top"], guide, classical[f"R {guide}"])
    lab.report(Chart("recursion", "One pass of R(.)", "vertices", "chance of a maximum clique"), points)


def single_runs(lab: Lab) -> None:
    """Figures 17 to 20: every run on its own, raw and in R(.)."""
    results = scored(lab, trained(lab, MODELS, **BY_ARGMAX))
    for name, metric in (("single-runs", "distribution"), ("single-runs-recursion", "R sample")):
        points = [Point(each.series, "mean", each.x, each.value) for each in metric_points(results, [metric])]
        lab.report(
            Chart(
                name,
                f"Each run: {metric}",
                "vertices",
                "chance of a maximum clique",
                columns=3,
                shows_runs=True,
            ),
            points,
        )
