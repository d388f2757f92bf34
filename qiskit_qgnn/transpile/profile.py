"""Profiles: how circuits are routed, optimised and protected on a family of devices."""

from typing import Any, Literal

from pydantic import Field

from qiskit_qgnn.support.stored import PathName, Record, locate, optional, read_toml


class Routing(Record):
    method: Literal["swap-network", "sabre"] = "swap-network"
    fractional_gates: bool = False
    max_gate_error: float = Field(default=0.25, gt=0, lt=1)  # a worse edge or qubit counts as dead


class Optimisation(Record):
    level: int = Field(default=1, ge=0, le=3)


class DynamicalDecoupling(Record):
    enable: bool = False
    sequence: Literal["XX", "XpXm", "XY4"] = "XpXm"


class Twirling(Record):
    gates: bool = False
    measurements: bool = False


class Packing(Record):
    """Whether circuits run side by side, and how many idle qubits lie between two of them against crosstalk."""

    enable: bool = True
    idle_qubits: int = Field(default=1, ge=0, le=20)


class Profile(Record):
    """The pass manager reads `routing` and `optimisation`. The next two apply on IBM's devices and their fakes."""

    description: str = ""
    routing: Routing = Routing()
    optimisation: Optimisation = Optimisation()
    dynamical_decoupling: DynamicalDecoupling = DynamicalDecoupling()
    twirling: Twirling = Twirling()
    packing: Packing = optional(Packing())

    @property
    def protects(self) -> bool:
        return self.dynamical_decoupling.enable or self.twirling.gates or self.twirling.measurements

    def stored(self) -> dict[str, Any]:
        """What a journal or a checkpoint keeps, and compares."""
        return self.model_dump()


def load_profile(profile: PathName | Profile) -> Profile:
    """A shipped profile by name, or a profile file by path."""
    if isinstance(profile, Profile):
        return profile
    return read_toml(Profile, locate(profile, "qiskit_qgnn.profiles", ".toml", "profile"))


def default_profile_name(backend: Any) -> str:
    """The shipped profile for the backend's processor family."""
    family = str((getattr(backend, "processor_type", None) or {}).get("family", "")).lower()
    if family == "heron" and "rzz" in backend.target.operation_names:
        return "heron-fractional"
    return family if family in ("heron", "nighthawk", "eagle") else "generic"
