"""qgnn study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qiskit_qgnn.cli import outputs, shared


def study(
    name: Annotated[
        str,
        Argument(metavar="NAME", help="A study, such as generalisation, or all. A wrong name lists them."),
    ],
    out: Annotated[Path, Option(help="The folder for its tables, plots and stored results.")],
    quick: Annotated[
        bool, Option("--quick", help="A few steps on a few graphs, to see that it runs.")
    ] = False,
    scheduler: shared.Scheduler = None,
) -> None:
    """Reproduce an experiment from the papers. After Ctrl-C or a crash, the same command carries on."""
    from qiskit_qgnn.studies import run_study

    outputs.check_writable(out / "study.csv")
    with shared.watched(name, yes=True, resumes=True) as (display, _):
        written = run_study(name, out, quick=quick, scheduler=scheduler, progress=display.update)
    print(*written, sep="\n")
