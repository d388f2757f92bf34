"""What a run will cost on a device, before anything is sent."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.circuits.templates import Pub, Skeleton
from qiskit_qgnn.ibm import limits
from qiskit_qgnn.jobs.budget import MARGIN
from qiskit_qgnn.jobs.sizes import split_jobs
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.text import plural, readable

if TYPE_CHECKING:
    from qiskit_qgnn.transpile import Device

Repeated = tuple[Sequence[Pub], int]
"""The circuits of one level, and how many times such a level runs."""

# The service cuts a large job into sub-jobs, by a rule that it does not publish. This is its old limit on a job.
_CIRCUITS_A_SUB_JOB = 300
_SECONDS_A_SUB_JOB = 2.0
_LEAST_SECONDS_A_SHOT = 1e-4  # beside the delay between shots, by IBM's rule of thumb
_USUAL_DELAY = 2.5e-4


@readable
@dataclass(frozen=True)
class Estimate:
    """A forecast. `qubits`, `two_qubit_gates` and `fidelity` describe the widest window's circuit.

    The fidelity is the product of one minus the calibrated error over its gates and readouts. A circuit that is
    sent holds one or more `windows`, side by side on up to `qubits_in_use` qubits.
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
    windows: int
    qubits_in_use: int

    def __str__(self) -> str:
        limit = "" if self.max_qpu_seconds is None else f"; the run stops at {self.max_qpu_seconds:g}"
        return (
            f"backend   {self.backend}\n"
            f"circuits  about {self.circuits:,}, of {self.shots:,} shots each, for {plural(self.windows, 'window')} "
            f"on up to {self.qubits_in_use} qubits\n"
            f"widest    {self.qubits} qubits, {self.two_qubit_gates:,} two-qubit gates, "
            f"expected fidelity {self.fidelity:.2f}\n"
            f"cost      about {plural(self.jobs, 'job')} and {self.qpu_seconds:,.1f} QPU seconds{limit}"
        )


def _randomisations(shots: int, count: Any = "auto", each: Any = "auto") -> tuple[int, int]:
    """How many twirled copies of a circuit run, and the shots of each."""
    if count == "auto":
        each = max(64, math.ceil(shots / 32)) if each == "auto" else each
        return math.ceil(shots / each), each
    return count, math.ceil(shots / count) if each == "auto" else each


