"""qgnn evaluate."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qiskit_qgnn.cli import shared
from qiskit_qgnn.cli.console import progress_bar
from qiskit_qgnn.support.errors import InputError


def evaluate(
    model: Annotated[str, Argument(metavar="MODEL", help="A shipped model's name, or a model file.")],
    files: Annotated[
        list[str] | None, Argument(metavar="FILE", help="Your own graphs, in place of random ones.")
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
