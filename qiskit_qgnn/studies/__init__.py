"""The papers' experiments, each of which writes CSV files and plots."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qiskit_qgnn.studies import clique_number, max_clique, residual, symmetry
from qiskit_qgnn.studies.lab import Lab
from qiskit_qgnn.support.cluster import open_cluster
from qiskit_qgnn.support.errors import check_choice
from qiskit_qgnn.support.progress import OnProgress
from qiskit_qgnn.support.stored import PathName

__all__ = ["STUDIES", "run_study"]

_ALL = [
    max_clique.training_dynamics,
    max_clique.generalisation,
    max_clique.fixed_angles,
    max_clique.warm_starts,
    max_clique.recursion,
    clique_number.clique_number,
    clique_number.calibration,
    symmetry.equivariance,
    symmetry.edge_symmetries,
    max_clique.single_runs,
    symmetry.gradient_variance,
    residual.beer,
    residual.residual_shallow,
    residual.residual_labels,
    residual.residual_deep,
    residual.residual_noise,
]
STUDIES: dict[str, Callable[[Lab], None]] = {study.__name__.replace("_", "-"): study for study in _ALL}


def run_study(
    name: str,
    out: PathName,
    *,
    quick: bool = False,
    scheduler: Any = None,
    progress: OnProgress | None = None,
) -> list[Path]:
    """Run a study, or "all", and return the files written. The same call carries on after an interruption.

    Args:
        name: A key of `STUDIES`, or "all".
        out: The folder for its tables, plots and stored results.
        quick: A few steps on a few graphs. It shows that the study runs, and its numbers mean nothing.
            Beside a full run's table, its own gets a name that ends in -quick.
        scheduler: A Dask scheduler's address or a `Client`. By default the local cores. The numbers are the same.
        progress: Told how many of the current tasks are done, of how many, and what they are.
    """
    check_choice("the study", name, [*STUDIES, "all"])
    with open_cluster(scheduler) as cluster:
        lab = Lab(Path(out), quick, cluster, progress or (lambda _: None))
        for study in STUDIES.values() if name == "all" else [STUDIES[name]]:
            study(lab)
    return lab.written
