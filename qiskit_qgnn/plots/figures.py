"""The look that all plots share, and saving them."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from qiskit_qgnn.support.errors import check_choice
from qiskit_qgnn.support.stored import PathName, write_atomically

# Distinct to colour-blind readers.
ORANGE, BLUE, GREY = "#e69f00", "#0072b2", "#c4c9cf"


class _NotebookFigure(Figure):
    """Shows itself in a notebook, which otherwise draws only figures that pyplot has seen."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=90)
        return picture.getvalue()


def new_figure(width: float, height: float) -> Figure:
    return _NotebookFigure(figsize=(width, height), layout="constrained")


def check_plot_path(path: PathName) -> None:
    check_choice(f"the suffix of {path}", Path(path).suffix.lower(), [".png", ".svg", ".pdf", ".jpg"])


def save_figure(figure: Figure, path: PathName) -> None:
    """Save in the format that the suffix names."""
    check_plot_path(path)
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(path).suffix[1:].lower(), dpi=130)
    write_atomically(path, picture.getvalue())
