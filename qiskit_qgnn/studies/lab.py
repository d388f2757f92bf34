"""Where a study runs its tasks and keeps its results.

A task is a function and its JSON arguments, and its result is stored under their hash as soon as it
arrives. So a restart runs only what is missing, and studies in one folder share their trained models.
"""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from qiskit_qgnn.plots import Curve, Panel, plot_panels, save_figure
from qiskit_qgnn.support.cluster import run_tasks
from qiskit_qgnn.support.intervals import mean_interval
from qiskit_qgnn.support.stored import Record, digest_of, read_json, write_atomically


class _StoredResult(Record):
    format_version: int = 1
    task: str
    arguments: list[Any]
    result: Any


@dataclass(frozen=True)
class Point:
    """One run's value. The runs that share a panel, a series and an x are averaged."""

    panel: str
    series: str
    x: float
    value: float
    run: int = 0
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


@dataclass
class Lab:
    folder: Path
    quick: bool
    cluster: Any
    progress: Callable[[int, int, str], None]
    written: list[Path] = field(default_factory=list)

    def map(self, function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> list[Any]:
        """The function's result for each tuple of arguments, from the folder where it is there already."""
        name, tasks = function.__name__, list(tasks)
        paths = [self.folder / "results" / f"{name}-{digest_of(task)[:20]}.json" for task in tasks]
        missing = list(
            {path: task for path, task in zip(paths, tasks, strict=True) if not path.exists()}.items()
        )
        for done, (at, result) in enumerate(
            run_tasks(function, [task for _, task in missing], self.cluster), 1
        ):
            path, arguments = missing[at]
            write_atomically(
                path,
                json.dumps(_StoredResult(task=name, arguments=list(arguments), result=result).model_dump()),
            )
            self.progress(done, len(missing), name.replace("_", " "))
        return [read_json(_StoredResult, path).result for path in paths]

    def report(self, chart: Chart, points: Iterable[Point]) -> None:
        """Write the means with their 95% intervals over runs as CSV, and draw them."""
        groups: dict[tuple[str, str, bool], dict[float, list[Point]]] = defaultdict(lambda: defaultdict(list))
        for point in points:
            groups[point.panel, point.series, point.is_baseline][point.x].append(point)
        text = io.StringIO()
        table = csv.writer(text, lineterminator="\n")
        curves: dict[str, list[Curve]] = defaultdict(list)
        table.writerow(["panel", "series", chart.x_label, "runs", "mean", "low", "high", "each run"])
        for (panel, series, is_baseline), by_x in groups.items():
            xs = sorted(by_x)
            values = [[point.value for point in by_x[x]] for x in xs]
            means = [float(np.mean(each)) for each in values]
            low, high = zip(*map(mean_interval, values), strict=True)
            for x, each, *figures in zip(xs, values, means, low, high, strict=True):
                shown = ["" if np.isnan(figure) else f"{figure:.6g}" for figure in figures]
                table.writerow(
                    [panel, series, x, len(each), *shown, " ".join(f"{value:.6g}" for value in each)]
                )
            if chart.shows_runs and not is_baseline:
                curves[panel] += [
                    Curve("single runs", xs, run, is_faint=True) for run in zip(*values, strict=True)
                ]
                curves[panel].append(Curve(series, xs, means, is_baseline=True))
            else:
                floor = (
                    np.array(means) / 4 if panel in chart.log_panels else -np.inf
                )  # a band cannot cross 0 there
                curves[panel].append(
                    Curve(series, xs, means, np.maximum(low, floor).tolist(), high, is_baseline)
                )
        labels = chart.y_label if isinstance(chart.y_label, dict) else dict.fromkeys(curves, chart.y_label)
        panels = [
            Panel(name, chart.x_label, labels[name], lines, name in chart.log_panels)
            for name, lines in curves.items()
        ]
        self.written += (paths := [self.folder / f"{chart.name}.{suffix}" for suffix in ("csv", "png")])
        write_atomically(paths[0], text.getvalue())
        save_figure(
            plot_panels(panels, columns=chart.columns, title=chart.title + " (quick)" * self.quick), paths[1]
        )


def baseline_points(panels: Sequence[str], series: str, by_x: dict[Any, float]) -> list[Point]:
    return [
        Point(panel, series, int(x), value, is_baseline=True) for panel in panels for x, value in by_x.items()
    ]
