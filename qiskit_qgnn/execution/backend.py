"""The options of a backend that runs circuits, read once into a frozen description."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.execution.adapters.places import IbmDevice, Place, place_of
from qiskit_qgnn.execution.options import BackendOptions
from qiskit_qgnn.jobs.budget import DEFAULT_QPU_SECONDS
from qiskit_qgnn.support.errors import InputError

if TYPE_CHECKING:
    from qiskit_qgnn.execution.runner import PrimitiveRunner
    from qiskit_qgnn.jobs.tariff import Tariff
    from qiskit_qgnn.transpile import Profile


@dataclass(frozen=True)
class Backend:
    """Where a `PubEngine`'s circuits run, and on what terms."""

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
        options.refuse_unused(place.name, place.unused)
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
        shots = options.shots or place.usual_shots
        if options.max_shots is not None and shots is None:
            raise InputError(f"max_shots needs to know the shots that {place.name} takes; give shots too")
        return cls(options, place, shots, budget, options.max_shots, profile)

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
    def has_budget(self) -> bool:
        return self.budget is not None or self.max_shots is not None

    @property
    def keeps_journal(self) -> bool:
        return self.options.run_dir is not None or self.has_budget or self.place.is_paid
