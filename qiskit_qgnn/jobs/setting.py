"""What a published run must state beside its results: the software, the calibration and the classical time."""

import platform
from importlib.metadata import distributions
from typing import Any

from qiskit_qgnn.jobs.journal import Journal

_OTHER_PACKAGES = ("numpy", "scipy", "numba", "rustworkx", "networkx")


def _versions() -> dict[str, str]:
    """Of Python, of the numerical libraries, and of every Qiskit package, which takes in any vendor's provider."""
    versions = {"python": platform.python_version()}
    for package in distributions():
        name = (package.name or "").lower().replace("_", "-")
        if name.startswith("qiskit") or name in _OTHER_PACKAGES:
            versions.setdefault(name, package.version)
    return dict(sorted(versions.items()))


def note_setting(journal: Journal, *, is_paid: bool, calibrated_at: str | None) -> None:
    """The calibration is the first one. A version that changes between resumes is listed after the earlier one."""
    setting: dict[str, Any] = journal.fact("setting") or {"calibrated_at": calibrated_at, "versions": {}}
    for name, version in _versions().items():
        earlier = setting["versions"].get(name, version).split(", ")
        setting["versions"][name] = ", ".join(dict.fromkeys([*earlier, version]))
    journal.set_fact("setting", {**setting, "is_paid": is_paid})


def add_classical_seconds(journal: Journal, seconds: float) -> None:
    journal.set_fact("classical_seconds", (journal.fact("classical_seconds") or 0.0) + max(seconds, 0.0))


def is_paid_run(journal: Journal) -> bool:
    """Before format version 3 only IBM's service was paid, and its runs name their instance or their device."""
    if setting := journal.fact("setting"):
        return setting["is_paid"]
    backend = (journal.fact("task") or {"where": {"backend": ""}})["where"]["backend"]
    return journal.fact("instance") is not None or backend.rpartition(" ")[2].startswith("ibm_")
