"""A study's values, averaged over its runs, as a table and as a picture."""

import csv
import io
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from qiskit_qgnn.plots import Curve, Panel, plot_panels
from qiskit_qgnn.support.intervals import mean_interval


@dataclass
class Chart:
    """Collects each run's values, and says how they are named and drawn. `y_label` may be one for each panel."""

    name: str
    title: str
    x_label: str
    y_label: str | dict[str, str]
    columns: int = 2
    log_panels: tuple[str, ...] = ()
    shows_runs: bool = False

    def __post_init__(self) -> None:
        self._lines: dict[tuple[str, str, bool], dict[int, list[float]]] = defaultdict(dict)

    def add(self, panel: str, series: str, x: int, *runs: float, is_baseline: bool = False) -> None:
        """The runs that share a panel, a series and an x are averaged."""
        self._lines[panel, series, is_baseline].setdefault(x, []).extend(runs)

    def add_sizes(self, panel: str, series: str, run: dict[str, float], *, is_baseline: bool = False) -> None:
        """One run's value for each size of graph. The sizes are text, as JSON stores them."""
        for n, value in run.items():
            self.add(panel, series, int(n), value, is_baseline=is_baseline)

    def as_csv(self) -> str:
        text = io.StringIO()
        table = csv.writer(text, lineterminator="\n")
        table.writerow(["panel", "series", self.x_label, "runs", "mean", "low", "high", "each run"])
        for (panel, series, _), by_x in self._lines.items():
            for x, runs in sorted(by_x.items()):
                figures = [float(np.mean(runs)), *mean_interval(runs)]
                shown = ["" if np.isnan(figure) else f"{figure:.6g}" for figure in figures]
                table.writerow([panel, series, x, len(runs), *shown, " ".join(f"{run:.6g}" for run in runs)])
        return text.getvalue()

    def _curves(self, panel: str, series: str, is_baseline: bool) -> list[Curve]:
        xs, values = zip(*sorted(self._lines[panel, series, is_baseline].items()), strict=True)
        means = [float(np.mean(runs)) for runs in values]
        if self.shows_runs and not is_baseline:
            runs = [Curve("single runs", xs, run, is_faint=True) for run in zip(*values, strict=True)]
            return [*runs, Curve(series, xs, means, is_baseline=True)]
        low, high = zip(*map(mean_interval, values), strict=True)
        if panel in self.log_panels:  # a band cannot cross 0 on a log scale
            low = np.maximum(low, np.array(means) / 4).tolist()
        return [Curve(series, xs, means, low=low, high=high, is_baseline=is_baseline)]

    def draw(self, title_suffix: str) -> Figure:
        curves: dict[str, list[Curve]] = defaultdict(list)
        for panel, series, is_baseline in self._lines:
            curves[panel] += self._curves(panel, series, is_baseline)
        panels = []
        for name, lines in curves.items():
            y_label = self.y_label[name] if isinstance(self.y_label, dict) else self.y_label
            panels.append(Panel(name, self.x_label, y_label, lines, log_y=name in self.log_panels))
        return plot_panels(panels, columns=self.columns, title=self.title + title_suffix)