@dataclass(frozen=True)
class Tariff:
    """What circuits cost on a device under a primitive's options."""

    device: "Device"
    shots: int
    executions: int  # of each circuit at each noise factor; twirling rounds the shots up
    delay: float
    noise_factors: tuple[float, ...] = (1.0,)
    calibration_executions: int = 0  # in each job
    longest_job: int = limits.MAX_JOB_SECONDS
    is_measured: bool = True

    @classmethod
    def of(cls, device: "Device", shots: int, options: Any = None, *, is_measured: bool = True) -> "Tariff":
        """`options` are a runtime primitive's final ones. Without them, the profile decides."""
        delay = getattr(device.backend, "default_rep_delay", None) or _USUAL_DELAY
        if options is None:
            executions = math.prod(_randomisations(shots)) if device.profile.twirling.gates else shots
            return cls(device, shots, executions, delay, is_measured=is_measured)
        twirling, count, each = options.twirling, 1, shots
        if twirling.enable_gates or twirling.enable_measure:
            count, each = _randomisations(
                shots, twirling.num_randomizations, twirling.shots_per_randomization
            )
        delay = delay if options.execution.rep_delay is None else options.execution.rep_delay
        factors, calibrations = ((1.0,), 0) if is_measured else _mitigation(options.resilience, count)
        longest = min(options.max_execution_time or limits.MAX_JOB_SECONDS, limits.MAX_JOB_SECONDS)
        return cls(device, shots, count * each, delay, factors, calibrations * each, longest, is_measured)

    def _seconds_a_row(self, pub: Pub) -> float:
        length = self.device.shot_seconds(
            pub.skeleton, self.is_measured, _LEAST_SECONDS_A_SHOT / max(self.noise_factors)
        )
        shots = (self.delay + max(factor * length, _LEAST_SECONDS_A_SHOT) for factor in self.noise_factors)
        return self.executions * sum(shots)

    @property
    def _seconds_a_job(self) -> float:
        return _SECONDS_A_SUB_JOB + self.calibration_executions * (self.delay + _LEAST_SECONDS_A_SHOT)

    def seconds(self, pubs: Sequence[Pub]) -> float:
        """The QPU time of one job. The delay between shots dominates, and is 16 times longer on Nighthawk."""
        circuits = len(self.noise_factors) * sum(len(pub.values) for pub in pubs)
        more_sub_jobs = (circuits - 1) // _CIRCUITS_A_SUB_JOB
        running = sum(len(pub.values) * self._seconds_a_row(pub) for pub in pubs)
        return self._seconds_a_job + more_sub_jobs * _SECONDS_A_SUB_JOB + running

    def rough_seconds(self, typical: Pub, circuits_by_job: Iterable[int]) -> float:
        return sum(self._seconds_a_job + count * self._seconds_a_row(typical) for count in circuits_by_job)

    def share_of_job(self, pub: Pub) -> float:
        """By size or by time, so that a job's cap can always cover its need."""
        a_row = self._seconds_a_row(pub) + len(self.noise_factors) * _SECONDS_A_SUB_JOB / _CIRCUITS_A_SUB_JOB
        room = self.longest_job / MARGIN - self._seconds_a_job
        if a_row > room:
            raise InputError(
                f"one circuit may need {MARGIN * (a_row + self._seconds_a_job):,.0f} QPU seconds, and a job may take "
                f"{self.longest_job:,}; use fewer shots, or raise max_execution_time"
            )
        return max(a_row / room, limits.share_of_job(pub, self.executions * len(self.noise_factors)))

    def estimate(self, levels: Iterable[Repeated], max_qpu_seconds: float | None) -> Estimate:
        circuits = windows = in_use = jobs = 0
        # Imported here, so that a simulated solve starts without Qiskit.
        from qiskit_qgnn.transpile.packing import Packed

        seconds, skeletons = 0.0, dict[Skeleton, None]()
        for pubs, times in levels:
            parts = [[piece.pub for piece in pieces] for pieces in split_jobs(pubs, self.share_of_job)]
            circuits += times * sum(len(pub.values) for pub in pubs)
            jobs += times * len(parts)
            seconds += times * sum(map(self.seconds, parts))
            for pub in pubs:
                seats = (
                    [seat.skeleton for seat in pub.skeleton.seats]
                    if isinstance(pub.skeleton, Packed)
                    else [pub.skeleton]
                )
                skeletons.update(dict.fromkeys(seats))
                windows += times * len(pub.values) * len(seats)
                in_use = max(in_use, pub.skeleton.num_qubits)
        qubits, gates, fidelity = 0, 0, 1.0
        if skeletons:
            widest = max(skeletons, key=lambda skeleton: (skeleton.num_qubits, len(skeleton.gates)))
            placement = self.device.place(widest, self.is_measured)
            qubits, gates, fidelity = widest.num_qubits, placement.two_qubit_gates, placement.fidelity
        name = self.device.backend.name
        return Estimate(
            name,
            qubits,
            gates,
            fidelity,
            circuits,
            self.shots,
            jobs,
            seconds,
            max_qpu_seconds,
            windows,
            in_use,
        )


def _mitigation(resilience: Any, randomisations: int) -> tuple[tuple[float, ...], int]:
    """An Estimator's noise factors, and how many randomisations calibrate its readout."""
    if resilience.pec_mitigation:
        raise InputError(
            "the cost of PEC cannot be foreseen, so no budget could hold it; use ZNE, or a Sampler"
        )
    factors = resilience.zne.noise_factors if resilience.zne_mitigation else (1.0,)
    if factors == "auto":
        factors = (1, 1.5, 2, 2.5, 3) if resilience.zne.amplifier == "pea" else (1, 3, 5)
    calibrations = (
        resilience.measure_noise_learning.num_randomizations if resilience.measure_mitigation else 0
    )
    return tuple(factors), randomisations if calibrations == "auto" else calibrations
