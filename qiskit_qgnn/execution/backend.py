"""The `backend` option, read once into a frozen description."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.circuits.templates import Pub, Skeleton, group_rows
from qiskit_qgnn.execution.adapters.places import IbmDevice, Place, Rehearsal, place_of
from qiskit_qgnn.execution.engine import METHODS, Method
from qiskit_qgnn.execution.options import BackendOptions
from qiskit_qgnn.jobs.budget import DEFAULT_QPU_SECONDS
from qiskit_qgnn.simulator.batch import check_state_fits
from qiskit_qgnn.support.errors import InputError, check_choice

if TYPE_CHECKING:
    from qiskit_qgnn.execution.runner import PrimitiveRunner
    from qiskit_qgnn.ibm.cost import Estimate, Repeated
    from qiskit_qgnn.transpile import Profile

# Rehearsals keep their lead far below this expected fidelity. The margin is for the errors that they leave out.
_LEAST_FIDELITY = 0.1
_NARROWEST = 2
_USABLE_SHARE = 0.55  # the rest are poor, or lie in gaps too small for a window


@dataclass(frozen=True)
class Backend:
    """Where circuits run and on what terms. Callers ask it what to do, and never which one it is."""

    options: BackendOptions
    place: Place
    shots: int | None
    budget: float | None
    profile: Profile | None

    @classmethod
    def of(cls, options: BackendOptions) -> Backend:
        """Refuses every option that this backend could not honour."""
        place, profile = place_of(options.backend), None
        unused = {
            "run_dir": options.run_dir is not None and not place.runs_circuits and "runs no jobs",
            "profile": options.profile is not None and not place.is_device and "has no physical qubits",
            "max_qpu_seconds": options.max_qpu_seconds is not None
            and not place.is_device
            and "uses no QPU time",
            "mode": options.mode != "job" and not place.is_paid and "is not on IBM's service",
        }
        if options.mode != "job" and place.has_own_mode:
            unused["mode"] = "has a mode of its own"
        for name, reason in unused.items():
            if reason:
                raise InputError(f"the backend {place.name} {reason}, so {name} has no effect; leave it out")
        if options.profile is not None:
            from qiskit_qgnn.transpile import load_profile

            profile = load_profile(options.profile)
            if profile.protects and not place.protects:
                raise InputError(
                    f"{place.name} does its own twirling and decoupling, or none; turn them off in the profile"
                )
        budget = (
            DEFAULT_QPU_SECONDS
            if options.max_qpu_seconds is None and place.is_paid
            else options.max_qpu_seconds
        )
        return cls(options, place, int(options.shots or 0) or place.usual_shots, budget, profile)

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
        return self.place.is_device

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
        return self.options.run_dir is not None or self.budget is not None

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
        assert self.runner.device is not None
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

    def share_of_budget(self, typical: Pub, levels: Iterable[Sequence[int]]) -> float:
        """Roughly what share of the budget, or of the usual one, levels with windows of these sizes would take."""
        tariff, room = self.runner.tariff(), self.qubits_side_by_side
        if tariff is None:
            return 0.0
        circuits = (
            math.ceil(sum(size + 2 for size in sizes) / room) if room else len(sizes) for sizes in levels
        )
        return tariff.rough_seconds(typical, circuits) / max(
            DEFAULT_QPU_SECONDS if self.budget is None else self.budget, 1e-9
        )

    def estimate(self, levels: Iterable[Repeated]) -> Estimate:
        if not self.place.is_device or not (tariff := self.runner.tariff()):
            raise InputError(
                f"{self.place.name} uses no QPU time; to estimate a cost, choose a device such as fake_boston"
            )
        return tariff.estimate(
            ((self.runner.pack(group_rows(pubs)[0]).pubs, times) for pubs, times in levels), self.budget
        )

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
