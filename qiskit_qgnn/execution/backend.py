"""The `backend` option, read once into a frozen description."""

from __future__ import annotations

import math
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.circuits.templates import Pub, Skeleton, group_rows
from qiskit_qgnn.execution.adapters.places import IbmDevice, Place, Rehearsal, place_of
from qiskit_qgnn.execution.engine import METHODS, Method
from qiskit_qgnn.execution.options import BackendOptions
from qiskit_qgnn.jobs.budget import DEFAULT_QPU_SECONDS, NOTHING, Cost, needed_seconds
from qiskit_qgnn.jobs.sizes import split_jobs
from qiskit_qgnn.simulator.batch import check_state_fits
from qiskit_qgnn.support.errors import InputError, check_choice

if TYPE_CHECKING:
    from qiskit_qgnn.execution.runner import PrimitiveRunner
    from qiskit_qgnn.jobs.tariff import Estimate, Repeated, Tariff
    from qiskit_qgnn.transpile import Profile

# Rehearsals keep their lead far below this expected fidelity. The margin is for the errors that they leave out.
_LEAST_FIDELITY = 0.1
_NARROWEST = 2
_IDLE_SECONDS_A_LEVEL = 2  # for which a session is billed while the next level is prepared
_USABLE_SHARE = 0.55  # the rest are poor, or lie in gaps too small for a window


def _refuse_unused(options: BackendOptions, place: Place) -> None:
    def refuse(name: str, reason: str) -> None:
        raise InputError(f"the backend {place.name} {reason}, so {name} has no effect; leave it out")

    for name in ("run_dir", "max_shots"):
        if getattr(options, name) is not None and not place.runs_circuits:
            refuse(name, "runs no jobs")
    if options.profile is not None and not place.is_device:
        refuse("profile", "has no physical qubits")
    if options.max_qpu_seconds is not None and place.bills_shots:
        refuse("max_qpu_seconds", "reports no QPU time and takes max_shots")
    if options.max_qpu_seconds is not None and not place.is_device:
        refuse("max_qpu_seconds", "uses no QPU time")
    if options.mode != "job" and place.has_own_mode:
        refuse("mode", "has a mode of its own")
    if options.mode != "job" and (place.bills_shots or not place.is_paid):
        refuse("mode", "is not on IBM's service")


