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
    """How circuits are transpiled and protected from noise. Each part is a table of its TOML file.

    Attributes:
        routing: `method` is "swap-network" or "sabre", and `fractional_gates` uses the native RZZ. An edge or
            a qubit with an error above `max_gate_error` counts as dead.
        optimisation: Qiskit's `level`, from 0 to 3. The pass manager reads only this and `routing`.
        dynamical_decoupling: Whether to `enable` it on IBM's devices and their fakes, and its `sequence`.
        twirling: Whether `gates` and `measurements` are twirled there.
        packing: Whether to `enable` running circuits side by side, with `idle_qubits` between them.
    """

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
    """A validated `Profile`.

    Args:
        profile: A shipped name such as "heron", a TOML file, or a `Profile`, which is returned as it is.
    """
    if isinstance(profile, Profile):
        return profile
    return read_toml(Profile, locate(profile, "qiskit_qgnn.profiles", ".toml", "profile"))


def default_profile_name(backend: Any) -> str:
    """The shipped profile for the backend's processor family."""
    family = str((getattr(backend, "processor_type", None) or {}).get("family", "")).lower()
    if family == "heron" and "rzz" in backend.target.operation_names:
        return "heron-fractional"
    return family if family in ("heron", "nighthawk", "eagle") else "generic"
