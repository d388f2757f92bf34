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
from qiskit_qgnn.studies.charts import Chart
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
        name = function.__name__
        tasks = list(tasks)
        paths = [self.folder / "results" / f"{name}-{digest_of(task)[:20]}.json" for task in tasks]
        task_at = dict(zip(paths, tasks, strict=True))  # a task that is listed twice runs once
        missing = [path for path in task_at if not path.exists()]
        finished = run_tasks(function, [task_at[path] for path in missing], self.cluster)
        for done, (at, result) in enumerate(finished, 1):
            stored = _StoredResult(task=name, arguments=list(task_at[missing[at]]), result=result)
            write_atomically(missing[at], json.dumps(stored.model_dump()))
            self.progress(Progress(done, len(missing), name.replace("_", " ")))
        return [read_json(_StoredResult, path, "study's result").result for path in paths]

    def map_groups(self, function: Callable[..., Any], groups: dict[Any, list[Any]]) -> dict[Any, list[Any]]:
        """`map` for each group of tasks. All of them run side by side."""
        results = iter(self.map(function, [task for tasks in groups.values() for task in tasks]))
        return {key: [next(results) for _ in tasks] for key, tasks in groups.items()}

    def report(self, chart: Chart) -> None:
        """Write the means with their 95% intervals over runs as CSV, and draw them."""
        name = chart.name
        mark = self.folder / "results" / f"{name}.quick"  # says whose the table is
        if not self.quick:
            mark.unlink(missing_ok=True)
        elif (self.folder / f"{name}.csv").exists() and not mark.exists():
            name += "-quick"
        else:
            write_atomically(mark, "")
        table, picture = (self.folder / f"{name}.{suffix}" for suffix in ("csv", "png"))
        write_atomically(table, chart.as_csv())
        save_figure(chart.draw(" (quick)" if self.quick else ""), picture)
        self.written += table, picture
