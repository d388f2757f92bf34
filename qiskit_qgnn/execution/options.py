"""The options that every call which runs circuits takes."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from qiskit_qgnn.jobs.tariff import Estimate
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.options import CHECKED
from qiskit_qgnn.support.stored import PathName

DEFAULT_SHOTS = 2000
MAX_SHOTS = 10_000_000

# Why a backend has no use for an option.
NO_JOBS = {"run_dir": "runs no jobs", "max_shots": "runs no jobs"}
NO_DEVICE = {"profile": "has no physical qubits", "max_qpu_seconds": "uses no QPU time"}
NO_MODE = {"mode": "is not on IBM's service"}


@dataclass(frozen=True, kw_only=True, config=CHECKED)
class BackendOptions:
    """Where circuits run, and what they may cost.

    Attributes:
        backend: "exact", "light-cones", "messages", "aer", a fake device such as "fake_boston", a real one such as
            "ibm_kingston", your own `Engine`, a `BackendV2`, or any `BaseSamplerV2` or `BaseEstimatorV2`. The last
            three count as paid unless known to be local, or wrapped in `backends.free`.
        shots: For each circuit. By default 2,000; none on "exact"; and your own primitive's own shots or precision.
        profile: A transpile profile's name or file, or a `Profile`. By default, that of the device's family.
        mode: "job", "batch" or "session", on IBM hardware.
        run_dir: The folder of the journal. On hardware the default is one under ~/.qiskit/qgnn-runs
            that the same call finds again. Elsewhere there is no journal unless this is given.
        max_qpu_seconds: The budget, counted across resumes. By default 60 on IBM hardware, and none elsewhere.
        max_shots: A budget of shots over all circuits, counted likewise. Any other paid backend needs it.
        confirm: Shown the estimate before the first paid job. Nothing is sent unless it returns True.
        on_wait: Told what the run is waiting for.
    """

    backend: Any = "exact"
    shots: int | None = Field(default=None, ge=1, le=MAX_SHOTS)
    profile: Any = None
    mode: Literal["job", "batch", "session"] = "job"
    run_dir: PathName | None = None
    max_qpu_seconds: float | None = Field(default=None, ge=0)
    max_shots: int | None = Field(default=None, ge=0)
    confirm: Callable[[Estimate], bool] | None = None
    on_wait: Callable[[str], None] | None = None

    def refuse_unused(self, name: str, reasons: dict[str, str]) -> None:
        """`reasons` says of each option why the backend of this name has no use for it."""
        for option, reason in reasons.items():
            if getattr(self, option) != getattr(_DEFAULTS, option):
                raise InputError(f"the backend {name} {reason}, so {option} has no effect; leave it out")


_DEFAULTS = BackendOptions()
