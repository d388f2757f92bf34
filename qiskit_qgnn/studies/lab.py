"""Where a study runs its tasks and keeps its results.

A task is a function and its JSON arguments, and its result is stored under their hash as soon as it
arrives. So a restart runs only what is missing, and studies in one folder share their trained models.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qiskit_qgnn.plots import save_figure
from qiskit_qgnn.studies.charts import Chart, Point, as_csv, draw, summarise
from qiskit_qgnn.support.cluster import run_tasks
from qiskit_qgnn.support.progress import OnProgress, Progress
from qiskit_qgnn.support.stored import Record, digest_of, read_json, write_atomically


class _StoredResult(Record):
    format_version: int = 1
    task: str
    arguments: list[Any]
    result: Any


@dataclass
class Lab:
    folder: Path
    quick: bool
    cluster: Any
    progress: OnProgress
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
            self.progress(Progress(done, len(missing), name.replace("_", " ")))
        return [read_json(_StoredResult, path, "study's result").result for path in paths]

    def report(self, chart: Chart, points: Iterable[Point]) -> None:
        """Write the means with their 95% intervals over runs as CSV, and draw them."""
        series = summarise(points)
        name, mark = chart.name, self.folder / "results" / f"{chart.name}.quick"  # says whose the table is
        if not self.quick:
            mark.unlink(missing_ok=True)
        elif (self.folder / f"{name}.csv").exists() and not mark.exists():
            name += "-quick"
        else:
            write_atomically(mark, "")
        table, picture = (self.folder / f"{name}.{suffix}" for suffix in ("csv", "png"))
        write_atomically(table, as_csv(chart, series))
        save_figure(draw(chart, series, " (quick)" * self.quick), picture)
        self.written += table, picture
