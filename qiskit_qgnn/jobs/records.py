"""What a run did, circuit by circuit and job by job, and whether its circuits gave any signal."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np

from qiskit_qgnn.jobs.journal import Journal
from qiskit_qgnn.jobs.readings import Reading
from qiskit_qgnn.jobs.setting import is_paid_run
from qiskit_qgnn.support.text import plural

WIDEST_EXACT_IDEAL = 24  # qubits
_TIE = 1e-4
_CHANCE_OF_FALSE_SIGNAL = 0.001


@dataclass(frozen=True, kw_only=True)
class CircuitRecord:
    """One circuit, as one graph's search used it. What is not known is None.

    Attributes:
        graph: Its graph's place among those solved together, from 0.
        job_id: The job that ran it.
        window: The labels of its vertices. Every list here follows their order.
        weights: Their weights.
        qubits: The physical qubit that was read for each.
        two_qubit_gates: Their number, after transpiling.
        depth: The most gates on any path through it, pulses included, but not RZ, which takes no time.
        two_qubit_depth: The same for its two-qubit gates alone.
        fidelity: The product of one minus the calibrated error, over its gates, pulses and readouts.
        shots: How many were taken.
        marginals: Each vertex's share of shots that read 1.
        scores: The same without the readout bias. The pick was made from these.
        ideal: The marginals of the same circuit without noise. Above 24 qubits they are approximate, from
            messages, and only a local model has them.
        pick: The vertex that the search took first.
        reading: The raw shots, which `counts` tallies.
    """

    graph: int | None = None
    job_id: str | None = None
    window: tuple[Hashable, ...] | None = None
    weights: tuple[float, ...] | None = None
    qubits: tuple[int, ...] | None = None
    two_qubit_gates: int | None = None
    depth: int | None = None
    two_qubit_depth: int | None = None
    fidelity: float | None = None
    shots: int = 0
    marginals: tuple[float, ...]
    scores: tuple[float, ...]
    ideal: tuple[float, ...] | None = None
    pick: Hashable | None = None
    reading: Reading | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, reading: Reading, **known: Any) -> "CircuitRecord":
        """The record of one `reading`. `known` sets the attributes that only the search knows."""
        origin = reading.origin._asdict()
        del origin["key"]
        return cls(
            **origin,
            shots=reading.shots,
            marginals=tuple(reading.marginals().tolist()),
            scores=tuple(reading.corrected("marginals").tolist()),
            reading=reading,
            **known,
        )

    @cached_property
    def counts(self) -> dict[str, int]:
        """Bit strings in Qiskit's order: the last character is the window's first vertex."""
        return self.reading.counts() if self.reading else {}

    def highest(self, count: int) -> list[int]:
        """The places in the window, in order, of up to `count` vertices with the highest scores."""
        return sorted(np.argsort(self.scores)[-count:].tolist())

    def to_dict(self) -> dict[str, Any]:
        """Its attributes by name, with `counts` in place of `reading`."""
        shown = {name: value for name, value in vars(self).items() if name != "reading"}
        return {**shown, "counts": self.counts}


@dataclass(frozen=True, kw_only=True)
class JobRecord:
    """One job of a run.

    Attributes:
        job_id: The service's id, or the journal's own tag until there is one.
        state: The last that was recorded: "planned", "submitted", "empty", "done" or "failed".
        sent_at: In UTC and ISO format, as is `finished_at`, which is None until then.
        circuits: How many it holds, counting each window of those that run side by side.
        shots: Of all its circuits.
        qpu_seconds: The bill if `is_billed`, and until then an estimate. A rehearsal is never billed.
        resource_units: The bill in IBM's units, where the service gives that.
    """

    job_id: str
    state: str
    sent_at: str
    finished_at: str | None
    circuits: int
    shots: int
    qpu_seconds: float
    resource_units: float | None
    is_billed: bool


def describe_cost(qpu_seconds: float, shots: int, is_paid: bool) -> str:
    if is_paid:
        return f"{qpu_seconds:.1f} QPU seconds" if qpu_seconds else f"{shots:,} paid shots"
    if qpu_seconds:
        return f"planned as on the device, where it would take about {qpu_seconds:.1f} QPU seconds; nothing was spent"
    return f"{shots:,} shots on this machine"


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def job_records(journal: Journal) -> tuple[JobRecord, ...]:
    rows = journal.read("SELECT name, seconds, cap, resource_units, shots FROM charges")
    charges = {name: rest for name, *rest in rows}
    circuits = dict(journal.read("SELECT tag, count(*) FROM circuits GROUP BY tag"))
    is_paid = is_paid_run(journal)
    records = []
    for job in journal.jobs():
        seconds, cap, units, shots = charges.get(job.tag, (0.0, 0.0, None, 0))
        records.append(
            JobRecord(
                job_id=job.job_id or job.tag,
                state=job.state,
                sent_at=_time(job.sent_at),
                finished_at=_time(job.finished_at) if job.finished_at else None,
                circuits=circuits.get(job.tag, 0),
                shots=shots,
                qpu_seconds=seconds,
                resource_units=units,
                is_billed=is_paid and cap is None,
            )
        )
    return tuple(records)


@dataclass(frozen=True)
class Signal:
    """How far noisy circuits followed the same circuits without noise.

    Attributes:
        agreement: The correlation of measured with ideal marginals, each taken from its circuit's mean.
        is_clear: Whether pure noise would agree so well less than one time in a thousand.
        circuits: How many were compared.
        matches: In how many the top vertex was the ideal circuit's.
        chance_matches: How many a random pick would match, on average.
        unchecked: How many other circuits have no ideal values, as when they are too wide to simulate.
        approximate: How many of those compared have ideal values from messages.
    """

    agreement: float
    is_clear: bool
    circuits: int
    matches: int
    chance_matches: float
    unchecked: int = 0
    approximate: int = 0

    @classmethod
    def of(cls, records: Sequence[CircuitRecord]) -> "Signal | None":
        """The signal in these `records`, with each distinct circuit counted once. None if there are none."""
        from scipy.special import stdtr

        distinct = {(each.scores, each.ideal) for each in records if each.ideal}  # graphs may share a circuit
        pairs = [(np.array(scores), np.array(ideal)) for scores, ideal in sorted(distinct)]
        unchecked = len({(each.job_id, each.scores) for each in records if not each.ideal})
        if not pairs and not unchecked:
            return None
        if not pairs:
            return cls(0.0, is_clear=False, circuits=0, matches=0, chance_matches=0.0, unchecked=unchecked)
        measured = np.concatenate([scores - scores.mean() for scores, _ in pairs])
        expected = np.concatenate([ideal - ideal.mean() for _, ideal in pairs])
        scale = math.sqrt((measured @ measured) * (expected @ expected))
        agreement = float(measured @ expected / scale) if scale > 1e-9 else 0.0
        freedom = len(measured) - len(pairs) - 1
        statistic = agreement * math.sqrt(max(freedom, 0) / max(1 - agreement**2, 1e-12))
        is_clear = freedom > 0 and stdtr(freedom, -statistic) < _CHANCE_OF_FALSE_SIGNAL
        tops = [ideal >= ideal.max() - _TIE for _, ideal in pairs]
        hits = [top[scores.argmax()] for top, (scores, _) in zip(tops, pairs, strict=True)]
        return cls(
            agreement=agreement,
            is_clear=bool(is_clear),
            circuits=len(pairs),
            matches=int(np.count_nonzero(hits)),
            chance_matches=float(sum(top.mean() for top in tops)),
            unchecked=unchecked,
            approximate=sum(len(ideal) > WIDEST_EXACT_IDEAL for _, ideal in pairs),
        )

    def __str__(self) -> str:
        unchecked = f"{plural(self.unchecked, 'circuit')} could not be checked, for lack of ideal values"
        if not self.circuits:
            return f"cannot be judged: {unchecked}"
        parts = [self._verdict()]
        if self.approximate:
            parts.append(
                f"the ideal values of {plural(self.approximate, 'circuit')} are approximate, from messages"
            )
        if self.unchecked:
            parts.append(unchecked)
        return "; ".join(parts)

    def _verdict(self) -> str:
        if not self.is_clear and self.chance_matches == self.circuits:
            return "cannot be judged: without noise, all vertices of each window have the same marginal"
        verdict = "clear signal" if self.is_clear else "no signal beyond chance"
        return (
            f"{verdict}: measured and ideal marginals agree at {self.agreement:.2f}; {self.matches:,} of "
            f"{self.circuits:,} top vertices match the ideal circuit's, against {self.chance_matches:,.1f} by chance"
        )
