"""qgnn train."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from qiskit_qgnn.cli import shared
from qiskit_qgnn.cli.console import notify


def train(
    recipe: Annotated[str, Option(help="A shipped recipe's name, or a TOML file.")],
    out: Annotated[Path, Option(help="The model file to write, ending in .json.")],
    seed: Annotated[int | None, Option(help="Replaces the recipe's seed.")] = None,
    gradient: Annotated[str | None, Option(help="adjoint, parameter-shift, sampled-shift or spsa.")] = None,
    start: Annotated[str | None, Option(help="A model whose angles replace the random start.")] = None,
    backend: shared.BackendName = "exact",
    shots: shared.Shots = None,
    profile: shared.Profile = None,
    mode: shared.Mode = "job",
    run_dir: shared.RunDir = None,
    max_qpu_seconds: shared.Budget = None,
    dry_run: shared.DryRun = False,
    yes: shared.Yes = False,
) -> None:
    """Train a model. After Ctrl-C, a crash or a spent budget, the same command carries on."""
    from qiskit_qgnn import training

    shared.check_model_path(out)
    options: dict[str, Any] = {"seed": seed, "gradient": gradient, "start": start}
    options |= shared.backend_options(backend, shots, profile, mode, run_dir, max_qpu_seconds)
    if dry_run:
        print(training.estimate_training(recipe, **options))
        return
    checkpoint = out.with_name(out.name + ".checkpoint")
    if checkpoint.exists():
        notify(f"found {checkpoint}")
    with shared.watched("training", yes, "the same command carries on") as (display, watching):

        def report(at: training.TrainingProgress) -> None:
            display.update(at.done, at.total, f"loss {at.fit.history[-1].loss:.4f}")

        model = training.train(recipe, checkpoint=checkpoint, progress=report, **options, **watching)
    model.save(out)
    checkpoint.unlink()
    validation, metric = model.provenance["validation"], model.provenance["recipe"]["validation"]["metric"]
    value = -validation["score"] if metric == "loss" else validation["score"]
    print(
        f"Wrote {out}: {len(model.angles)} angles, {metric} {value:.4f} on {validation['graphs']:,} validation graphs"
    )
