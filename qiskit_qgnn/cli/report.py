"""qgnn report."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qiskit_qgnn.cli import outputs, shared


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The run folder.")],
    as_json: Annotated[
        bool, Option("--json", help="Print one JSON object, with every job and circuit.")
    ] = False,
    plot: Annotated[
        Path | None, Option(help="Draw measured beside ideal marginals in this picture file.")
    ] = None,
    overwrite: outputs.Overwrite = False,
) -> None:
    """Show what a run's device did: jobs, bills, counts, and whether there was signal. It needs no connection."""
    from qiskit_qgnn import solver

    shared.check_plot(plot, overwrite)
    found = solver.report(folder)
    print(json.dumps(found.to_dict()) if as_json else found)
    if plot:
        from qiskit_qgnn import plots

        plots.save_figure(plots.plot_report(found), plot)
