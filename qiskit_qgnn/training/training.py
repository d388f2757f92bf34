"""Train a model from a recipe, on any backend."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import SkipValidation
from pydantic.dataclasses import dataclass

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.circuits.stored import resolve_ansatz
from qiskit_qgnn.execution import BackendOptions, Consent, Engine, engine_for
from qiskit_qgnn.execution.engine import Method
from qiskit_qgnn.execution.pub_engine import gradient_pubs, plain_pubs
from qiskit_qgnn.graphs import Graph, GraphLike, as_graphs
from qiskit_qgnn.graphs.problems import QUADRATIC
from qiskit_qgnn.jobs.tariff import Estimate, Repeated
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.support.errors import InputError, check_count
from qiskit_qgnn.support.options import CHECKED, as_options, shows_options
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream
from qiskit_qgnn.support.stored import PathName, digest_of, read_json, validate
from qiskit_qgnn.training.calibration import calibrate
from qiskit_qgnn.training.checkpoint import Checkpoint
from qiskit_qgnn.training.data import as_training_graph, make_examples
from qiskit_qgnn.training.loop import CALIBRATION, SHOTS, Trainer, TrainingProgress, batch_of, split_data
from qiskit_qgnn.training.losses import ArgmaxLoss, Loss, observable_of
from qiskit_qgnn.training.metrics import METRICS
from qiskit_qgnn.training.recipe import Recipe, load_recipe


@dataclass(frozen=True, kw_only=True, config=CHECKED)
class TrainingOptions(BackendOptions):
    """The keyword options of `train`, beside those of `BackendOptions`.

    Attributes:
        seed: Replaces the recipe's own.
        gradient: "adjoint", "parameter-shift", "sampled-shift" or "spsa". By default "adjoint" on the exact
            backend and "parameter-shift" elsewhere. On "exact", the last three use Aer's exact Estimator.
        loss: Your own `Loss`, in place of the recipe's.
        ansatz: Your own `Ansatz`, in place of the recipe's.
        graphs: Your own graphs, of any size, in place of the recipe's. A fold of them validates, and each
            stage's first data set gives the problem and the width.
        start: A model whose angles replace the random start: a warm start.
        checkpoint: A file that keeps the run's state. The same call resumes from it, with the same result.
        progress: Called after each step.
    """

    seed: SkipValidation[Seed] = None
    gradient: Method | None = None
    loss: SkipValidation[Loss | None] = None
    ansatz: Ansatz | None = None
    graphs: SkipValidation[Iterable[GraphLike] | None] = None
    start: SkipValidation[PathName | Model | None] = None
    checkpoint: PathName | None = None
    progress: Callable[[TrainingProgress], None] | None = None


def _own_graphs(given: Iterable[GraphLike], recipe: Recipe) -> list[Graph]:
    problem = recipe.stages[0].data[0].problem
    return [as_training_graph(each, problem) for each in given] if problem in QUADRATIC else as_graphs(given)


class _Request(NamedTuple):
    recipe: Recipe
    options: TrainingOptions
    ansatz: Ansatz
    graphs: list[Graph]
    engine: Engine
    method: Method

    @classmethod
    def of(cls, recipe: PathName | Recipe, given: dict[str, Any]) -> "_Request":
        options = as_options(TrainingOptions, given)
        if (
            not isinstance(recipe, Recipe)
            and options.checkpoint
            and Path(recipe).resolve() == Path(options.checkpoint).resolve()
        ):
            recipe = read_json(Checkpoint, Path(recipe), "checkpoint").recipe
        recipe = load_recipe(recipe)
        if "backend" not in given:
            options = replace(options, backend=recipe.backend)
        if options.seed is not None:
            recipe = recipe.changed(seed=resolve_seed(options.seed))
        if options.ansatz is not None:
            recipe = validate(Recipe, {**recipe.model_dump(), "ansatz": options.ansatz.describe()}, "recipe")
        graphs = [] if options.graphs is None else _own_graphs(options.graphs, recipe)
        if options.graphs is not None and not graphs:
            raise InputError("graphs is empty; give some to train on")
        ansatz = resolve_ansatz(recipe.ansatz, options.ansatz)
        for data in (*(stage.data for stage in recipe.stages), recipe.validation.data):
            for part in data:
                ansatz.check_problem(part.problem)
        engine, method = engine_for(options, precision=recipe.precision).for_gradient(options.gradient)
        return cls(recipe, options, ansatz, graphs, engine, method)

    def levels(self) -> Iterator[Repeated]:
        """Each stage's jobs, with its first batch standing for the others."""
        recipe = self.recipe
        model = Model(self.ansatz, np.zeros(self.ansatz.num_angles))
        for at, stage in enumerate(recipe.stages):
            examples, validation = split_data(recipe, at, self.graphs, self.ansatz.context)
            runs = 1 if at else recipe.restarts
            batch = [example.graph for example in batch_of(recipe, (at, 0), 0, examples)]
            yield gradient_pubs(model, batch, self.method, stream(0))[0], runs * stage.steps
            checks = math.ceil(stage.steps / recipe.validation.every)
            yield plain_pubs(model, [example.graph for example in validation]), runs * checks
            if stage.keep_worst < 1:
                yield plain_pubs(model, [example.graph for example in examples]), runs


