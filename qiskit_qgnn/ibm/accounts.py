"""Who pays for a device's jobs. An IBM account may have several instances, each on its own plan."""

from typing import Any, NamedTuple

from qiskit_qgnn.ibm import internals
from qiskit_qgnn.support.errors import InputError


class Instance(NamedTuple):
    name: str
    plan: str


def billed_instance(backend: Any) -> Instance:
    """The device's instance. With none named, IBM's client takes any that has the device, so a paid one is refused."""
    service = backend.service
    listed = {each["crn"]: each for each in service.instances()}
    details = listed.get(internals.instance_of(backend), {})
    instance = Instance(details.get("name") or "without a name", details.get("plan") or "unknown")
    was_named = bool((service.active_account() or {}).get("instance"))
    if not was_named and details.get("pricing_type") not in ("free", "trial"):
        raise InputError(
            f"{backend.name} would be billed to the instance {instance.name!r} on the {instance.plan} plan, which "
            "you did not name; choose a device of the Open Plan, or give instance= to save_account or to "
            "QiskitRuntimeService"
        )
    return instance
