"""What a run folder says that the device did. It needs no connection, and changes nothing."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from qiskit_qgnn.jobs.budget import Budget
from qiskit_qgnn.jobs.records import CircuitRecord, JobRecord, Signal, describe_cost, job_records
from qiskit_qgnn.jobs.setting import is_paid_run
from qiskit_qgnn.solver.stored import reading_run, restored_labels
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.support.text import plural, printable, readable

_MOST_SHOWN = 12
_MOST_VERTICES_SHOWN = 24


@readable
@dataclass(frozen=True)
class Report:
    """A run's record.

    Attributes:
        backend: Where it ran, and `is_rehearsal` whether that was a fake device on this machine.
        is_billed: Whether the backend was a paid one.
        qpu_seconds: IBM's bill, or what a rehearsal would take. 0 on other vendors' devices.
        total_shots: Those of all its jobs.
        classical_seconds: This machine's work, over all resumes: planning, transpiling, searching, the baseline
            and the exact check. Waiting for jobs and simulating them are left out.
        calibrated_at: The time, in UTC, of the calibration that its first circuits were placed by.
        profile: The transpile profile.
        versions: By package name. These last four are None or empty where the run did not record them.
        jobs: A record of each job, and `circuits` one for each use of a circuit by a graph.
        signal: How far the circuits followed the same circuits without noise. None if there are none.
        results: What `qgnn solve --json` printed, once the run has ended or stopped.
    """

    backend: str
    is_rehearsal: bool
    is_billed: bool
    qpu_seconds: float
    total_shots: int
    classical_seconds: float | None
    calibrated_at: str | None
    profile: dict[str, Any] | None
    versions: dict[str, str]
    jobs: tuple[JobRecord, ...]
    circuits: tuple[CircuitRecord, ...]
    signal: Signal | None
    results: list[dict[str, Any]] | None

    @property
    def title(self) -> str:
        return f"rehearsal of {self.backend}" if self.is_rehearsal else self.backend

    def to_dict(self) -> dict[str, Any]:
        """What `qgnn report --json` prints."""
        return {
            **vars(self),
            "jobs": [asdict(job) for job in self.jobs],
            "circuits": [circuit.to_dict() for circuit in self.circuits],
            "signal": self.signal and asdict(self.signal),
        }

    def __str__(self) -> str:
        counts = f"{plural(len(self.jobs), 'job')}, {plural(len(self.circuits), 'circuit')}"
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        lines = [
            f"{self.title}: {counts}, {describe_cost(self.qpu_seconds, self.total_shots, self.is_billed)}",
            "" if self.classical_seconds is None else f"classical work: {self.classical_seconds:.1f} seconds",
            f"calibrated at {self.calibrated_at}" if self.calibrated_at else "",
            f"profile: {_describe_profile(self.profile)}" if self.profile else "",
            f"versions: {versions}" if versions else "",
            str(self.signal or ""),
        ]
        for job in self.jobs[:_MOST_SHOWN]:
            bill = f"{job.shots:,} shots"
            if job.qpu_seconds:
                bill += f", {job.qpu_seconds:.1f} QPU seconds" + ("" if job.is_billed else " (estimated)")
            circuits = plural(job.circuits, "circuit")
            lines.append(f"job {job.job_id}: {job.state}, sent {job.sent_at}, {circuits}, {bill}")
        for number, circuit in enumerate(self.circuits[:_MOST_SHOWN], 1):
            lines += [" ", *_circuit_lines(number, circuit)]
        if max(len(self.jobs), len(self.circuits)) > _MOST_SHOWN:
            lines += [" ", f"These are the first {_MOST_SHOWN} jobs and circuits; --json gives them all."]
        return "\n".join(printable(line).rstrip() for line in lines if line)


def _describe_profile(profile: dict[str, Any]) -> str:
    routing = profile["routing"]
    gates = ", fractional gates" if routing["fractional_gates"] else ""
    decoupling = profile["dynamical_decoupling"]
    twirled = " and ".join(name for name, is_on in profile["twirling"].items() if is_on)
    return (
        f"{routing['method']} routing{gates}, optimisation level {profile['optimisation']['level']}, "
        f"decoupling {decoupling['sequence'] if decoupling['enable'] else 'none'}, twirling {twirled or 'none'}"
    )


def _circuit_lines(number: int, circuit: CircuitRecord) -> list[str]:
    facts = [
        f"{circuit.shots:,} shots",
        circuit.two_qubit_gates is not None and plural(circuit.two_qubit_gates, "two-qubit gate"),
        circuit.depth is not None and f"depth {circuit.depth:,} (two-qubit {circuit.two_qubit_depth:,})",
        circuit.fidelity is not None and f"expected fidelity {circuit.fidelity:.2f}",
        circuit.reading is not None and circuit.reading.kind == "shares" and "rehearsed by messages",
        circuit.pick is not None and f"picked {circuit.pick}",
    ]
    columns = {
        "vertex": circuit.window or range(len(circuit.marginals)),
        "weight": circuit.weights,
        "qubit": circuit.qubits,
        "ones": circuit.shots and [round(share * circuit.shots) for share in circuit.marginals],
        "measured": [f"{share:.3f}" for share in circuit.marginals],
        "ideal": circuit.ideal and [f"{share:.3f}" for share in circuit.ideal],
    }
    shown = circuit.highest(_MOST_VERTICES_SHOWN)
    if len(shown) < len(circuit.marginals):
        facts.append(f"the {len(shown)} highest of {len(circuit.marginals):,} vertices")
    cells = [[name, *(printable(values[at]) for at in shown)] for name, values in columns.items() if values]
    padded = [[cell.rjust(max(map(len, column)) + 2) for cell in column] for column in cells]
    heading = f"circuit {number}, job {circuit.job_id}: {', '.join(fact for fact in facts if fact)}"
    return [heading, *map("".join, zip(*padded, strict=True))]


def report(run_dir: PathName) -> Report:
    """The `Report` of a stored run. It needs no connection.

    Args:
        run_dir: The run's folder, which may be read-only, unfinished or still in use.
    """
    with reading_run(run_dir) as journal:
        labels = restored_labels(journal.fact("names") or [])
        uses = defaultdict(list)
        for graph, key, vertices, text in journal.read("SELECT * FROM picks ORDER BY graph, rowid"):
            details = json.loads(text)
            known = {name: details[name] and tuple(details[name]) for name in ("weights", "ideal")}
            pick = None if details["pick"] is None else labels[graph][details["pick"]]
            window = tuple(labels[graph][at] for at in json.loads(vertices))
            uses[key].append({"graph": graph, "window": window, "pick": pick, **known})
        circuits = tuple(
            CircuitRecord.of(reading, **known)
            for reading in journal.circuits()
            for known in uses.get(reading.origin.key, [{}])
        )
        spent = Budget(journal).spent()
        backend = (journal.fact("task") or {"where": {"backend": "no backend"}})["where"]["backend"]
        setting = journal.fact("setting") or {}
        return Report(
            backend=backend,
            is_rehearsal=backend.startswith("fake_") and not is_paid_run(journal),
            is_billed=is_paid_run(journal),
            qpu_seconds=spent.seconds,
            total_shots=spent.shots,
            classical_seconds=journal.fact("classical_seconds"),
            calibrated_at=setting.get("calibrated_at"),
            profile=journal.fact("profile"),
            versions=setting.get("versions", {}),
            jobs=job_records(journal),
            circuits=circuits,
            signal=Signal.of(circuits),
            results=journal.fact("results"),
        )