@shows_options(TrainingOptions)
def train(recipe: PathName | Recipe, **options: Any) -> Model:
    """Run a recipe, and return the `Model` whose angles validated best in its last stage.

    The options are those of `TrainingOptions`. On a primitive or a device, validation runs there too.

    Args:
        recipe: A shipped name, a TOML file, a `Recipe`, or the `checkpoint` itself, for the recipe that it holds.
    """
    request = _Request.of(recipe, options)
    recipe, chosen, ansatz, graphs, engine, method = request
    loss = chosen.loss or recipe.loss
    _check_fit(recipe, loss, method)
    start = None if chosen.start is None else load_model(chosen.start, ansatz=chosen.ansatz)
    if start and start.ansatz.describe() != ansatz.describe():
        raise InputError(
            f"the start has the ansatz {start.ansatz.describe()} and the recipe {ansatz.describe()}; they must match"
        )
    setting = {
        "gradient": method,
        "own_loss": chosen.loss and type(loss).__name__,
        "start": start and start.all_angles.tolist(),
    }
    if graphs:
        contents = [
            (
                each.num_vertices,
                each.edges().tolist(),
                False if each.weights is None else each.weights.tolist(),
                *([] if each.edge_weights is None else [each.edge_weights.tolist()]),
            )
            for each in graphs
        ]
        setting["graphs"] = digest_of(contents)
    path = Path(chosen.checkpoint) if chosen.checkpoint else None
    state = Checkpoint.open(path, recipe, {**setting, **engine.description()})

    with engine.open(lambda: {"kind": "train", "recipe": state.recipe.model_dump(mode="json"), **setting}):
        engine.begin(resolve_seed(stream(recipe.seed, SHOTS)), Consent(request.levels))
        trainer = Trainer(state, path, ansatz, engine, method, chosen.loss, chosen.progress, graphs)
        best = trainer.finish(None if start is None else start.all_angles)

    validation = trainer.data(best.stage)[1]
    provenance = {
        "recipe": recipe.model_dump(mode="json"),
        "setting": state.setting,
        "versions": {name: version(name) for name in ("qiskit-qgnn", "numpy", "numba")},
        "validation": {"graphs": len(validation), "score": best.best_score, "step": best.best_step},
    }
    width = max(len(example.graph) for example in validation)
    model = Model.of_all_angles(
        ansatz,
        np.array(best.best_angles),
        checked_width=width,
        provenance=provenance,
        observable=observable_of(loss),
    )
    return (
        calibrate(model, make_examples(recipe.calibration, recipe.seed, CALIBRATION))
        if recipe.calibration
        else model
    )


@shows_options(TrainingOptions)
def estimate_training(recipe: PathName | Recipe, **options: Any) -> Estimate:
    """An `Estimate` of `train` with the same arguments on a real or fake device. Nothing is sent or stored."""
    request = _Request.of(recipe, options)
    return request.engine.estimate(request.levels())


def fold_recipes(recipe: PathName | Recipe, folds: int = 5, repeats: int = 2) -> list[Recipe]:
    """The folds * repeats recipes of a cross-validation, with the same graphs and folds, and a seed each.

    Args:
        recipe: As for `train`.
        folds: How many parts the graphs are cut into. Each recipe holds out one.
        repeats: How many recipes hold out each part.
    """
    recipe = load_recipe(recipe)
    check_count("repeats", repeats, 1)
    check_count("folds", folds, 2)
    data_seed = recipe.seed if recipe.data_seed is None else recipe.data_seed
    return [
        recipe.changed(
            seed=recipe.seed + run,
            data_seed=data_seed,
            validation={"data": [], "folds": folds, "fold": run % folds},
        )
        for run in range(folds * repeats)
    ]


@shows_options(TrainingOptions)
def cross_validate(
    recipe: PathName | Recipe, folds: int = 5, repeats: int = 2, **options: Any
) -> list[Model]:
    """One model for each of `fold_recipes`. Its score on its fold is `provenance["validation"]["score"]`.

    The arguments are those of `fold_recipes`. The options are those of `TrainingOptions`, without `seed`,
    `checkpoint`, `run_dir` or a paid backend.
    """
    is_paid = engine_for(as_options(TrainingOptions, options)).is_paid
    if is_paid or {"seed", "checkpoint", "run_dir"} & options.keys():
        raise InputError(
            "each run needs its own seed, checkpoint and budget; call train on each of fold_recipes"
        )
    return [train(run, **options) for run in fold_recipes(recipe, folds, repeats)]


def _check_fit(recipe: Recipe, loss: Loss, method: Method) -> None:
    if not callable(loss) or getattr(loss, "reads", None) not in ("marginals", "probabilities"):
        raise InputError(
            'a loss must be callable, and its attribute reads must be "marginals" or "probabilities"'
        )
    if isinstance(loss, ArgmaxLoss) and method != "spsa":
        raise InputError(
            "the argmax loss has no gradient; train on it with spsa, or use it as the validation metric"
        )
    observable = observable_of(loss)
    metric = recipe.validation.metric
    if not set(metric.split("-")) <= {"loss", *METRICS[observable]}:
        raise InputError(f"a {observable} model has no metric {metric!r}; choose another for validation")
    if recipe.calibration and observable == "bits":
        raise InputError("only a kw or bw model is calibrated; remove calibration from the recipe")
