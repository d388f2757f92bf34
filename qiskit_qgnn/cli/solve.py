"""qgnn solve and qgnn resume."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from qiskit_qgnn.cli import outputs, shared
from qiskit_qgnn.cli.console import notify
from qiskit_qgnn.cli.results import Style, choose_style
from qiskit_qgnn.support.errors import InputError, Interrupted

# The options that go to the library as they are.
_GUIDE_OPTIONS = ("model", "guide", "pick", "width")
_SEARCH_OPTIONS = ("top", "check", "runs", "rounds", "time_limit", "seed", "scheduler")

Csv = Annotated[bool, Option("--csv", help="Print a table, with one row for each graph.")]


def solve(
    context: Context,
    paths: shared.Paths,
    problem: Annotated[
        str | None,
        Option(
            help="clique, independent-set, vertex-cover, max-cut or qubo. By default clique, or qubo for .lp and .qs."
        ),
    ] = None,
    weight: shared.WeightName = None,
    weights: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A vertex and its weight in each row, or one weight a line. --weight names their column.",
        ),
    ] = None,
    top: Annotated[int, Option(help="List this many of the best distinct answers.")] = 1,
    check: Annotated[
        bool,
        Option("--check/--no-check", help="Run a classical exact search of about a second beside the guide."),
    ] = True,
    model: Annotated[
        str | None,
        Option(
            help="A shipped name or a file. By default 'default'; a hardware model on a device; "
            "'wide' on messages and light-cones."
        ),
    ] = None,
    backend: shared.BackendName = "exact",
    guide: Annotated[
        str, Option(help="quantum, qaoa, control, beliefs, max-degree, max-triangles, degree or uniform.")
    ] = "quantum",
    pick: Annotated[
        str | None, Option(help="top or sample. By default top; degree and uniform sample.")
    ] = None,
    runs: Annotated[
        int | None, Option(help="Passes of the recursion. By default up to 8, or up to 32 on a device.")
    ] = None,
    rounds: Annotated[
        int | None,
        Option(
            help="Improvement rounds after each pass. By default up to 150; 0 on a small graph or a device."
        ),
    ] = None,
    time_limit: Annotated[
        float | None, Option(help="Keep improving until the answer is proved or these seconds pass.")
    ] = None,
    width: Annotated[
        int | None,
        Option(help="The most qubits in a circuit. By default 16, fewer on a device, or more with wide."),
    ] = None,
    shots: shared.Shots = None,
    seed: shared.Seed = None,
    format: shared.Format = None,
    columns: shared.Columns = None,
    header: shared.Header = None,
    threshold: shared.Threshold = None,
    as_json: shared.Json = False,
    as_csv: Csv = False,
    plot: Annotated[Path | None, Option(help="Draw the graph and the answer in this picture file.")] = None,
    overwrite: outputs.Overwrite = False,
    scheduler: shared.Scheduler = None,
    profile: shared.Profile = None,
    mode: shared.Mode = "job",
    run_dir: shared.RunDir = None,
    max_qpu_seconds: shared.Budget = None,
    max_shots: shared.MaxShots = None,
    dry_run: shared.DryRun = False,
    validate: Annotated[
        bool, Option("--validate", help="In a dry run, have IBM's service check the first job.")
    ] = False,
    yes: shared.Yes = False,
) -> int:
    """Find a large clique, independent set or cut, a small vertex cover, or the optimum of a QUBO or LP model."""
    from qiskit_qgnn import solver
    from qiskit_qgnn.graphs.problems import QUADRATIC

    style = choose_style(as_json, as_csv)
    if as_csv and dry_run:
        raise InputError("--csv prints results, and a dry run has none; use --json or neither")
    if validate and not dry_run:
        raise InputError("--validate belongs to a dry run; add --dry-run")
    if plot and dry_run:
        raise InputError("--plot draws an answer, and a dry run has none; leave one of them out")
    if weights and (weight or "").lower() == "none":
        raise InputError("--weights gives weights, and --weight none leaves them out; give one of them")
    shared.check_plot(plot, overwrite)
    graphs, status = shared.read_inputs(context, paths, "none" if weights else weight, problem)
    problem = problem or _problem_of(graphs)
    if weights and problem in QUADRATIC:
        raise InputError(
            f"--weights gives the vertices' weights, which {problem} has no use for; leave it out"
        )
    if plot and problem == "qubo":
        raise InputError("--plot draws a graph, and a QUBO is none; leave it out")
    if weights:
        from qiskit_qgnn.graphs.files.weight_table import with_weights_from

        if len(graphs) > 1:
            raise InputError(f"--weights serves one graph and got {len(graphs):,}; give a file with one")
        graphs = [with_weights_from(weights, graphs[0], weight)]
    if plot and len(graphs) > 1:
        raise InputError(f"--plot draws one graph and got {len(graphs):,}; give a file with one")
    options = shared.backend_options(context)
    options |= {name: context.params[name] for name in _GUIDE_OPTIONS + _SEARCH_OPTIONS}
    options["problem"] = problem
    if problem in QUADRATIC and weight is not None:  # only "none" gets this far
        options["weight"] = None
    if dry_run:
        estimate = solver.estimate(graphs, validate=validate, **options)
        print(json.dumps(asdict(estimate)) if as_json else estimate)
        return status
    results = _run_and_print(partial(solver.solve_many, graphs, **options), yes, style)
    if plot:
        from qiskit_qgnn import plots
        from qiskit_qgnn.plots.cliques import describe_answer

        title = f"{Path(graphs[0].name).name}: {describe_answer(results[0])}"
        draw = plots.plot_cut if problem == "max-cut" else plots.plot_clique
        plots.save_figure(draw(graphs[0], results[0], title=title), plot)
    return status


def _problem_of(graphs: list[Any]) -> str:
    are_models = {bool(graph.formulation) for graph in graphs}
    if len(are_models) > 1:
        raise InputError("some files are graphs and some are optimisation models; solve the two kinds apart")
    return "qubo" if True in are_models else "clique"


def resume(
    folder: Annotated[Path, Argument(metavar="DIR", help="The run folder.")],
    max_qpu_seconds: Annotated[float | None, Option(help="A new budget for the whole run.")] = None,
    max_shots: Annotated[int | None, Option(help="A new budget of shots for the whole run.")] = None,
    backend: Annotated[
        str | None, Option(metavar="MODULE:NAME", help="Your own object, if the run began on one.")
    ] = None,
    mode: Annotated[str | None, Option(help="job, batch or session. By default the run's own.")] = None,
    as_json: shared.Json = False,
    as_csv: Csv = False,
    yes: shared.Yes = False,
) -> None:
    """Carry on a search from its journal. No finished job runs again."""
    from qiskit_qgnn import solver

    changes: dict[str, Any] = {"max_qpu_seconds": max_qpu_seconds, "max_shots": max_shots}
    if mode:
        changes["mode"] = mode
    if backend:
        changes["backend"] = shared.backend_named(backend)
    style = choose_style(as_json, as_csv)
    _run_and_print(partial(solver.resume, folder, **changes), yes, style)


def _run_and_print(run: Callable[..., list[Any]], yes: bool, style: Style) -> list[Any]:
    try:
        with shared.watched("solving", yes) as (display, watching):
            results = run(progress=display.update, **watching)
    except Interrupted as interrupted:
        _print(interrupted.results, style)
        raise
    _print(results, style)
    return results


def _print(results: list[Any], style: Style) -> None:
    print(style(results), flush=True)
    if results[0].run_dir and any(each.stopped for each in results):
        notify(
            f"to carry on: qgnn resume {results[0].run_dir}; --max-qpu-seconds or --max-shots raises the budget"
        )
