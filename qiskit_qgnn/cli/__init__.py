"""The `qgnn` command. It holds arguments and printing only, and imports the library on use."""

import io
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

import typer

from qiskit_qgnn.cli import clique_number, dissipative, evaluate, report, solve, study, train
from qiskit_qgnn.support.errors import InputError, JobError
from qiskit_qgnn.support.text import printable

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(solve.solve)
app.command()(solve.resume)
app.command()(report.report)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(clique_number.clique_number)
app.command()(study.study)
dissipative_app = typer.Typer(help="The residual dissipative network, Res-HQCNN.", rich_markup_mode=None)
dissipative_app.command()(dissipative.train)
app.add_typer(dissipative_app, name="dissipative")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"qiskit-qgnn {version('qiskit-qgnn')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Quantum graph neural networks for Qiskit."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status: 2 for a bad file or option, 130 after Ctrl-C."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label that the terminal cannot show must not lose the answer.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return app(list(arguments) or ["--help"], prog_name="qgnn", standalone_mode=False) or 0
    except typer.Abort as abort:
        if not isinstance(abort.__cause__, EOFError):  # Typer takes any early end of a file for Ctrl-C
            return 130
        message = f"a file ended too early: {abort.__cause__}"
    except typer.BadParameter as error:
        names = error.param.opts if error.param else []
        given = [value for name, value in pairwise(arguments) if name in names]
        message = error.format_message() + (f" (got {given[-1]!r})" if given else "")
    except typer.TyperException as error:
        message = error.format_message()
    except (InputError, JobError) as error:
        message = "; ".join([str(error), *getattr(error, "__notes__", [])])
    except MemoryError:
        message = "out of memory; use a smaller input or width, or raise the process's limit"
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    print(f"qgnn: error: {printable(message)}", file=sys.stderr)
    return 2
