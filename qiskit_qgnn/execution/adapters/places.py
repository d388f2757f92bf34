"""Each kind of place where circuits run. Qiskit is imported, and a device opened, only on first use."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.execution.adapters.locality import Free, is_local
from qiskit_qgnn.execution.options import DEFAULT_SHOTS, NO_DEVICE, NO_MODE
from qiskit_qgnn.ibm.accounts import billed_instance
from qiskit_qgnn.support.errors import InputError

if TYPE_CHECKING:
    from qiskit_qgnn.execution.adapters.primitives import Primitive
    from qiskit_qgnn.transpile import Device, Profile


class Place(ABC):
    """Where a `PubEngine` sends its circuits.

    Attributes:
        name: What the journal calls it.
        engine: What a result says ran its circuits.
        is_device: Whether it has physical qubits, and so a profile and a cost.
        is_paid: Whether its jobs may be billed: by time on IBM's service, and otherwise, as `bills_shots`, by the shot.
        protects: Whether it applies a profile's twirling and decoupling.
        packs: Whether it can run circuits side by side. A user's simulator would have to hold them all at once.
        unused: The options that it has no use for, each with the reason.
    """

    name: str
    engine: str
    unused: dict[str, str]
    is_device = is_paid = is_noisy = protects = packs = bills_shots = False
    usual_shots: int | None = DEFAULT_SHOTS

    @abstractmethod
    def open(self, profile: Profile | None) -> tuple[Primitive, Device | None]: ...


class Aer(Place):
    name = engine = "aer"
    unused = NO_DEVICE | NO_MODE

    def open(self, profile: Profile | None) -> tuple[Primitive, Device | None]:
        from qiskit_aer.primitives import SamplerV2

        from qiskit_qgnn.execution.adapters.primitives import AerCounts

        return AerCounts(SamplerV2()), None


class Rehearsal(Place):
    """One of IBM's fake devices, under this package's own noise simulator."""

    is_device = is_noisy = protects = packs = True
    unused = NO_MODE

    def __init__(self, name: str, machine: Any = None) -> None:
        self.name = name
        self.engine = f"rehearsal of {name}"
        self._machine = machine

    def open(self, profile: Profile | None) -> tuple[Primitive, Device | None]:
        from qiskit_qgnn.execution.adapters.primitives import adapt
        from qiskit_qgnn.execution.rehearsal import RehearsalSampler
        from qiskit_qgnn.ibm.catalogue import fake_backend
        from qiskit_qgnn.transpile import Device

        is_fractional = profile is not None and profile.routing.fractional_gates
        device = Device(
            self._machine or fake_backend(self.name, fractional_gates=is_fractional), profile, protects=True
        )
        return adapt(RehearsalSampler(device)), device


class IbmDevice(Place):
    is_device = is_paid = is_noisy = protects = packs = True
    unused = {}

    def __init__(self, name: str, machine: Any = None) -> None:
        self.name = name
        self.engine = name
        self._machine = machine

    def open(self, profile: Profile | None) -> tuple[Primitive, Device | None]:
        from qiskit_qgnn.execution.adapters.primitives import adapt
        from qiskit_qgnn.ibm import catalogue, service
        from qiskit_qgnn.transpile import Device

        is_fractional = profile is not None and profile.routing.fractional_gates
        machine = self._machine or service.connect(self.name, fractional_gates=is_fractional)
        billed_instance(machine)
        # Only IBM's client twirls gates, and the other pulses must be added after that.
        device = Device(machine, profile, protects=not (profile and profile.twirling.gates))
        return adapt(catalogue.runtime_sampler(device.backend, device.profile)), device


class UsersPrimitive(Place):
    """The user's Sampler or Estimator, with its own backend, shots and options."""

    is_noisy = True

    def __init__(self, primitive: Any, *, is_free: bool) -> None:
        from qiskit_qgnn.execution.adapters.primitives import adapt
        from qiskit_qgnn.ibm.catalogue import is_ibm_device, is_runtime_primitive

        self._adapted = adapt(primitive)
        machine = self._adapted.machine
        self.name = self.engine = type(primitive).__name__ + (f" on {machine.name}" if machine else "")
        self.is_device = machine is not None and machine.coupling_map is not None
        self.usual_shots = self._adapted.own_shots()
        self._is_ibms = is_ibm_device(machine)
        if self._is_ibms and not is_runtime_primitive(primitive):
            raise InputError(
                f"{self.name} cannot be journalled; pass the device, or the runtime's current Sampler or Estimator"
            )
        self.is_paid = self._is_ibms or not (is_free or is_local(primitive))
        self.bills_shots = self.is_paid and not self._is_ibms
        if not is_local(primitive):
            self._adapted.check_for_any_vendor()
        if self.bills_shots:  # its cost cannot be held to a budget without a number of shots
            self.usual_shots = self.usual_shots or self._adapted.shots_of_precision() or DEFAULT_SHOTS
        self.packs = self._is_ibms
        self.unused = {} if self.is_device else dict(NO_DEVICE)
        if self.bills_shots:
            self.unused["max_qpu_seconds"] = "reports no QPU time and takes max_shots"
        if not self._is_ibms:
            self.unused |= NO_MODE
        elif primitive.mode is not None:
            self.unused["mode"] = "has a mode of its own"

    def open(self, profile: Profile | None) -> tuple[Primitive, Device | None]:
        from qiskit_qgnn.transpile import Device
        from qiskit_qgnn.transpile.profile import DynamicalDecoupling, Twirling

        if not self.is_device:
            return self._adapted, None
        if self._is_ibms:
            billed_instance(self._adapted.machine)
        device = Device(self._adapted.machine, profile)
        if profile is None:
            # The family's routing serves, but the primitive's own options protect the circuit.
            device.profile = device.profile.model_copy(
                update={"twirling": Twirling(), "dynamical_decoupling": DynamicalDecoupling()}
            )
        return self._adapted, device


