"""IBM's devices, their snapshots and their primitives: how to get one, and how to tell one."""

import sys
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.ibm import internals
from qiskit_qgnn.support.errors import InputError

if TYPE_CHECKING:
    from qiskit_qgnn.transpile import Profile


def _is_loaded() -> bool:
    """A library that was never imported cannot have made an object, so it is not imported to check."""
    return "qiskit_ibm_runtime" in sys.modules


def is_ibm_device(backend: Any) -> bool:
    return _is_loaded() and isinstance(backend, sys.modules["qiskit_ibm_runtime"].IBMBackend)


def is_snapshot(backend: Any) -> bool:
    """Whether this is one of IBM's fake devices as shipped, and not one with a user's own noise or `run`."""
    is_shipped = type(backend).__module__.startswith("qiskit_ibm_runtime.fake_provider.")
    return is_shipped and getattr(backend.options, "noise_model", None) is None


def is_runtime_primitive(primitive: Any) -> bool:
    if not _is_loaded():
        return False
    from qiskit_ibm_runtime.executor_estimator import Estimator
    from qiskit_ibm_runtime.executor_sampler import Sampler

    return isinstance(primitive, Sampler | Estimator)


def refuse_deprecated(primitive: Any) -> None:
    kinds = (kind.__module__ for kind in type(primitive).__mro__)
    if any(name.startswith("qiskit_ibm_runtime.") for name in kinds) and not is_runtime_primitive(primitive):
        raise InputError(
            f"this {type(primitive).__name__} is the runtime's deprecated one, which cannot be journalled; "
            "pass the device, or the runtime's current Sampler or Estimator"
        )


@lru_cache(maxsize=4)  # loading one takes half a second
def fake_backend(name: str, *, fractional_gates: bool = False) -> Any:
    """IBM's snapshot of a device, such as "fake_boston"."""
    from qiskit_ibm_runtime import fake_provider

    kinds = {getattr(kind, "backend_name", None): kind for kind in vars(fake_provider).values()}
    if name not in kinds:
        raise InputError(f"no fake device {name!r}; try fake_boston, fake_kingston, fake_fez or fake_berlin")
    backend = kinds[name]()
    if fractional_gates and any(gate.gate == "rzz" for gate in backend.properties().gates):
        internals.add_fractional_gates(backend)
    return backend


def runtime_sampler(backend: Any, profile: "Profile") -> Any:
    from qiskit_ibm_runtime.executor_sampler import Sampler

    decoupling, twirling = profile.dynamical_decoupling, profile.twirling
    if not twirling.gates:  # the templates already hold their pulses
        return Sampler(mode=backend)
    options: dict[str, Any] = {
        # Without skip_reset_qubits, every unused qubit of the device would be pulsed too.
        "dynamical_decoupling": {
            "enable": decoupling.enable,
            "sequence_type": decoupling.sequence,
            "skip_reset_qubits": True,
        },
        "twirling": {"enable_gates": twirling.gates, "enable_measure": twirling.measurements},
    }
    if profile.routing.fractional_gates:
        options["twirling"]["group"] = (
            "local_pauli"  # only the Paulis that commute with RZZ can pass through it
        )
    return Sampler(mode=backend, options=options)
