"""Carry on a search from its run folder."""

import re
from typing import Any

from pydantic.dataclasses import dataclass

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.solver import stored
from qiskit_qgnn.solver.options import SolveOptions
from qiskit_qgnn.solver.result import Result
from qiskit_qgnn.solver.solve import solve_many
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.options import CHECKED, shows_options
from qiskit_qgnn.support.stored import PathName, validate


@dataclass(frozen=True, kw_only=True, config=CHECKED)
class ResumeOptions(SolveOptions):
    ansatz: Ansatz | None = None


@shows_options(ResumeOptions)
def resume(run_dir: PathName, **options: Any) -> list[Result]:
    """Carry on the search in the folder `run_dir`, and return a result for each graph. No circuit is paid for twice.

    The options are those of `solve`, and your own `ansatz` if the run's model has one. Those that are left out keep
    the run's values. They may raise the budget, change the search, add callbacks, or pass the run's `backend` object.
    """
    ansatz = options.pop("ansatz", None)
    with stored.reading_run(run_dir) as journal:
        journal.jobs()  # refuses a damaged table before anything is written
        task, names, spending = (journal.fact(name) for name in ("task", "names", "spending"))
        if not task or task["kind"] != "solve" or names is None:
            raise InputError(f"{run_dir} holds no search; to carry on training, repeat its command")
        graphs, model = stored.restore(task, names, ansatz)
        where = task["where"]
        kept = {
            **stored.last_options(journal),
            "model": model,
            "mode": spending["mode"] if spending else "job",
        }
        if graphs and graphs[0].formulation:  # it may have been searched as an independent set
            kept["problem"] = "qubo"
        is_named = re.fullmatch(r"aer|(ibm|fake)_\w+", where["backend"])
        if where["profile"]:
            from qiskit_qgnn.transpile import Profile

            where["profile"] = validate(Profile, where["profile"], run_dir)
    if "backend" not in options and not is_named:
        raise InputError(
            f"{run_dir} began on the object {where['backend']}; pass the same one to resume as backend"
        )
    if not where["backend"].split()[-1].startswith("ibm_"):
        kept["mode"] = "job"
    return solve_many(graphs, **{**kept, **where, **options, "run_dir": run_dir})
