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


def encode_job(primitive: Any, pubs: list[Any], run_options: dict[str, Any]) -> dict[str, Any]:
    """The first half of a runtime primitive's `run`: all its local work, with no request."""
    from qiskit_ibm_runtime import executor_sampler
    from qiskit_ibm_runtime.executor import Executor
    from qiskit_ibm_runtime.executor_estimator.prepare import prepare as prepare_estimates
    from qiskit_ibm_runtime.executor_sampler.prepare import prepare as prepare_samples
    from qiskit_ibm_runtime.quantum_program.params_converters import QUANTUM_PROGRAM_PARAMS_CONVERTERS

    is_sampler = isinstance(primitive, executor_sampler.Sampler)
    prepare = prepare_samples if is_sampler else prepare_estimates
    program, options = prepare(pubs, primitive.options, backend=primitive.backend(), **run_options)
    program._semantic_role = "sampler_v2" if is_sampler else "estimator_v2"
    encoder = QUANTUM_PROGRAM_PARAMS_CONVERTERS[Executor._SCHEMA_VERSION].encoder
    return encoder(program, options).model_dump(mode="json")


def client_without_retries(backend: Any) -> Any:
    """The usual client repeats a submission after a server error, which can make several jobs of one."""
    from requests.adapters import HTTPAdapter

    client = backend.service._create_new_cloud_api_client(backend._instance)
    for scheme in ("http://", "https://"):
        client._session.mount(scheme, HTTPAdapter(max_retries=0))
    return client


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
