"""qgnn solve."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qiskit_qgnn.cli.console import check_writable, progress_bar
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.text import printable


def solve(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Graph files, or - for standard input.")],
    problem: Annotated[str, Option(help="clique.")] = "clique",
    model: Annotated[str, Option(help="A shipped model's name, or a model file.")] = "default",
    backend: Annotated[str, Option(help="exact or aer.")] = "exact",
    guide: Annotated[str, Option(help="quantum, max-degree, max-triangles, degree or uniform.")] = "quantum",
    pick: Annotated[
        str | None, Option(help="top or sample. By default top; degree and uniform sample.")
    ] = None,
    runs: Annotated[int, Option(help="Passes of the recursion.")] = 8,
    width: Annotated[int | None, Option(help="The most qubits in a circuit. By default 16.")] = None,
    shots: Annotated[int | None, Option(help="For each circuit. By default 2000, and none on exact.")] = None,
    seed: Annotated[
        int | None, Option(help="Repeats a run. By default a fresh one, which is printed.")
    ] = None,
    format: Annotated[str | None, Option(help="The files' format. By default it is detected.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line for each graph.")] = False,
    plot: Annotated[Path | None, Option(help="Draw the graph and the answer in this picture file.")] = None,
) -> None:
    """Find a large clique in each graph, beside a classical baseline."""
    from qiskit_qgnn.graphs import read_graphs
    from qiskit_qgnn.solver import solve_many

    names, graphs = [], []
    for file in files:
        found = read_graphs(file, format=format)
        names += [(file, index + 1 if len(found) > 1 else None) for index in range(len(found))]
        graphs += found
    if plot:
        from qiskit_qgnn import plots

        plots.check_plot_path(plot)
        check_writable(plot)
        if len(graphs) > 1:
            raise InputError(f"--plot draws one graph and got {len(graphs):,}; give a file with one")

    with progress_bar("solving") as report:
        results = solve_many(
            graphs,
            problem=problem,
            model=model,
            backend=backend,
            guide=guide,
            pick=pick,
            runs=runs,
            width=width,
            shots=shots,
            seed=seed,
            progress=lambda at: report(at.graphs_done, at.graphs, f"{at.circuits:,} circuits"),
        )

    for (file, number), result in zip(names, results, strict=True):
        if as_json:
            print(json.dumps({"file": file, "graph": number or 1, **result.to_dict()}))
        else:
            print(f"{printable(file)}{f', graph {number}' if number else ''}\n{result}\n")
    if plot:
        title = f"{Path(files[0]).name}: {problem} of size {results[0].size}"
        plots.save_figure(plots.plot_clique(graphs[0], results[0].vertices, title=title), plot)
