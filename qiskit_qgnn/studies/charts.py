"""A study's values, averaged over its runs, as a table and as a picture."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from qiskit_qgnn.plots import Curve, Panel, plot_panels
from qiskit_qgnn.support.intervals import mean_interval


@dataclass(frozen=True)
class Point:
    """One run's value. The runs that share a panel, a series and an x are averaged."""

    panel: str
    series: str
    x: float
    value: float
    is_baseline: bool = False


@dataclass(frozen=True)
class Chart:
    """How a table of points is named and drawn. `y_label` may be one for each panel."""

    name: str
    title: str
    x_label: str
    y_label: str | dict[str, str]
    columns: int = 2
    log_panels: tuple[str, ...] = ()
    shows_runs: bool = False


class Series(NamedTuple):
    """One line of a panel. `values[x]` holds each run's value, and the interval is 95%."""

    panel: str
    name: str
    is_baseline: bool
    xs: list[float]
    values: list[list[float]]
    means: list[float]
    low: Sequence[float]
    high: Sequence[float]


def baseline_points(panels: Sequence[str], series: str, by_x: dict[Any, float]) -> list[Point]:
    return [
        Point(panel, series, int(x), value, is_baseline=True) for panel in panels for x, value in by_x.items()
    ]


def summarise(points: Iterable[Point]) -> list[Series]:
    groups: dict[tuple[str, str, bool], dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
    for point in points:
        groups[point.panel, point.series, point.is_baseline][point.x].append(point.value)
    series = []
    for key, by_x in groups.items():
        values = [by_x[x] for x in sorted(by_x)]
        low, high = zip(*map(mean_interval, values), strict=True)
        series.append(
            Series(*key, sorted(by_x), values, [float(np.mean(runs)) for runs in values], low, high)
        )
    return series


def as_csv(chart: Chart, series: list[Series]) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["panel", "series", chart.x_label, "runs", "mean", "low", "high", "each run"])
    for line in series:
        for x, runs, *figures in zip(line.xs, line.values, line.means, line.low, line.high, strict=True):
            shown = ["" if np.isnan(figure) else f"{figure:.6g}" for figure in figures]
            table.writerow(
                [line.panel, line.name, x, len(runs), *shown, " ".join(f"{run:.6g}" for run in runs)]
            )
    return text.getvalue()


def _curves(chart: Chart, line: Series) -> list[Curve]:
    if chart.shows_runs and not line.is_baseline:
        runs = [Curve("single runs", line.xs, run, is_faint=True) for run in zip(*line.values, strict=True)]
        return [*runs, Curve(line.name, line.xs, line.means, is_baseline=True)]
    # A band cannot cross 0 on a log scale.
    floor = np.array(line.means) / 4 if line.panel in chart.log_panels else -np.inf
    low = np.maximum(line.low, floor).tolist()
    return [Curve(line.name, line.xs, line.means, low, line.high, line.is_baseline)]


def draw(chart: Chart, series: list[Series], title_suffix: str) -> Figure:
    curves: dict[str, list[Curve]] = defaultdict(list)
    for line in series:
        curves[line.panel] += _curves(chart, line)
    labels = chart.y_label if isinstance(chart.y_label, dict) else dict.fromkeys(curves, chart.y_label)
    panels = [
        Panel(name, chart.x_label, labels[name], lines, name in chart.log_panels)
        for name, lines in curves.items()
    ]
    return plot_panels(panels, columns=chart.columns, title=chart.title + title_suffix)
