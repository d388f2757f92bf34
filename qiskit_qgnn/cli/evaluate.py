"""qgnn evaluate."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from qiskit_qgnn.cli import outputs, shared
from qiskit_qgnn.cli.console import progress_bar
from qiskit_qgnn.support.errors import InputError, check_count
from qiskit_qgnn.support.text import plural, printable


def evaluate(
    context: Context,
    model: Annotated[str, Argument(metavar="MODEL", help="A shipped model's name, or a model file.")],
    files: Annotated[
        list[str] | None, Argument(metavar="FILE", help="Your own graphs, in place of random ones.")
    ] = None,
    sizes: Annotated[str | None, Option(help="Vertex counts, such as 8,10. By default 7-16.")] = None,
    graphs: Annotated[
        int | None,
        Option(help="Distinct random graphs of density 0.5 for each size above 6. By default 200."),
    ] = None,
    seed: Annotated[int | None, Option(help="Draws other graphs.")] = None,
    against: Annotated[
        str | None,
        Option(metavar="A,B", help="Guides and models to compare with, by one pass of the search."),
    ] = None,
    problem: shared.Problem = "clique",
    weight: shared.WeightName = None,
    format: shared.Format = None,
    columns: shared.Columns = None,
    header: shared.Header = None,
    threshold: shared.Threshold = None,
    as_json: shared.Json = False,
    plot: Annotated[Path | None, Option(help="Draw accuracy by size in this picture file.")] = None,
    overwrite: outputs.Overwrite = False,
) -> int:
    """Compare a model with the baselines, size by size, with 95% intervals."""
    from qiskit_qgnn import load_model, training
    from qiskit_qgnn.support.seeds import resolve_seed
    from qiskit_qgnn.training.evaluation import TEST_SEED

    loaded = load_model(model)
    shared.check_plot(plot, overwrite)
    for_random = ("sizes", "graphs", "seed")
    for_files = ("format", "columns", "header", "threshold", "weight")
    for name in for_random if files else for_files:
        if context.params[name] is not None:
            needs = "without" if files else "to"
            raise InputError(f"--{name} applies only {needs} graph files; leave it out")
    status = 0
    if files:
        examples, status = shared.read_inputs(context, files, weight)
    else:
        count = 200 if graphs is None else graphs
        check_count("--graphs", count, 1, 100_000)
        data = training.paper_test_data(_sizes("7-16" if sizes is None else sizes), count)
        examples = training.make_examples(data, TEST_SEED if seed is None else resolve_seed(seed))
    contenders = None if against is None else [name.strip() for name in against.split(",")]
    with progress_bar("evaluating") as display:
        scores = training.evaluate(
            loaded,
            examples,
            against=contenders,
            problem=problem,  # type: ignore[arg-type]
            progress=display.update,
        )
    width = max([16, *(len(score.metric) for score in scores)])
    for at, score in enumerate(scores):
        if as_json:
            print(json.dumps(asdict(score)))
            continue
        is_search = score.metric == "best found"
        if at == 0 or score.vertices != scores[at - 1].vertices or is_search:
            scope = "one pass on up to " if is_search else ""
            print(f"{scope}{score.vertices:,} vertices, {plural(score.graphs, 'graph')}")
        whose = "baseline" if score.is_baseline else "model"
        figures = f"{score.mean:.3f}  ({score.low:.3f} to {score.high:.3f})"
        print(f"  {whose:<9} {printable(score.metric):<{width}} {figures}")
    if plot:
        from qiskit_qgnn import plots

        plots.save_figure(plots.plot_accuracy(scores), plot)
    return status


def _sizes(text: str) -> list[int]:
    sizes: set[int] = set()
    for part in text.split(","):
        ends = [int(end) if end.isdecimal() else 0 for end in part.strip().split("-", 1)]
        if not 2 <= ends[0] <= ends[-1] <= 28:
            raise InputError(f"--sizes is {text!r}; give counts from 2 to 28, such as 8,10 or 7-16")
        sizes.update(range(ends[0], ends[-1] + 1))
    return sorted(sizes)
