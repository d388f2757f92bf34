"""qgnn train, qgnn evaluate and qgnn clique-number."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from qiskit_qgnn.cli import shared
from qiskit_qgnn.cli.console import notify, progress_bar
from qiskit_qgnn.support.errors import InputError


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
    options: dict[str, Any] = {
        "seed": seed,
        "gradient": gradient,
        "start": start,
        "backend": backend,
        "shots": shots,
    }
    options |= {"profile": profile, "mode": mode, "run_dir": run_dir, "max_qpu_seconds": max_qpu_seconds}
    if dry_run:
        print(training.estimate_training(recipe, **options))
        return
    checkpoint = out.with_name(out.name + ".checkpoint")
    if checkpoint.exists():
        notify(f"found {checkpoint}")
    with shared.watched("training", yes, "the same command carries on") as (display, watching):

        def report(at: training.TrainingProgress) -> None:
            display.update(at.done, at.total, f"loss {at.fit.history[-1].loss:.4f}")

        model = training.train(recipe, checkpoint=checkpoint, callbacks=[report], **options, **watching)
    model.save(out)
    checkpoint.unlink()
    validation, metric = model.provenance["validation"], model.provenance["recipe"]["validation"]["metric"]
    value = -validation["score"] if metric == "loss" else validation["score"]
    print(
        f"Wrote {out}: {len(model.angles)} angles, {metric} {value:.4f} on {validation['graphs']:,} validation graphs"
    )


def evaluate(
    model: Annotated[str, Argument(metavar="MODEL", help="A shipped model's name, or a model file.")],
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="Your own graphs, in place of random ones.")
    ] = None,
    sizes: Annotated[str, Option(help="Vertex counts, such as 8,10 or 7-16.")] = "7-16",
    graphs: Annotated[int, Option(help="Distinct random graphs of density 0.5 for each size above 6.")] = 200,
    seed: Annotated[int | None, Option(help="Draws other graphs.")] = None,
    as_json: shared.Json = False,
    plot: Annotated[Path | None, Option(help="Draw accuracy by size in this picture file.")] = None,
) -> None:
    """Compare a model with the baselines, size by size, with 95% intervals."""
    from qiskit_qgnn import load_model, training
    from qiskit_qgnn.support.errors import check_count
    from qiskit_qgnn.support.seeds import resolve_seed
    from qiskit_qgnn.training.evaluation import TEST_SEED

    loaded = load_model(model)
    check_count("--graphs", graphs, 1, 100_000)
    shared.check_plot(plot)
    data = (
        [training.DataSet(family="files", files=files)]
        if files
        else training.paper_test_data(_sizes(sizes), graphs)
    )
    with progress_bar("evaluating") as display:
        examples = training.make_examples(data, TEST_SEED if seed is None else resolve_seed(seed))
        scores = training.evaluate(loaded, examples, progress=display.update)
    for at, score in enumerate(scores):
        if as_json:
            print(json.dumps(asdict(score)))
            continue
        if at == 0 or score.vertices != scores[at - 1].vertices:
            print(f"{score.vertices} vertices, {score.graphs:,} graphs")
        whose = "baseline" if score.is_baseline else "model"
        print(f"  {whose:<9} {score.metric:<16} {score.mean:.3f}  ({score.low:.3f} to {score.high:.3f})")
    if plot:
        from qiskit_qgnn import plots

        plots.save_figure(plots.plot_accuracy(scores), plot)


def _sizes(text: str) -> list[int]:
    spans = [part.strip().split("-") for part in text.split(",")]
    if not all(
        len(span) <= 2 and all(end.isdecimal() for end in span) and 2 <= int(span[0]) <= int(span[-1]) <= 28
        for span in spans
    ):
        raise InputError(f"--sizes is {text!r}; give counts from 2 to 28, such as 8,10 or 7-16")
    return sorted({n for span in spans for n in range(int(span[0]), int(span[-1]) + 1)})


def clique_number(
    files: shared.Files,
    model: Annotated[str, Option(help="A Kw or Bw model's name or file.")] = "clique-number",
    format: shared.Format = None,
    as_json: shared.Json = False,
    backend: shared.BackendName = "exact",
    shots: shared.Shots = None,
    seed: shared.Seed = None,
    run_dir: shared.RunDir = None,
    max_qpu_seconds: shared.Budget = None,
    yes: shared.Yes = False,
) -> None:
    """Estimate the size of each graph's largest clique from one circuit, beside classical bounds."""
    from qiskit_qgnn import clique_numbers, read_graphs

    graphs = [graph for file in files for graph in read_graphs(file, format=format)]
    options = {"backend": backend, "shots": shots, "run_dir": run_dir, "max_qpu_seconds": max_qpu_seconds}
    with shared.watched("estimating", yes) as (_, watching):
        found = clique_numbers(graphs, model=model, seed=seed, **options, **watching)
    for each in found:
        print(json.dumps(asdict(each)) if as_json else each)
