"""What circuits cost on IBM's devices, which bill their time."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from qiskit_qgnn.circuits.templates import Pub
from qiskit_qgnn.ibm import accounts, limits
from qiskit_qgnn.ibm.catalogue import is_ibm_device
from qiskit_qgnn.jobs.budget import MARGIN, Cost
from qiskit_qgnn.jobs.flips import pattern_count
from qiskit_qgnn.jobs.sizes import Share
from qiskit_qgnn.jobs.tariff import Estimate, Repeated, Tariff
from qiskit_qgnn.support.errors import InputError

if TYPE_CHECKING:
    from qiskit_qgnn.transpile import Device

# The service cuts a large job into sub-jobs, by a rule that it does not publish. This is its old limit on a job.
_CIRCUITS_A_SUB_JOB = 300
_SECONDS_A_SUB_JOB = 2.0
_LEAST_SECONDS_A_SHOT = 1e-4  # beside the delay between shots, by IBM's rule of thumb
_USUAL_DELAY = 2.5e-4


def _randomisations(shots: int, count: Any = "auto", each: Any = "auto") -> tuple[int, int]:
    """How many twirled copies of a circuit run, and the shots of each."""
    if count == "auto":
        each = max(64, math.ceil(shots / 32)) if each == "auto" else each
        return math.ceil(shots / each), each
    return count, math.ceil(shots / count) if each == "auto" else each


@dataclass(frozen=True, kw_only=True)
class TimeTariff(Tariff):
    """What circuits cost on a device under a primitive's options."""

    device: "Device"
    executions: int  # of each circuit at each noise factor; the client's twirling rounds the shots up
    delay: float
    noise_factors: tuple[float, ...] = (1.0,)
    calibration_executions: int = 0  # in each job
    longest_job: int = limits.MAX_JOB_SECONDS
    client_adds_pulses: bool = False

    @classmethod
    def of(
        cls, device: "Device", shots: int, options: Any = None, *, is_measured: bool = True
    ) -> "TimeTariff":
        """`options` are a runtime primitive's final ones. Without them, the profile decides."""
        delay = getattr(device.backend, "default_rep_delay", None) or _USUAL_DELAY
        plain = cls(
            name=device.backend.name,
            device=device,
            shots=shots,
            executions=shots,
            delay=delay,
            is_measured=is_measured,
        )
        if options is None:
            if device.profile.twirling.gates:
                return replace(plain, executions=math.prod(_randomisations(shots)), client_adds_pulses=True)
            return plain
        twirling, count, each = options.twirling, 1, shots
        is_twirled = bool(twirling.enable_gates or twirling.enable_measure)
        if is_twirled:
            count, each = _randomisations(
                shots, twirling.num_randomizations, twirling.shots_per_randomization
            )
        factors, calibrations = ((1.0,), 0) if is_measured else _mitigation(options.resilience, count)
        return replace(
            plain,
            executions=count * each,
            delay=delay if options.execution.rep_delay is None else options.execution.rep_delay,
            noise_factors=factors,
            calibration_executions=calibrations * each,
            longest_job=min(options.max_execution_time or limits.MAX_JOB_SECONDS, limits.MAX_JOB_SECONDS),
            client_adds_pulses=is_twirled or options.dynamical_decoupling.enable,
        )

    @property
    def counts_seconds(self) -> bool:
        return True

    def _seconds_a_row(self, pub: Pub) -> float:
        length = self.device.shot_seconds(
            pub.skeleton, self.is_measured, _LEAST_SECONDS_A_SHOT / max(self.noise_factors)
        )
        shots = (self.delay + max(factor * length, _LEAST_SECONDS_A_SHOT) for factor in self.noise_factors)
        return self.executions * sum(shots)

    @property
    def _seconds_a_job(self) -> float:
        return _SECONDS_A_SUB_JOB + self.calibration_executions * (self.delay + _LEAST_SECONDS_A_SHOT)

    def cost(self, pubs: Sequence[Pub]) -> Cost:
        """Of one job. The delay between shots dominates, and is 16 times longer on Nighthawk."""
        circuits = len(self.noise_factors) * sum(len(pub.values) for pub in pubs)
        more_sub_jobs = (circuits - 1) // _CIRCUITS_A_SUB_JOB
        running = sum(len(pub.values) * self._seconds_a_row(pub) for pub in pubs)
        seconds = self._seconds_a_job + more_sub_jobs * _SECONDS_A_SUB_JOB + running
        return Cost(seconds, circuits * self.executions + self.calibration_executions)

    def rough_cost(self, typical: Pub, circuits_by_job: Sequence[int]) -> Cost:
        jobs, circuits = len(circuits_by_job), sum(circuits_by_job)
        seconds = jobs * self._seconds_a_job + circuits * self._seconds_a_row(typical)
        return Cost(
            seconds, circuits * len(self.noise_factors) * self.executions + jobs * self.calibration_executions
        )

    def share_of_job(self, pub: Pub) -> Share:
        """By size or by time, so that a job's cap can always cover its need."""
        a_row = self._seconds_a_row(pub) + len(self.noise_factors) * _SECONDS_A_SUB_JOB / _CIRCUITS_A_SUB_JOB
        room = self.longest_job / MARGIN - self._seconds_a_job
        if a_row > room:
            raise InputError(
                f"one circuit may need {MARGIN * (a_row + self._seconds_a_job):,.0f} QPU seconds, and a job may take "
                f"{self.longest_job:,}; use fewer shots, or raise max_execution_time"
            )
        patterns = pattern_count(self.shots) if self.device.flips else 1
        by_size = limits.share_of_job(pub, self.executions * len(self.noise_factors), patterns)
        payload = limits.share_of_payload(pub, is_twirled_by_client=self.client_adds_pulses) * len(
            self.noise_factors
        )
        return Share(a_row=max(a_row / room, by_size), once=payload)

    def estimate(self, levels: Iterable[Repeated]) -> Estimate:
        estimate = super().estimate(levels)
        if self.client_adds_pulses:
            note = "the fidelity leaves out the pulses that IBM's client adds under these options, which lower it"
            estimate = replace(estimate, notes=(note,))
        if is_ibm_device(self.device.backend):
            instance = accounts.billed_instance(self.device.backend)
            estimate = replace(estimate, plan=instance.plan, instance=instance.name)
        return estimate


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
