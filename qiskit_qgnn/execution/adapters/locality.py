"""Which backends are known to run on this machine. Every other one counts as paid."""

from dataclasses import dataclass
from typing import Any

# By name, so that none has to be installed or imported. A subclass of one of these is local too.
_LOCAL_PACKAGES = (
    "qiskit_aer.",
    "qiskit.providers.basic_provider.",
    "qiskit.providers.fake_provider.",
    "qiskit.primitives.statevector_",
    "qiskit_ibm_runtime.fake_provider.",
    "qiskit_machine_learning.primitives.",
)
_LOCAL_CLASSES = ("BraketLocalBackend",)


@dataclass(frozen=True)
class Free:
    """What `free` returns."""

    backend: Any


def free(backend: Any) -> Free:
    """Mark your own simulator, a `BackendV2` or a primitive, as costing nothing.

    Pass the result as `backend`. Its jobs then run at once, with no journal, question or `max_shots`.
    """
    return Free(backend)


def is_local(given: Any) -> bool:
    """For a backend, or for a primitive, which is as local as the backend that it names."""
    for kind in type(given).__mro__:
        if f"{kind.__module__}.".startswith(_LOCAL_PACKAGES) or kind.__name__ in _LOCAL_CLASSES:
            return True
    inner = getattr(given, "backend", None) or getattr(given, "_backend", None)
    if not hasattr(given, "target") and inner is not None:
        return is_local(inner() if callable(inner) else inner)
    return False
