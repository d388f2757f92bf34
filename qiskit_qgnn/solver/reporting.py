"""What a run folder says that the device did. It needs no connection, and changes nothing."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from qiskit_qgnn.jobs.records import CircuitRecord, JobRecord, Signal, job_records
from qiskit_qgnn.solver.stored import reading_run, restored_labels
from qiskit_qgnn.support.stored import PathName
from qiskit_qgnn.support.text import plural, printable, readable

_MOST_SHOWN = 12


@readable
@dataclass(frozen=True)
class Report:
    """A run's jobs and circuits. `results` is what `qgnn solve --json` printed, once the run has ended or stopped."""

    backend: str
    qpu_seconds: float
    jobs: tuple[JobRecord, ...]
    circuits: tuple[CircuitRecord, ...]
    signal: Signal | None
    results: list[dict[str, Any]] | None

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
        lines = [f"{self.backend}: {counts}, {self.qpu_seconds:.1f} QPU seconds", str(self.signal or "")]
        for job in self.jobs[:_MOST_SHOWN]:
            bill = f"{job.qpu_seconds:.1f} QPU seconds" + ("" if job.is_billed else " (estimated)")
            lines.append(
                f"job {job.job_id}: {job.state}, sent {job.sent_at}, {plural(job.circuits, 'circuit')}, {bill}"
            )
        for number, circuit in enumerate(self.circuits[:_MOST_SHOWN], 1):
            lines += [" ", *_circuit_lines(number, circuit)]
        if max(len(self.jobs), len(self.circuits)) > _MOST_SHOWN:
            lines += [" ", f"These are the first {_MOST_SHOWN} jobs and circuits; --json gives them all."]
        return "\n".join(printable(line).rstrip() for line in lines if line)


def _circuit_lines(number: int, circuit: CircuitRecord) -> list[str]:
    facts = [
        f"{circuit.shots:,} shots",
        circuit.two_qubit_gates is not None and plural(circuit.two_qubit_gates, "two-qubit gate"),
        circuit.fidelity is not None and f"expected fidelity {circuit.fidelity:.2f}",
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
    cells = [[name, *map(printable, values)] for name, values in columns.items() if values]
    padded = [[cell.rjust(max(map(len, column)) + 2) for cell in column] for column in cells]
    heading = f"circuit {number}, job {circuit.job_id}: {', '.join(fact for fact in facts if fact)}"
    return [heading, *map("".join, zip(*padded, strict=True))]


def report(run_dir: PathName) -> Report:
    """Read a run folder, which may be read-only, unfinished or still in use."""
    with reading_run(run_dir) as journal:
        labels, uses = restored_labels(journal.fact("names") or []), defaultdict(list)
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
        spent = sum(seconds for (seconds,) in journal.read("SELECT seconds FROM charges"))
        backend = (journal.fact("task") or {"where": {"backend": "no backend"}})["where"]["backend"]
        return Report(
            backend, spent, job_records(journal), circuits, Signal.of(circuits), journal.fact("results")
        )
