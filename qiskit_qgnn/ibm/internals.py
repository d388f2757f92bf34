"""Every use of a private name of IBM's runtime. pyproject.toml bounds its version for this file's sake."""

from typing import Any


def instance_of(backend: Any) -> str:
    return backend._instance


def instance_usage(backend: Any) -> dict[str, Any]:
    """The service's own `usage()` is the active instance's, which may not be the device's."""
    return backend.service._get_api_client(backend._instance).cloud_usage()


def list_devices(service: Any) -> None:
    """Raise what the client only logs when the list of devices cannot be fetched."""
    service._get_api_client().list_backends()


def isa_problem(circuit: Any, backend: Any) -> str:
    """Why the device cannot run the circuit, or nothing."""
    from qiskit_ibm_runtime.utils.utils import is_isa_circuit

    return is_isa_circuit(circuit, backend.target)


def add_fractional_gates(fake: Any) -> None:
    """Heron snapshots hold RZZ calibrations, but list the gate only when the service is asked for it."""
    from qiskit_ibm_runtime.utils.backend_converter import convert_to_target

    configuration = fake.configuration()
    configuration.basis_gates = [*configuration.basis_gates, "rzz", "rx"]
    fake._target = convert_to_target(configuration, fake.properties())
