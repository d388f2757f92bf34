"""Which folder holds a task's journal. A run is found by what it stores, so the folder's name does not matter."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qiskit_qgnn.execution.backend import Backend
from qiskit_qgnn.jobs.storage import glance_at_facts
from qiskit_qgnn.support.stored import digest_of

RUNS_FOLDER = "~/.qiskit/qgnn-runs"  # not the working folder, so that a call finds its run from anywhere

Task = dict[str, Any]
"""What a run is for. Its "options" may change between resumes, except for the problem."""


def identity(task: Task) -> str:
    return digest_of({**task, "options": task.get("options", {}).get("problem")})


def _seed(task: Task) -> int | None:
    return task.get("options", {}).get("seed")


def is_of_first_format(task: Task) -> bool:
    """Whether a search began under format version 1, which had no `top`. A migration leaves the task as it was."""
    return "top" not in task.get("options", {"top": None})


def _prefix(backend: Backend) -> str:
    device = backend.place.name.split()[-1]
    return re.sub(r"[^\w.-]", "_", device)


def begun_runs(backend: Backend, task: Task) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The folder and the facts of each run that has sent jobs for this task, with whatever model.

    That is the given folder, or else any of a paid backend's usual ones that has the same seed.
    """
    given = backend.options.run_dir
    if given is not None:
        folders = [Path(given).absolute()]
    elif backend.place.is_paid:
        folders = sorted(Path(RUNS_FOLDER).expanduser().glob(f"{_prefix(backend)}-*"))
    else:
        return
    for folder in folders:
        facts = glance_at_facts(folder)
        if "task" not in facts:
            continue
        theirs: Task = {**facts["task"], "model": None}
        ours: Task = {**task, "model": None}
        if backend.options.shots is None and is_of_first_format(theirs):
            # It did not record a primitive's own shots.
            ours["where"] = {**task["where"], "shots": theirs["where"]["shots"]}
        if identity(theirs) == identity(ours) and (given is not None or _seed(theirs) == _seed(ours)):
            yield folder, facts


def folder_of(backend: Backend, task: Task) -> Path | None:
    """The same for all search settings, so that they share their circuits. Another seed is a new attempt."""
    if backend.options.run_dir is not None:
        return Path(backend.options.run_dir).absolute()
    if not backend.place.is_paid:
        return None
    for folder, facts in begun_runs(backend, task):
        if digest_of(facts["task"].get("model")) == digest_of(task.get("model")):
            return folder
    name = digest_of([identity(task), _seed(task)])[:12]
    return Path(RUNS_FOLDER).expanduser() / f"{_prefix(backend)}-{name}"
