"""Train a model from a recipe, on any backend."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from qiskit_qgnn.backends import Backend, BackendOptions, open_primitive
from qiskit_qgnn.ibm.cost import Estimate, Level
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.support.errors import InputError, as_options, check_choice, check_count
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.training.calibration import calibrate
from qiskit_qgnn.training.checkpoint import Checkpoint
from qiskit_qgnn.training.data import make_examples
from qiskit_qgnn.training.gradients import (
    METHODS,
    Adjoint,
    Method,
    OnPrimitive,
    plain_circuits,
    step_circuits,
)
from qiskit_qgnn.training.loop import CALIBRATION, SHOTS, Trainer, TrainingProgress, batch_of, split_data
from qiskit_qgnn.training.losses import ArgmaxLoss, Loss, observable_of
from qiskit_qgnn.training.metrics import METRICS
from qiskit_qgnn.training.recipe import Recipe, load_recipe


@dataclass(frozen=True, kw_only=True)
class TrainingOptions(BackendOptions):
    """The keyword options of `train`, beside those of `BackendOptions`.

    Attributes:
        seed: Replaces the recipe's own.
        gradient: "adjoint", "parameter-shift", "sampled-shift" or "spsa". By default "adjoint" on the exact
            backend and "parameter-shift" elsewhere. On "exact", the last three use Aer's exact Estimator.
        loss: Your own `Loss`, in place of the recipe's.
        start: A model whose angles replace the random start: a warm start.
        checkpoint: A file that keeps the run's state. The same call resumes from it, with the same result.
        progress: Called after each step.
    """

    seed: Seed = None
    gradient: Method | None = None
    loss: Loss | None = None
    start: PathName | Model | None = None
    checkpoint: PathName | None = None
    progress: Callable[[TrainingProgress], None] | None = None


def train(recipe: PathName | Recipe, **options: Any) -> Model:
    """Run a recipe, by name, path or object, and return the angles that validated best in its last stage.

    On a primitive or a device, validation runs there too. The keyword options are those of `TrainingOptions`.
    """
    recipe, chosen, method, backend = _prepare(recipe, options)
    loss = chosen.loss or recipe.loss
    _check_fit(recipe, loss, method)
    start = None if chosen.start is None else load_model(chosen.start)
    if start and start.ansatz != recipe.ansatz:
        raise InputError(
            f"the start has the ansatz ({start.ansatz}) and the recipe ({recipe.ansatz}); they must match"
        )
    setting = {
        "gradient": method,
        "own_loss": chosen.loss and type(loss).__name__,
        "start": start and start.angles.tolist(),
    }
    path = Path(chosen.checkpoint) if chosen.checkpoint else None
    state = Checkpoint.open(path, recipe, {**setting, **backend.description()})

    with ExitStack() as stack:
        engine: Adjoint | OnPrimitive = Adjoint(recipe.ansatz, recipe.precision)
        if not backend.is_exact:
            task = {"kind": "train", "recipe": recipe.model_dump(mode="json"), **setting}
            seed = resolve_seed(stream(recipe.seed, SHOTS))
            opened = open_primitive(backend, lambda: task, seed, lambda: _levels(recipe, method))
            engine = OnPrimitive(recipe.ansatz, stack.enter_context(opened), method)
        trainer = Trainer(state, path, engine, loss, chosen.progress)
        best = trainer.finish(None if start is None else start.angles)

    validation = trainer.data(best.stage)[1]
    provenance = {
        "recipe": recipe.model_dump(mode="json"),
        "setting": state.setting,
        "versions": {name: version(name) for name in ("qiskit-qgnn", "numpy", "numba")},
        "validation": {"graphs": len(validation), "score": best.best_score, "step": best.best_step},
    }
    width = max(len(example.graph) for example in validation)
    model = Model(recipe.ansatz, np.array(best.best_angles), width, provenance, observable_of(loss))
    return (
        calibrate(model, make_examples(recipe.calibration, recipe.seed, CALIBRATION))
        if recipe.calibration
        else model
    )


def estimate_training(recipe: PathName | Recipe, **options: Any) -> Estimate:
    """What `train` would cost on a real or fake device. Nothing is submitted or stored."""
    recipe, _, method, backend = _prepare(recipe, options)
    return backend.estimate(_levels(recipe, method))


def fold_recipes(recipe: PathName | Recipe, folds: int = 5, repeats: int = 2) -> list[Recipe]:
    """The runs of a cross-validation: the same graphs and folds, with each fold held out from several starts."""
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


def cross_validate(
    recipe: PathName | Recipe, folds: int = 5, repeats: int = 2, **options: Any
) -> list[Model]:
    """One model for each of `fold_recipes`. Its score on its fold is `provenance["validation"]["score"]`."""
    if (
        Backend(as_options(TrainingOptions, options)).is_paid
        or {"seed", "checkpoint", "run_dir"} & options.keys()
    ):
        raise InputError(
            "each run needs its own seed, checkpoint and budget; call train on each of fold_recipes"
        )
    return [train(run, **options) for run in fold_recipes(recipe, folds, repeats)]


def _prepare(
    recipe: PathName | Recipe, options: dict[str, Any]
) -> tuple[Recipe, TrainingOptions, Method, Backend]:
    chosen, recipe = as_options(TrainingOptions, options), load_recipe(recipe)
    if chosen.seed is not None:
        recipe = recipe.changed(seed=resolve_seed(chosen.seed))
    backend = Backend(chosen)
    is_exact = backend.is_exact and chosen.shots is None
    method = chosen.gradient or ("adjoint" if is_exact else "parameter-shift")
    check_choice("gradient", method, METHODS)
    if method == "adjoint" and not is_exact:
        raise InputError("the adjoint gradient needs the exact backend and no shots; choose parameter-shift")
    if method != "adjoint" and backend.is_exact:
        from qiskit_aer.primitives import EstimatorV2

        backend = Backend(replace(chosen, backend=EstimatorV2() if is_exact else "aer"))
    return recipe, chosen, method, backend


def _check_fit(recipe: Recipe, loss: Loss, method: Method) -> None:
    if not callable(loss) or getattr(loss, "reads", None) not in ("marginals", "probabilities"):
        raise InputError(
            'a loss must be callable, and its attribute reads must be "marginals" or "probabilities"'
        )
    if isinstance(loss, ArgmaxLoss) and method != "spsa":
        raise InputError(
            "the argmax loss has no gradient; train on it with spsa, or use it as the validation metric"
        )
    observable, metric = observable_of(loss), recipe.validation.metric
    if not set(metric.split("-")) <= {"loss", *METRICS[observable]}:
        raise InputError(f"a {observable} model has no metric {metric!r}; choose another for validation")
    if recipe.calibration and observable == "bits":
        raise InputError("only a kw or bw model is calibrated; remove calibration from the recipe")


def _levels(recipe: Recipe, method: Method) -> Iterator[Level]:
    """Each stage's jobs, with its first batch standing for the others."""
    angles = np.zeros(recipe.ansatz.num_angles)
    for at, stage in enumerate(recipe.stages):
        (examples, validation), runs = split_data(recipe, at), 1 if at else recipe.restarts
        batch = batch_of(recipe, (at, 0), 0, examples)
        yield step_circuits(recipe.ansatz, method, angles, batch, stream(0))[0], runs * stage.steps
        checks = math.ceil(stage.steps / recipe.validation.every)
        yield plain_circuits(recipe.ansatz, angles, validation), runs * checks
        if stage.keep_worst < 1:
            yield plain_circuits(recipe.ansatz, angles, examples), runs
