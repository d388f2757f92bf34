"""qgnn train."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from qiskit_qgnn.cli import outputs, shared
from qiskit_qgnn.cli.console import notify
from qiskit_qgnn.support.errors import InputError


def train(
    context: Context,
    recipe: Annotated[
        str, Option(help="A shipped recipe's name, a TOML file, or a checkpoint for its recipe.")
    ],
    out: Annotated[Path, Option(help="The model file to write, ending in .json.")],
    files: Annotated[
        list[str] | None,
        Argument(metavar="FILE", help="Your own graphs, of any size, in place of the recipe's."),
    ] = None,
    overwrite: outputs.Overwrite = False,
    weight: shared.WeightName = None,
    seed: Annotated[int | None, Option(help="Replaces the recipe's seed.")] = None,
    gradient: Annotated[str | None, Option(help="adjoint, parameter-shift, sampled-shift or spsa.")] = None,
    start: Annotated[str | None, Option(help="A model whose angles replace the random start.")] = None,
    backend: Annotated[str | None, Option(help=f"{shared.BACKENDS} By default the recipe's.")] = None,
    shots: shared.Shots = None,
    profile: shared.Profile = None,
    mode: shared.Mode = "job",
    run_dir: shared.RunDir = None,
    max_qpu_seconds: shared.Budget = None,
    max_shots: shared.MaxShots = None,
    dry_run: shared.DryRun = False,
    yes: shared.Yes = False,
) -> None:
    """Train a model. After Ctrl-C, a crash or a spent budget, the same command carries on."""
    from qiskit_qgnn import training

    outputs.check_output(out, overwrite)
    options = {"seed": seed, "gradient": gradient, "start": start, **shared.backend_options(context)}
    if files:
        is_resumed = Path(recipe).suffix == ".json"
        problem = None if is_resumed else training.load_recipe(recipe).stages[0].data[0].problem
        options["graphs"], status = shared.read_inputs(context, files, weight, problem)
        if status:
            raise InputError(
                "some files could not be read, so nothing was trained; mend them or leave them out"
            )
    elif weight is not None:
        raise InputError("--weight applies only to graph files; leave it out")
    if dry_run:
        print(training.estimate_training(recipe, **options))
        return
    with outputs.claimed(out, overwrite) as checkpoint:
        if checkpoint.exists():
            notify(f"found {checkpoint}")
        with shared.watched("training", yes, resumes=True) as (display, watching):
            model = training.train(
                recipe, checkpoint=checkpoint, progress=display.update, **options, **watching
            )
        model.save(out)
        checkpoint.unlink()
    validation = model.provenance["validation"]
    metric = model.provenance["recipe"]["validation"]["metric"]
    value = -validation["score"] if metric == "loss" else validation["score"]
    print(
        f"Wrote {out}: {len(model.all_angles)} angles, "
        f"{metric} {value:.4f} on {validation['graphs']:,} validation graphs"
    )
