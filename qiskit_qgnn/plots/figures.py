"""The look that all plots share, and saving them."""

import io
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qiskit_qgnn.support.errors import InputError, check_choice
from qiskit_qgnn.support.stored import PathName, write_atomically
from qiskit_qgnn.support.text import plural, printable

# Distinct to colour-blind readers.
ORANGE = "#e69f00"
BLUE = "#0072b2"
GREY = "#c4c9cf"


class _NotebookFigure(Figure):
    """Shows itself in a notebook, which otherwise draws only figures that pyplot has seen."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=90)
        return picture.getvalue()


def panels(
    ax: Axes | Sequence[Axes] | None,
    rows: int,
    columns: int,
    size: tuple[float, float],
    count: int | None = None,
    **grid: Any,
) -> tuple[Figure, list[Axes]]:
    """The first `count` axes of a new figure's grid, or the user's own with their figure."""
    count = count or rows * columns
    if ax is None:
        figure = _NotebookFigure(figsize=size, layout="constrained")
        cells = figure.add_gridspec(rows, columns, **grid)
        return figure, [figure.add_subplot(cells[at]) for at in range(count)]
    given = list(np.ravel(np.array(ax, object)))
    if len(given) != count or not all(isinstance(each, Axes) for each in given):
        raise InputError(f"this plot has {plural(count, 'panel')}; give as ax that many matplotlib Axes")
    return given[0].get_figure(root=True), given


def label_bars(axes: Axes, labels: Sequence[Hashable]) -> None:
    """For a bar chart of marginals, with vertex i at x = i."""
    names = [printable(label)[:20] for label in labels]
    rotation = 90 if max(map(len, names)) > 3 else 0
    axes.set_xticks(range(len(names)), names, rotation=rotation, parse_math=False)
    axes.set(xlabel="vertex", ylabel="probability of reading 1")


def check_plot_path(path: PathName) -> None:
    check_choice(f"the suffix of {path}", Path(path).suffix.lower(), [".png", ".svg", ".pdf", ".jpg"])


def save_figure(figure: Figure, path: PathName) -> None:
    """Write a figure to a file, at 200 dots an inch.

    Args:
        figure: Any matplotlib figure.
        path: Its suffix names the format: .png, .svg, .pdf or .jpg.
    """
    check_plot_path(path)
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(path).suffix[1:].lower(), dpi=200)
    write_atomically(path, picture.getvalue())
