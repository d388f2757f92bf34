"""Which primitive serves a backend, and which readout errors it leaves in its results."""

from typing import Any

from qiskit.primitives import BackendSamplerV2, BaseSamplerV2
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_aer import AerSimulator
from qiskit_aer.primitives import EstimatorV2, SamplerV2

from qiskit_qgnn.ibm.rehearsal import RehearsalSampler
from qiskit_qgnn.ibm.service import runtime_sampler
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.transpile import Device


def default_primitive(machine: Any, device: Device | None, is_paid: bool) -> BaseSamplerV2:
    if device is not None:
        from qiskit_ibm_runtime.fake_provider.fake_backend import FakeBackendV2

        if is_paid:
            return runtime_sampler(device.backend, device.profile)
        if isinstance(device.backend, FakeBackendV2 | GenericBackendV2):
            return RehearsalSampler(device)
    if machine is None:
        return SamplerV2()
    return (
        SamplerV2.from_backend(machine)
        if isinstance(machine, AerSimulator)
        else BackendSamplerV2(backend=machine)
    )


def uncorrected_readout_errors(primitive: Any, device: Device) -> Floats | None:
    """[qubit, prepared bit], or None if the primitive's results carry no readout error."""
    is_twirled = isinstance(primitive, RehearsalSampler) and device.profile.twirling.measurements
    if isinstance(primitive, EstimatorV2):  # Aer's reads expectations without measuring
        return None
    if hasattr(primitive, "finalize_options"):  # the runtime's
        options = primitive.finalize_options()
        if hasattr(options, "resilience") and options.resilience.measure_mitigation:
            return None
        is_twirled = options.twirling.enable_measure
    return device.twirled_readout_errors if is_twirled else device.readout_errors
