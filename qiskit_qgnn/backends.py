"""Turn the `backend` option, a name or an object, into an executor with its journal and budget."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.circuits import Pub
from qiskit_qgnn.execution import ExactExecutor, PrimitiveExecutor
from qiskit_qgnn.execution.executor import DEFAULT_SHOTS, MAX_SHOTS
from qiskit_qgnn.ibm.cost import DEFAULT_QPU_SECONDS, Estimate, estimate_cost
from qiskit_qgnn.ibm.journal import Journal
from qiskit_qgnn.support.cluster import open_cluster
from qiskit_qgnn.support.errors import InputError, JobError, check_choice, check_count, check_seconds
from qiskit_qgnn.support.stored import PathName, digest_of

if TYPE_CHECKING:
    from qiskit_qgnn.execution.runner import PrimitiveRunner
    from qiskit_qgnn.transpile import Device, Profile

RUNS_FOLDER = "~/.qiskit/qgnn-runs"  # not the working folder, so that a call finds its run from anywhere


@dataclass(frozen=True, kw_only=True)
class BackendOptions:
    """Where circuits run, and what they may cost.

    Attributes:
        backend: "exact", "aer", a fake device such as "fake_boston", a real one such as "ibm_boston",
            a `BackendV2`, or any `BaseSamplerV2` or `BaseEstimatorV2`.
        shots: For each circuit. By default 2,000; none on "exact", and an Estimator's own precision.
        profile: A transpile profile's name or file. By default, that of the device's family.
        mode: "job", "batch" or "session", on IBM hardware.
        run_dir: The folder of the journal. On hardware the default is one under ~/.qiskit/qgnn-runs
            that the same call finds again. Elsewhere there is no journal unless this is given.
        max_qpu_seconds: The budget, counted across resumes. By default 60 on hardware, and none elsewhere.
        confirm: Shown the estimate before the first paid job. Nothing is sent unless it returns True.
        on_wait: Told what the run is waiting for.
    """

    backend: Any = "exact"
    shots: int | None = None
    profile: PathName | Profile | None = None
    mode: str = "job"
    run_dir: PathName | None = None
    max_qpu_seconds: float | None = None
    confirm: Callable[[Estimate], bool] | None = None
    on_wait: Callable[[str], None] | None = None

    def __post_init__(self) -> None:
        check_choice("mode", self.mode, ["job", "batch", "session"])
        if self.shots is not None:
            check_count("shots", self.shots, 1, MAX_SHOTS)
        if self.max_qpu_seconds is not None:
            check_seconds("max_qpu_seconds", self.max_qpu_seconds)


class Backend:
    """The chosen backend. A named device is not opened until something needs it."""

    def __init__(self, options: BackendOptions) -> None:
        self.options, given = options, options.backend
        self._primitive: Any = None
        self._machine: Any = None
        if isinstance(given, str):
            if given not in ("exact", "aer") and not given.startswith(("fake_", "ibm_")):
                raise InputError(
                    f"backend is {given!r}; choose exact, aer, fake_boston or another fake_, or ibm_NAME"
                )
            self.name, self.is_paid, self.is_device = given, given.startswith("ibm_"), "_" in given
            samples = True
        else:
            samples = self._inspect(given)
        self.is_exact = self.name == "exact"
        self.shots = int(options.shots or 0) or (
            DEFAULT_SHOTS if (samples or self.is_paid) and not self.is_exact else None
        )
        self.budget = (
            DEFAULT_QPU_SECONDS
            if options.max_qpu_seconds is None and self.is_paid
            else options.max_qpu_seconds
        )
        self.profile = None
        if options.profile is not None:
            from qiskit_qgnn.transpile import load_profile

            self.profile = load_profile(options.profile)

    def _inspect(self, given: Any) -> bool:
        """Find the device behind an object. Returns whether it gives shots."""
        from qiskit.primitives import BaseEstimatorV2, BaseSamplerV2
        from qiskit.providers import BackendV2

        from qiskit_qgnn.ibm.service import is_ibm_device

        if isinstance(given, BackendV2):
            self._machine, self.name = given, given.name
        elif isinstance(given, BaseSamplerV2 | BaseEstimatorV2):
            machine = getattr(given, "backend", None) or getattr(given, "_backend", None)
            machine = machine if isinstance(machine, BackendV2) or not callable(machine) else machine()
            self._primitive, self._machine = given, machine if isinstance(machine, BackendV2) else None
            self.name = type(given).__name__ + (f" on {self._machine.name}" if self._machine else "")
        else:
            raise InputError(f"backend is {given!r}; give a name, a BackendV2, or a V2 Sampler or Estimator")
        self.is_device = self._machine is not None and self._machine.coupling_map is not None
        self.is_paid = self.is_device and is_ibm_device(self._machine)
        if self.is_paid and self._primitive and not hasattr(given, "finalize_options"):
            raise InputError(
                f"{self.name} cannot be journalled; pass the device, or the runtime's current Sampler or Estimator"
            )
        return not isinstance(given, BaseEstimatorV2)

    @cached_property
    def device(self) -> Device | None:
        if not self.is_device:
            return None
        from qiskit_qgnn.ibm.rehearsal import fake_backend
        from qiskit_qgnn.ibm.service import connect
        from qiskit_qgnn.transpile import Device

        fractional = self.profile is not None and self.profile.routing.fractional_gates
        machine = self._machine or (connect if self.is_paid else fake_backend)(
            self.name, fractional_gates=fractional
        )
        return Device(machine, self.profile)

    @cached_property
    def runner(self) -> PrimitiveRunner:
        from qiskit_qgnn.execution.runner import PrimitiveRunner
        from qiskit_qgnn.ibm.primitives import default_primitive, uncorrected_readout_errors

        primitive = self._primitive or default_primitive(self._machine, self.device, self.is_paid)
        errors = uncorrected_readout_errors(primitive, self.device) if self.device else None
        return PrimitiveRunner(primitive, self.shots, self.device, errors)

    def estimate(self, levels: Iterable[tuple[Sequence[Pub], int]]) -> Estimate:
        """The cost of running each level's pubs the given number of times."""
        if not self.is_device or self.shots is None:
            raise InputError(
                f"{self.name} uses no QPU time; to estimate a cost, choose a device such as fake_boston"
            )
        return estimate_cost(self.runner, levels, self.budget)

    def description(self) -> dict[str, Any]:
        """The options that decide the results, for a journal or a checkpoint. The budget and mode do not."""
        return {
            "backend": self.name,
            "shots": self.shots,
            "profile": self.profile and self.profile.model_dump(),
        }

    @contextmanager
    def open_journal(self, describe: Callable[[], dict[str, Any]]) -> Iterator[Journal | None]:
        """The journal of the described task, if this run keeps one."""
        folder = self.options.run_dir
        if self.is_exact and folder is not None:
            raise InputError(
                "the exact backend runs no jobs, so it keeps no journal; leave out the run folder"
            )
        if folder is None and not (self.is_device and self.budget is not None):
            yield None
            return
        task = {**describe(), "where": self.description()}
        if folder is None and self.is_paid:
            folder = Path(RUNS_FOLDER, f"{self.name.split()[-1]}-{digest_of(task)[:12]}").expanduser()
        folder = None if folder is None else Path(folder).absolute()
        with closing(Journal(folder)) as journal:
            if digest_of(journal.fact("task")) != digest_of(task):
                journal.forget_unsent_run()
            if digest_of(journal.remember("task", lambda: task)) != digest_of(task):
                raise InputError(
                    f"{folder} belongs to another problem or other options; choose a new run folder"
                )
            self._restore(journal)
            try:
                yield journal
            except (JobError, KeyboardInterrupt) as error:
                if folder is not None:
                    error.add_note(
                        f"{folder} keeps this run: repeat the call, or use qgnn resume, to carry on"
                    )
                raise

    def _restore(self, journal: Journal) -> None:
        """Take up the budget and the profile that the run had. A paid budget is raised only once approved."""
        earlier = journal.fact("spending")
        if earlier and self.options.max_qpu_seconds is None:
            self.budget = earlier["max_qpu_seconds"]
        if not self.is_paid or (self.budget or 0) <= (
            earlier["max_qpu_seconds"] if earlier else DEFAULT_QPU_SECONDS
        ):
            self._store_spending(journal)
        if self.is_device:
            from qiskit_qgnn.transpile import Profile

            self.profile = Profile(
                **journal.remember("profile", lambda: self.device and self.device.profile.model_dump())
            )

    def _store_spending(self, journal: Journal) -> None:
        journal.set_fact("spending", {"max_qpu_seconds": self.budget, "mode": self.options.mode})

    @contextmanager
    def open_executor(
        self, journal: Journal | None, seed: int, estimate: Callable[[], Estimate], scheduler: Any = None
    ) -> Iterator[ExactExecutor | PrimitiveExecutor]:
        if self.is_exact:
            with open_cluster(scheduler) as cluster:
                yield ExactExecutor(shots=self.shots, seed=seed, cluster=cluster, precision="single")
        elif journal is None:
            yield PrimitiveExecutor(self.runner, self.shots, seed)
        else:
            from qiskit_qgnn.ibm.journalled import JournalledRunner, Terms

            def approve() -> None:
                if self.options.confirm and not self.options.confirm(estimate()):
                    raise InputError("the cost was not confirmed, so nothing was submitted")
                self._store_spending(journal)

            budget = math.inf if self.budget is None else self.budget
            terms = Terms(
                self.is_paid,
                self.shots or 1,
                budget,
                self.options.mode,
                approve,
                self.options.on_wait or _ignore,
            )
            with closing(JournalledRunner(journal, lambda: self.runner, terms)) as runner:
                yield PrimitiveExecutor(runner, self.shots, seed)


def _ignore(_: str) -> None:
    return None


def make_executor(
    backend: Any = "exact", *, shots: int | None = None, seed: int = 0
) -> ExactExecutor | PrimitiveExecutor:
    """An executor for your own guide or training loop. It keeps no journal, so the backend must cost nothing."""
    chosen = Backend(BackendOptions(backend=backend, shots=shots))
    if chosen.is_paid:
        raise InputError(f"{chosen.name} is paid for, so it needs a journal and a budget; use solve or train")
    if chosen.is_exact:
        return ExactExecutor(shots=shots, seed=seed)
    return PrimitiveExecutor(chosen.runner, chosen.shots, seed)