@dataclass(frozen=True)
class Backend:
    """Where circuits run and on what terms. Callers ask it what to do, and never which one it is."""

    options: BackendOptions
    place: Place
    shots: int | None
    budget: float | None
    max_shots: int | None
    profile: Profile | None

    @classmethod
    def of(cls, options: BackendOptions) -> Backend:
        """Refuses every option that this backend could not honour."""
        place = place_of(options.backend)
        _refuse_unused(options, place)
        profile = None
        if options.profile is not None:
            from qiskit_qgnn.transpile import load_profile

            profile = load_profile(options.profile)
            if profile.protects and not place.protects:
                raise InputError(
                    f"{place.name} does its own twirling and decoupling, or none; turn them off in the profile"
                )
        budget = options.max_qpu_seconds
        if budget is None and place.is_paid and not place.bills_shots:
            budget = DEFAULT_QPU_SECONDS
        shots = int(options.shots or 0) or place.usual_shots
        if options.max_shots is not None and shots is None:
            raise InputError(f"max_shots needs to know the shots that {place.name} takes; give shots too")
        max_shots = None if options.max_shots is None else int(options.max_shots)
        return cls(options, place, shots, budget, max_shots, profile)

    def __deepcopy__(self, memo: Any) -> Backend:
        return self  # it never changes, and may hold a connection

    def __reduce__(self) -> tuple[Any, ...]:
        """Saved without callbacks, and a paid device by its name alone, so that no credential is written."""
        options = BackendOptions(
            **{name: getattr(self.options, name) for name in BackendOptions.__annotations__}
        )
        if isinstance(self.place, IbmDevice):
            options = replace(options, backend=self.place.name)
        elif self.place.is_paid:
            raise InputError(
                f"saving {self.place.name} would write its credentials; use the device in its place"
            )
        return Backend.of, (replace(options, confirm=None, on_wait=None),)

    @cached_property
    def runner(self) -> PrimitiveRunner:
        from qiskit_qgnn.execution.runner import PrimitiveRunner

        primitive, device = self.place.open(self.profile)
        return PrimitiveRunner(primitive, self.shots, device, self.place.packs)

    @cached_property
    def tariff(self) -> Tariff | None:
        return self.runner.tariff(self.place.name, by_time=not self.place.bills_shots)

    def description(self) -> dict[str, Any]:
        """The options that decide the results, for a journal or a checkpoint. The budget and mode do not."""
        return {
            "backend": self.place.name,
            "shots": self.shots,
            "profile": self.profile and self.profile.stored(),
        }

    @property
    def levels_are_dear(self) -> bool:
        """Whether each level is a job, which waits in a queue and is billed."""
        return self.place.is_device or self.place.is_paid

    @property
    def is_free(self) -> bool:
        """Whether a circuit is so cheap that a search may ask for millions."""
        return not self.place.runs_circuits

    @property
    def is_noisy(self) -> bool:
        return self.place.is_noisy

    @property
    def is_rehearsal(self) -> bool:
        return isinstance(self.place, Rehearsal)

    @property
    def spends(self) -> bool:
        return self.place.is_paid

    @property
    def keeps_journal(self) -> bool:
        has_budget = self.budget is not None or self.max_shots is not None
        return self.options.run_dir is not None or has_budget or self.spends

    @property
    def amplitudes_between_checks(self) -> float:
        """Under a time limit, how much of a level runs before the clock is read. A job stays whole."""
        if self.keeps_journal or self.place.packs:
            return math.inf
        return 2**16 if self.place.runs_circuits else 2**22

    @property
    def qubits_side_by_side(self) -> int:
        """About how many qubits of one circuit can hold windows, or 0 if each window has a circuit to itself."""
        device = self.runner.device if self.place.packs and self.runner.packs else None
        return int(_USABLE_SHARE * device.backend.num_qubits) if device else 0

    def fidelity(self, skeleton: Skeleton) -> float:
        """What a circuit is expected to keep on the best qubits, or 0 if dead edges leave no part so large."""
        if self.runner.device is None:
            return 1.0
        try:
            return self.runner.device.place(skeleton, True).fidelity
        except InputError:
            return 0.0

    def check_shareable(self) -> None:
        if self.place.runs_circuits:
            raise InputError(
                f"a scheduler shares out the exact backend's work, not that of {self.place.name}"
            )

    def check_width(self, num_qubits: int) -> None:
        """Refuse now what would not fit later. Any other backend says so at its first circuit."""
        if not self.place.runs_circuits:
            check_state_fits(num_qubits)

    def widest(self, most: int, skeleton_of: Callable[[int], Skeleton]) -> int:
        """The largest width up to `most` at which a circuit can still give a signal."""
        if not self.place.is_device:
            return most
        device = self.runner.device
        assert device is not None

        def is_too_noisy(width: int) -> bool:
            return self.fidelity(skeleton_of(width)) < _LEAST_FIDELITY

        most = min(most, device.backend.num_qubits)
        if most <= _NARROWEST or not is_too_noisy(most):
            return most
        return _NARROWEST + bisect_left(range(_NARROWEST + 1, most), True, key=is_too_noisy)

    @property
    def planned_budget(self) -> Cost:
        """What a search is planned for. A rehearsal without a budget plans as the device would."""
        seconds = self.budget
        if seconds is None:
            seconds = math.inf if self.place.bills_shots else DEFAULT_QPU_SECONDS
        return Cost(seconds, sys.maxsize if self.max_shots is None else self.max_shots)

    def rough_cost(self, typical: Pub, levels: Iterable[Sequence[int]]) -> Cost:
        """Of levels with windows of these sizes."""
        if self.tariff is None:
            return NOTHING
        room = self.qubits_side_by_side
        circuits = [
            math.ceil(sum(size + 2 for size in sizes) / room) if room else len(sizes) for sizes in levels
        ]
        seconds, shots = self.tariff.rough_cost(typical, circuits)
        if self.options.mode == "session":
            seconds += _IDLE_SECONDS_A_LEVEL * len(circuits)
        return Cost(seconds, shots)

    def estimate(self, levels: Iterable[Repeated], notes: Sequence[str] = ()) -> Estimate:
        if not self.levels_are_dear or not self.tariff:
            raise InputError(
                f"{self.place.name} uses no QPU time; to estimate a cost, choose a device such as fake_boston"
            )
        estimate = self.tariff.estimate((self._packed(pubs), times) for pubs, times in levels)
        notes = [*notes, *estimate.notes]
        budget = self.planned_budget
        if (estimate.qpu_seconds or 0) > budget.seconds or estimate.total_shots > budget.shots:
            notes.append("this is past the budget, so on the device the run would stop before its end")
        if self.place.bills_shots and self.max_shots is None:
            notes.append("this is the plan of one run; a real run needs max_shots, and is planned to fit it")
        if not self.spends:
            notes.append(f"{self.place.name} runs on this machine, so nothing is billed")
        return replace(estimate, max_qpu_seconds=self.budget, max_shots=self.max_shots, notes=tuple(notes))

    def _packed(self, pubs: Sequence[Pub]) -> list[Pub]:
        return self.runner.pack(group_rows(pubs)[0]).pubs

    def validate(self, level: Sequence[Pub]) -> str:
        """What IBM's service says of a level's first job, which it checks and does not run."""
        from qiskit_qgnn.ibm.service import Service

        if not self.spends or self.place.bills_shots or not self.tariff:
            raise InputError(
                f"only IBM's service checks a job, so validate has no effect on {self.place.name}"
            )
        if not level:
            return "the search needs no circuit, so the service had nothing to check"
        pubs = [piece.pub for piece in split_jobs(self._packed(level), self.tariff.share_of_job)[0]]
        service = Service(self.runner.primitive)
        inputs = service.encode(
            [self.runner.prepare(pub, "marginals") for pub in pubs], self.runner.run_options
        )
        return service.validate(inputs, needed_seconds(self.tariff.cost(pubs).seconds))

    def for_gradient(self, asked: Method | None) -> tuple[Backend, Method]:
        """The method, and the backend that serves it. Shifted circuits on "exact" run on Aer."""
        is_exact = not self.place.runs_circuits and self.shots is None
        method = asked or ("adjoint" if is_exact else "parameter-shift")
        check_choice("gradient", method, METHODS)
        if method == "adjoint" and not is_exact:
            raise InputError(
                "the adjoint gradient needs the exact backend and no shots; choose parameter-shift"
            )
        if method == "adjoint" or self.place.runs_circuits:
            return self, method
        from qiskit_aer.primitives import EstimatorV2

        return Backend.of(replace(self.options, backend=EstimatorV2() if is_exact else "aer")), method

    def check_takes_shots(self) -> bool:
        """Refuse a backend that gives no shots. Returns whether a circuit may reset a qubit and use it again."""
        adapted, device = self.runner.adapted, self.runner.device
        if not adapted.samples:
            raise InputError("this needs shots; choose aer, a device or a Sampler")
        return adapted.can_reset and (device is None or "reset" in device.backend.target)
