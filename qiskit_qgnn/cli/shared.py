"""Options that several commands take, and the question asked before spending."""

import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from qiskit_qgnn.cli.console import Display, notify, progress_bar
from qiskit_qgnn.cli.outputs import check_replaceable
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.text import plural

# A command only declares these. The functions below read their values from its context.
_READING_OPTIONS = ("format", "columns", "header", "threshold")
_BACKEND_OPTIONS = ("backend", "shots", "profile", "mode", "run_dir", "max_qpu_seconds", "max_shots")

Paths = Annotated[
    list[str], typer.Argument(metavar="PATH", help="Graph files, folders of them, or - for standard input.")
]
Format = Annotated[str | None, Option(help="The files' format. By default it is detected.")]
Columns = Annotated[
    str | None,
    Option(
        metavar="A,B", help="A table's two columns of ends, by name or position from 1; a third holds values."
    ),
]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether a table has one. By default its content decides."),
]
Threshold = Annotated[float | None, Option(help="Join only the pairs with a value of at least this.")]
WeightName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The vertex attribute with the weights, or none. By default a file's own weights.",
    ),
]
Problem = Annotated[str, Option(help="clique, independent-set or vertex-cover.")]
Json = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]
Seed = Annotated[int | None, Option(help="Repeats a run. By default a fresh one, which is printed.")]
BACKENDS = (
    "exact, light-cones, messages, aer, a fake device such as fake_boston, ibm_NAME, "
    "or your own object as MODULE:NAME."
)
BackendName = Annotated[str, Option(help=BACKENDS)]
Shots = Annotated[int | None, Option(help="For each circuit. By default 2000, and none on exact.")]
Profile = Annotated[
    str | None, Option(help="A transpile profile's name or file. By default the device family's.")
]
Mode = Annotated[str, Option(help="job, batch or session, on IBM hardware.")]
RunDir = Annotated[
    Path | None, Option(help="The journal's folder. On hardware, by default one in ~/.qiskit/qgnn-runs.")
]
Budget = Annotated[
    float | None, Option(help="Stop at this much QPU time, over all resumes. By default 60 on IBM hardware.")
]
MaxShots = Annotated[
    int | None, Option(help="Stop at this many shots, over all resumes. Other vendors' devices need it.")
]
Scheduler = Annotated[str | None, Option(help="A Dask scheduler's address. By default the local cores.")]
DryRun = Annotated[bool, Option("--dry-run", help="Print what the run would cost on the device, and stop.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Spend without asking.")]


def read_inputs(
    context: typer.Context, paths: list[str], weight: str | None, problem: str | None = None
) -> tuple[list[Any], int]:
    """The graphs that can be read, and the exit status. Each bad file is reported, and gives status 2."""
    from qiskit_qgnn.graphs.files import ReadOptions, read_each
    from qiskit_qgnn.support.options import as_options

    given: dict[str, Any] = {name: context.params.get(name) for name in _READING_OPTIONS}
    if given["columns"] is not None:
        given["columns"] = given["columns"].split(",")
    if weight is not None:
        given["weight"] = None if weight.lower() == "none" else weight
    options = as_options(ReadOptions, {**given, "problem": problem})
    graphs = []
    status = 0
    with progress_bar("reading") as display:
        for outcome in read_each(paths, options):
            if isinstance(outcome, list):
                faults = [each.weight_fault for each in outcome if each.weight_fault]
                outcome = InputError(faults[0]) if faults else outcome
            if isinstance(outcome, InputError):
                with display.paused():
                    notify(f"error: {outcome}")
                status = 2
            else:
                graphs += outcome
                display.say(plural(len(graphs), "graph"))
    if not graphs:
        raise typer.Exit(status)
    return graphs, status


def backend_named(name: str) -> Any:
    """MODULE:NAME is an object in the user's own module, which may lie in the working folder."""
    if ":" not in name:
        return name
    sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"--backend is {name!r}, which cannot be loaded: {error}") from None


def backend_options(context: typer.Context) -> dict[str, Any]:
    """The options that every command which runs circuits takes, as keywords for the library."""
    options = {name: context.params[name] for name in _BACKEND_OPTIONS}
    if (name := options.pop("backend")) is not None:
        options["backend"] = backend_named(name)
    if options["run_dir"] is not None:  # the context holds a path as its text
        options["run_dir"] = Path(options["run_dir"])
    return options


def check_plot(path: Path | None, overwrite: bool) -> None:
    if path:
        from qiskit_qgnn.plots import check_plot_path

        check_plot_path(path)
        check_replaceable(path, overwrite)
    elif overwrite:
        raise InputError("--overwrite applies to --plot; leave it out")


@contextmanager
def watched(activity: str, yes: bool, resumes: bool = False) -> Iterator[tuple[Display, dict[str, Any]]]:
    """A progress display, and the backend options that report to it and ask before spending."""

    def confirm(estimate: object) -> bool:
        with display.paused():
            print(estimate, file=sys.stderr)
            if yes:
                return True
            print("Submit these jobs? [y/N] ", end="", file=sys.stderr, flush=True)
            answer = sys.stdin.readline() if sys.stdin else ""
            if not answer:
                print(file=sys.stderr)
                raise InputError("there is no one to confirm the cost, so nothing was submitted; pass --yes")
            return answer.strip().lower() in ("y", "yes")

    try:
        with progress_bar(activity) as display:
            yield display, {"confirm": confirm, "on_wait": display.say}
    except KeyboardInterrupt as interrupt:
        advice = ["the same command carries on"] if resumes else []
        notify("; ".join(["stopped", *getattr(interrupt, "__notes__", advice)]))
        raise
