"""Finding cliques: Figures 5 to 9 and 17 to 20 of the clique paper."""

from typing import Any

import numpy as np

from qiskit_qgnn.studies.charts import Chart
from qiskit_qgnn.studies.clique_runs import BY_ARGMAX, baselines, run_recipes, scored, train_run, trained
from qiskit_qgnn.studies.lab import Lab
from qiskit_qgnn.training import load_recipe

ON_EIGHT = ["symka-5", "symka-20", "asymka-5", "asymka-20"]
MODELS = [*ON_EIGHT, *(f"{name}-small" for name in ON_EIGHT), "symka-all"]
_DYNAMICS = {
    "gradient size": "mean absolute derivative",
    "loss": "loss of the batch",
    "validation score": "on the held-out fold",
}


def report_dynamics(lab: Lab, name: str, title: str, runs: dict[str, list[Any]]) -> None:
    """For the runs that `trained` returns."""
    chart = Chart(name, title, "step", _DYNAMICS, columns=3, log_panels=("gradient size",))
    for series, each in runs.items():
        for run in each:
            for step, record in enumerate(run["history"], 1):
                if step == 1 or record["score"] is not None:
                    chart.add("gradient size", series, step, record["gradient_size"])
                    chart.add("loss", series, step, record["loss"])
                if record["score"] is not None:
                    chart.add("validation score", series, step, record["score"])
    lab.report(chart)


def add_metrics(chart: Chart, results: dict[str, list[dict[str, Any]]], metrics: list[str]) -> None:
    """One panel for each metric that a model has, with a series for each model."""
    for metric in metrics:
        for name, each in results.items():
            for result in each:
                chart.add_sizes(metric, name, result["scores"].get(metric, {}))


def training_dynamics(lab: Lab) -> None:
    """Figure 5: gradient size, loss and Argmax accuracy during training."""
    report_dynamics(lab, "training-dynamics", "Training on 8 vertices", trained(lab, ON_EIGHT, **BY_ARGMAX))


def generalisation(lab: Lab) -> None:
    """Figure 6: the raw circuits' accuracy by size."""
    results = scored(lab, trained(lab, MODELS, **BY_ARGMAX))
    chart = Chart("generalisation", "Raw output by size", "vertices", "mean over test graphs")
    add_metrics(chart, results, ["distribution", "argmax", "sureness", "approximation"])
    for panel in ("distribution", "argmax"):
        chart.add_sizes(panel, "random guess", baselines(lab)["random guess"], is_baseline=True)
    lab.report(chart)


def fixed_angles(lab: Lab) -> None:
    """Figure 7: models trained on one size, beside SymKA-All."""
    results = scored(lab, trained(lab, [*(f"symka-5-n{n}" for n in (7, 8, 9, 10)), "symka-all"], **BY_ARGMAX))
    chart = Chart("fixed-angles", "One set of angles on every size", "vertices", "mean over test graphs")
    add_metrics(chart, results, ["distribution", "argmax"])
    for name, each in results.items():
        # As in the paper, the best run is chosen on the test graphs, which flatters it.
        best = max(each, key=lambda result: np.mean(list(result["scores"]["argmax"].values())))
        for metric in ("distribution", "argmax"):
            chart.add_sizes(f"{metric}, best run", name, best["scores"][metric])
    lab.report(chart)


def warm_starts(lab: Lab) -> None:
    """Figure 8: from n to n + 2 vertices, beside the same steps from a random start."""
    warm = trained(lab, ["symka-5-n10"])["symka-5-n10"]
    runs = {"trained on 10": warm}
    labels = {"first gradient": "mean absolute derivative", "last loss": "LogWrong"}
    title = "Training from a warm start"
    training = Chart("warm-starts-training", title, "vertices", labels, log_panels=("first gradient",))
    for n in (12, 14, 16):
        recipes = run_recipes(lab, f"symka-5-n{n}", stages=load_recipe(f"symka-5-n{n}").stages[-1:])
        warm = lab.map(train_run, zip(recipes, [run["model"] for run in warm], strict=True))
        cold = lab.map(train_run, [(recipe, None) for recipe in recipes])
        runs |= {f"warm to {n}": warm, f"cold on {n}": cold}
        for series, each in (("warm start", warm), ("random start", cold)):
            for run in each:
                training.add("first gradient", series, n, run["history"][0]["gradient_size"])
                training.add("last loss", series, n, run["history"][-1]["loss"])
    chart = Chart("warm-starts", "Models for one size", "vertices", "mean over test graphs")
    add_metrics(chart, scored(lab, runs), ["distribution", "argmax"])
    lab.report(chart)
    lab.report(training)


def recursion(lab: Lab) -> None:
    """Figure 9: one pass of R(.), with the paper's sampled pick and with the top pick."""
    chart = Chart("recursion", "One pass of R(.)", "vertices", "chance of a maximum clique")
    add_metrics(chart, scored(lab, trained(lab, MODELS, **BY_ARGMAX)), ["R sample", "R top"])
    classical = baselines(lab)
    for guide in ("uniform", "degree", "max-degree"):
        for panel in ("R sample", "R top"):
            chart.add_sizes(panel, guide, classical[f"R {guide}"], is_baseline=True)
    lab.report(chart)


def single_runs(lab: Lab) -> None:
    """Figures 17 to 20: every run on its own, raw and in R(.)."""
    results = scored(lab, trained(lab, MODELS, **BY_ARGMAX))
    for name, metric in (("single-runs", "distribution"), ("single-runs-recursion", "R sample")):
        title = f"Each run: {metric}"
        chart = Chart(name, title, "vertices", "chance of a maximum clique", columns=3, shows_runs=True)
        for model, each in results.items():
            for result in each:
                chart.add_sizes(model, "mean", result["scores"][metric])
        lab.report(chart)
