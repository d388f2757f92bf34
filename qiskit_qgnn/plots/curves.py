"""Panels of lines with their intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from qiskit_qgnn.plots import figures
from qiskit_qgnn.support.text import printable

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f3c8d", "#8c6d31", "#b2182b")
_BASELINE_STYLES = ("--", ":", "-.", (0, (6, 2, 1, 2, 1, 2)), (0, (1, 4)), (0, (12, 3)))

_INCHES_A_HANDLE = 0.65  # in the legend
_INCHES_A_LETTER = 0.075


@dataclass(frozen=True)
class Curve:
    """A line in a `Panel`.

    Attributes:
        label: Its name in the legend.
        x: One value for each point, as in `y`.
        low: The bottom of a band at each point, and `high` its top. The band needs both.
        is_baseline: Whether it is dark and broken.
        is_faint: Whether it is thin and pale, as suits one run among many.
    """

    label: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None
    is_baseline: bool = False
    is_faint: bool = False


@dataclass(frozen=True)
class Panel:
    """One pair of axes for `plot_panels`.

    Attributes:
        title: The text above it. `x_label` and `y_label` name its axes.
        curves: Its lines.
        log_y: Whether the y axis is logarithmic.
    """

    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve] = field(default_factory=list)
    log_y: bool = False


def plot_panels(
    panels: Sequence[Panel], *, columns: int = 2, title: str = "", ax: Axes | Sequence[Axes] | None = None
) -> Figure:
    """A figure with a grid of panels, and one legend beneath. A label keeps its colour in all of them.

    Args:
        panels: Row by row.
        columns: The most panels in a row.
        title: The text above the grid.
        ax: Your own axes to draw in, one for each panel. The last then holds the legend.
    """
    columns = min(columns, len(panels))
    rows = math.ceil(len(panels) / columns)
    labels = {curve.label: curve.is_baseline for panel in panels for curve in panel.curves}
    width = max(5.2 * columns, 7)
    longest = max(map(len, labels), default=0)
    across = max(1, min(len(labels), int(width / (_INCHES_A_HANDLE + _INCHES_A_LETTER * longest))))
    height = 3.6 * rows + 0.3 + 0.22 * math.ceil(len(labels) / across)
    figure, all_axes = figures.panels(ax, rows, columns, size=(width, height), count=len(panels))
    colours = cycle(_COLOURS)
    dashes = cycle(_BASELINE_STYLES)
    styles: dict[str, dict[str, Any]] = {
        label: {"color": "#333333", "linestyle": next(dashes)} if is_baseline else {"color": next(colours)}
        for label, is_baseline in labels.items()
    }
    handles = {}
    for axes, panel in zip(all_axes, panels, strict=True):
        for curve in panel.curves:
            style = {"linewidth": 1.6, **styles[curve.label]}
            if curve.is_faint:
                style.update(linewidth=0.8, alpha=0.45)
            elif len(curve.x) <= 20 and not curve.is_baseline:
                style.update(marker="o", markersize=3)
            (handles[curve.label],) = axes.plot(curve.x, curve.y, **style)
            if curve.low is not None and curve.high is not None:
                axes.fill_between(
                    curve.x, curve.low, curve.high, color=style["color"], alpha=0.13, linewidth=0
                )
        axes.set(xlabel=panel.x_label, ylabel=panel.y_label, yscale="log" if panel.log_y else "linear")
        axes.set_title(printable(panel.title), fontsize=11, parse_math=False)
        if all(float(x).is_integer() for curve in panel.curves for x in curve.x):
            axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    entries = list(handles.values()), list(map(printable, handles))
    if ax is None:
        legend = figure.legend(*entries, loc="outside lower center", ncols=across, frameon=False, fontsize=9)
    else:
        legend = all_axes[-1].legend(*entries, frameon=False, fontsize=9)
    for text in legend.get_texts():
        text.set_parse_math(False)
    if title:
        figure.suptitle(printable(title), parse_math=False)
    return figure
