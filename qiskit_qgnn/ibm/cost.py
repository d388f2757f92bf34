"""What a run will cost on a device, before anything is sent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from qiskit_qgnn.circuits import Pub
from qiskit_qgnn.ibm.limits import executions, split_jobs
from qiskit_qgnn.support.text import plural, readable

if TYPE_CHECKING:
    from qiskit_qgnn.execution.runner import PrimitiveRunner

Level = tuple[Sequence[Pub], int]
"""The circuits of one job, and how many times such a job runs."""

DEFAULT_QPU_SECONDS = 60.0  # a tenth of the Open Plan's month

_SECONDS_A_JOB = 2.0
_LEAST_SECONDS_A_SHOT = 1e-4  # beside the delay between shots, by IBM's rule of thumb
_USUAL_DELAY = 2.5e-4


@readable
@dataclass(frozen=True)
class Estimate:
    """A forecast. `qubits`, `two_qubit_gates` and `fidelity` describe the widest circuit.

    The fidelity is the product of one minus the calibrated error over its gates and readouts.
    """

    backend: str
    qubits: int
    two_qubit_gates: int
    fidelity: float
    circuits: int
    shots: int
    jobs: int
    qpu_seconds: float
    max_qpu_seconds: float | None

    def __str__(self) -> str:
        limit = "" if self.max_qpu_seconds is None else f"; the run stops at {self.max_qpu_seconds:g}"
        return (
            f"backend   {self.backend}\n"
            f"circuits  about {self.circuits:,}, of {self.shots:,} shots each\n"
            f"widest    {self.qubits} qubits, {self.two_qubit_gates:,} two-qubit gates, "
            f"expected fidelity {self.fidelity:.2f}\n"
            f"cost      about {plural(self.jobs, 'job')} and {self.qpu_seconds:,.1f} QPU seconds{limit}"
        )


def job_seconds(runner: PrimitiveRunner, pubs: Sequence[Pub]) -> float:
    """The QPU time of one job. The delay between shots dominates, and is 16 times longer on Nighthawk."""
    if runner.device is None or runner.shots is None:
        return 0.0
    delay = getattr(runner.device.backend, "default_rep_delay", None) or _USUAL_DELAY
    lengths = [
        max(runner.device.place(pub.skeleton, runner.samples).seconds, _LEAST_SECONDS_A_SHOT) for pub in pubs
    ]
    # An Estimator adds a readout calibration, and runs each circuit at three noise levels to extrapolate.
    extra_rows = 0 if runner.samples else 1
    repeats = 3 if getattr(getattr(runner.primitive, "options", None), "resilience_level", 0) == 2 else 1
    a_shot = sum(
        (len(pub.values) * repeats + extra_rows) * (delay + length)
        for pub, length in zip(pubs, lengths, strict=True)
    )
    return _SECONDS_A_JOB + executions(runner.shots) * a_shot


def estimate_cost(
    runner: PrimitiveRunner, levels: Iterable[Level], max_qpu_seconds: float | None
) -> Estimate:
    """The cost of running each level's pubs the given number of times."""
    assert runner.device is not None
    assert runner.shots is not None
    circuits, jobs, seconds, skeletons = 0, 0, 0.0, set()
    for pubs, times in levels:
        parts = [[pub for _, pub in part] for part in split_jobs(pubs, runner.shots)]
        circuits += times * sum(len(pub.values) for pub in pubs)
        jobs += times * len(parts)
        seconds += times * sum(job_seconds(runner, part) for part in parts)
        skeletons |= {pub.skeleton for pub in pubs}
    qubits, gates, fidelity = 0, 0, 1.0
    if skeletons:
        widest = max(skeletons, key=lambda skeleton: (skeleton.num_qubits, len(skeleton.gates)))
        placement = runner.device.place(widest, runner.samples)
        qubits, gates, fidelity = widest.num_qubits, placement.two_qubit_gates, placement.fidelity
    name = runner.device.backend.name
    return Estimate(name, qubits, gates, fidelity, circuits, runner.shots, jobs, seconds, max_qpu_seconds)
