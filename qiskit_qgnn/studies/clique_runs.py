"""The tasks that the clique studies share: train a recipe's folds, and score each model on Table 2."""

from functools import cache
from typing import Any

import numpy as np

from qiskit_qgnn.graphs.isomorphism import GraphClasses
from qiskit_qgnn.models import Model
from qiskit_qgnn.studies.lab import Lab
from qiskit_qgnn.training import (
    Example,
    Recipe,
    fold_recipes,
    load_recipe,
    make_examples,
    paper_test_data,
    train,
)
from qiskit_qgnn.training.evaluation import TEST_SEED, baseline_metrics, model_metrics
from qiskit_qgnn.training.loop import split_data

BY_ARGMAX = {"validation": {"metric": "argmax"}}  # the paper's usual selection

Trained = dict[str, Any]
"""A trained model as stored, and each stage's history."""
Scores = dict[str, dict[str, float]]
"""[metric, size]: the mean over the test graphs."""


def shortened(lab: Lab, recipe: Recipe) -> Recipe:
    """The recipe itself, or for a quick study a few steps on a few graphs of at most 10 vertices."""
    if not lab.quick:
        return recipe
    stages = recipe.model_dump()["stages"]
    for stage in stages:
        stage.update(steps=4, batch_size=8)
        for part in stage["data"]:
            part.update(count=2, vertices=sorted({min(n, 10) for n in part["vertices"]}))
    return recipe.changed(stages=stages, validation={"every": 2})


def run_recipes(lab: Lab, name: str, **changes: Any) -> list[dict[str, Any]]:
    """The paper's protocol: five folds, each twice."""
    runs = fold_recipes(shortened(lab, load_recipe(name).changed(**changes)))
    return [run.model_dump(mode="json") for run in runs[: 2 if lab.quick else None]]


def train_run(recipe: dict[str, Any], start: dict[str, Any] | None) -> Trained:
    fits = {}
    first = Model.from_dict(start) if start else None
    model = train(Recipe(**recipe), start=first, progress=lambda at: fits.update({at.fit.stage: at.fit}))
    history = [step.model_dump() for fit in fits.values() for step in fit.history]
    return {"model": model.to_dict(), "history": history}


def trained(lab: Lab, names: list[str], **changes: Any) -> dict[str, list[Trained]]:
    tasks = {name: [(recipe, None) for recipe in run_recipes(lab, name, **changes)] for name in names}
    return lab.map_groups(train_run, tasks)


@cache
def _table_2(quick: bool) -> list[Example]:
    return make_examples(paper_test_data(range(4, 11), 8) if quick else paper_test_data(), TEST_SEED)


@cache
def _unseen(quick: bool, data_recipe: str) -> list[Example]:
    training, validation = split_data(Recipe.model_validate_json(data_recipe), 0)
    graphs = [example.graph for example in training + validation]
    known = GraphClasses(graphs)
    sizes = {len(graph) for graph in graphs if len(graph) > 6}
    return [each for each in _table_2(quick) if len(each.graph) not in sizes or each.graph not in known]


def unseen_examples(model: Model, quick: bool) -> list[Example]:
    """Table 2, less the model's own training graphs. Up to 6 vertices it holds every graph, so those stay."""
    recipe = Recipe(**model.provenance["recipe"])
    return _unseen(quick, Recipe(stages=recipe.stages[:1], data_seed=recipe.data_seed).model_dump_json())


def by_size(rows: list[dict[str, float]], examples: list[Example]) -> Scores:
    sizes = np.array([len(example.graph) for example in examples])
    columns = {metric: np.array([row[metric] for row in rows]) for metric in rows[0]}
    return {
        metric: {str(n): float(values[sizes == n].mean()) for n in np.unique(sizes)}
        for metric, values in columns.items()
    }


def score_model(content: dict[str, Any], quick: bool) -> dict[str, Any]:
    """`Scores`, and for a Kw or Bw model each graph's size, clique number and raw estimate."""
    model = Model.from_dict(content)
    examples = unseen_examples(model, quick)
    rows = model_metrics(model, examples, "single")
    pairs = zip(examples, rows, strict=True)
    raw = [[len(each.graph), each.clique_number, row["raw"]] for each, row in pairs if "raw" in row]
    return {"scores": by_size(rows, examples), "raw": raw}


def score_baselines(observable: str, quick: bool) -> Scores:
    return by_size(baseline_metrics(observable, _table_2(quick)), _table_2(quick))


def scored(lab: Lab, runs: dict[str, list[Trained]]) -> dict[str, list[dict[str, Any]]]:
    tasks = {name: [(run["model"], lab.quick) for run in each] for name, each in runs.items()}
    return lab.map_groups(score_model, tasks)


def baselines(lab: Lab, observable: str = "bits") -> Scores:
    return lab.map(score_baselines, [(observable, lab.quick)])[0]
