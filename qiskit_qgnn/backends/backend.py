"""What the `backend` option names: its device, its primitive, and what a run there would cost."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.backends.options import BackendOptions
from qiskit_qgnn.circuits.templates import group_rows
from qiskit_qgnn.execution.executor import DEFAULT_SHOTS
from qiskit_qgnn.ibm.cost import DEFAULT_QPU_SECONDS, Estimate, Level, estimate_cost
from qiskit_qgnn.support.errors import InputError

if TYPE_CHECKING:
    from qiskit_qgnn.execution.runner import PrimitiveRunner
    from qiskit_qgnn.transpile import Device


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
        if self.is_exact and options.run_dir is not None:
            raise InputError(
                "the exact backend runs no jobs, so it keeps no journal; leave out the run folder"
            )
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

    def estimate(self, levels: Iterable[Level]) -> Estimate:
        """What these jobs would cost."""
        if not self.is_device or self.shots is None:
            raise InputError(
                f"{self.name} uses no QPU time; to estimate a cost, choose a device such as fake_boston"
            )
        merged = ((group_rows(pubs)[0], times) for pubs, times in levels)
        return estimate_cost(self.runner, merged, self.budget)

    def description(self) -> dict[str, Any]:
        """The options that decide the results, for a journal or a checkpoint. The budget and mode do not."""
        return {
            "backend": self.name,
            "shots": self.shots,
            "profile": self.profile and self.profile.model_dump(),
        }