class UsersBackend(UsersPrimitive):
    """The user's `BackendV2`, whose own `run` is called."""

    def __init__(self, machine: Any, *, is_free: bool) -> None:
        from qiskit.primitives import BackendSamplerV2
        from qiskit_aer import AerSimulator
        from qiskit_aer.primitives import SamplerV2

        is_aer = isinstance(machine, AerSimulator)
        sampler = SamplerV2.from_backend(machine) if is_aer else BackendSamplerV2(backend=machine)
        super().__init__(sampler, is_free=is_free)
        self.name = self.engine = machine.name
        shots, factory_shots = (
            getattr(each, "shots", None) for each in (machine.options, machine._default_options())
        )
        self.usual_shots = shots if shots and shots != factory_shots else DEFAULT_SHOTS


def place_of(given: Any) -> Place:
    if not isinstance(given, Free):
        return _place_of(given, is_free=False)
    place = _place_of(given.backend, is_free=True)
    if place.is_paid:
        raise InputError(f"{place.name} is on IBM's service, which bills it; pass it without free()")
    return place


def _place_of(given: Any, *, is_free: bool) -> Place:
    if isinstance(given, str):
        if given == "aer":
            return Aer()
        if given.startswith(("fake_", "ibm_")):
            return Rehearsal(given) if given.startswith("fake_") else IbmDevice(given)
        raise InputError(
            f"backend is {given!r}; choose exact, light-cones, messages, aer, fake_boston or another fake_, or ibm_NAME"
        )

    from qiskit.primitives import BaseEstimatorV2, BaseSamplerV2
    from qiskit.providers import BackendV2

    from qiskit_qgnn.ibm.catalogue import is_ibm_device, is_snapshot

    if isinstance(given, BaseSamplerV2 | BaseEstimatorV2):
        return UsersPrimitive(given, is_free=is_free)
    if not isinstance(given, BackendV2):
        raise InputError(f"backend is {given!r}; give a name, a BackendV2, or a V2 Sampler or Estimator")
    if is_ibm_device(given):
        return IbmDevice(given.name, given)
    return Rehearsal(given.name, given) if is_snapshot(given) else UsersBackend(given, is_free=is_free)
