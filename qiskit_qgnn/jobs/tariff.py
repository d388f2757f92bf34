"""What a run will cost, before anything is sent."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from qiskit_qgnn.circuits.templates import Pub, Skeleton
from qiskit_qgnn.jobs.budget import Cost
from qiskit_qgnn.jobs.sizes import Share, split_jobs
from qiskit_qgnn.support.text import plural, printable, readable

if TYPE_CHECKING:
    from qiskit_qgnn.transpile import Device

Repeated = tuple[Sequence[Pub], int]
"""The circuits of one level, and how many times such a level runs."""


@readable
@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A forecast of a run.

    Attributes:
        backend: The device's name.
        plan: The IBM plan that will be billed, if any, and `instance` the name of its instance.
        qubits: Of the widest window's circuit, as are `two_qubit_gates`, `fidelity` and `signal`.
        fidelity: The product of one minus the calibrated error over its gates, pulses and readouts. None if the
            device gives no calibration.
        signal: About what share of the ideal differences between its marginals is kept, or None likewise. A wide
            circuit almost never runs without an error, but a marginal feels only those near its own qubit.
        circuits: How many are sent. Each holds one or more `windows`, on up to `qubits_in_use` qubits.
        shots: For each circuit.
        total_shots: Of all the circuits. The run stops at `max_shots`.
        jobs: How many jobs carry them.
        qpu_seconds: The device's time, or None where it bills by the shot. The run stops at `max_qpu_seconds`.
        notes: What the budget changes in the search, and what these figures leave out.
    """

    backend: str
    plan: str | None = None
    instance: str | None = None
    qubits: int
    two_qubit_gates: int
    fidelity: float | None
    signal: float | None = None
    circuits: int
    shots: int
    total_shots: int
    jobs: int
    qpu_seconds: float | None
    max_qpu_seconds: float | None = None
    max_shots: int | None = None
    windows: int
    qubits_in_use: int
    notes: tuple[str, ...] = ()

    def _cost(self) -> str:
        text = f"about {plural(self.jobs, 'job')} and {self.total_shots:,} shots"
        if self.qpu_seconds is not None:
            text = f"about {plural(self.jobs, 'job')} and {self.qpu_seconds:,.1f} QPU seconds"
        limits = []
        if self.max_qpu_seconds is not None:
            limits.append(f"{self.max_qpu_seconds:g} QPU seconds")
        if self.max_shots is not None:
            limits.append(f"{self.max_shots:,} shots")
        return f"{text}; the run stops at {' or '.join(limits)}" if limits else text

    def __str__(self) -> str:
        quality = "no calibration"
        if self.fidelity is not None:
            quality = (
                f"expected fidelity {self.fidelity:.2f}, expected signal in a marginal {self.signal:.2f}"
            )
        windows = f"{plural(self.windows, 'window')} on up to {self.qubits_in_use} qubits"
        lines = [
            ("backend", self.backend),
            ("billed to", self.plan and f"the {self.plan} plan, instance {self.instance}"),
            ("circuits", f"about {self.circuits:,}, of {self.shots:,} shots each, for {windows}"),
            ("widest", f"{self.qubits} qubits, {self.two_qubit_gates:,} two-qubit gates, {quality}"),
            ("cost", self._cost()),
            *(("note", note) for note in self.notes),
        ]
        return "\n".join(f"{name:<9}  {printable(text)}" for name, text in lines if text)


@dataclass(frozen=True, kw_only=True)
class Tariff:
    """The terms of a backend that is known to bill shots alone. `circuits_a_job` is its limit, if it has one."""

    name: str
    shots: int
    device: "Device | None" = None
    is_measured: bool = True
    circuits_a_job: int | None = None

    def cost(self, pubs: Sequence[Pub]) -> Cost:
        """Of one job."""
        return Cost(0.0, self.shots * sum(len(pub.values) for pub in pubs))

    def rough_cost(self, typical: Pub, circuits_by_job: Sequence[int]) -> Cost:
        return Cost(0.0, self.shots * sum(circuits_by_job))

    def share_of_job(self, pub: Pub) -> Share:
        return Share(a_row=1 / (self.circuits_a_job or 10**9))

    def estimate(self, levels: Iterable[Repeated]) -> Estimate:
        circuits = windows = in_use = jobs = shots = 0
        seconds = 0.0
        skeletons: dict[Skeleton, None] = {}
        for pubs, times in levels:
            for pieces in split_jobs(pubs, self.share_of_job):
                cost = self.cost([piece.pub for piece in pieces])
                jobs += times
                seconds += times * cost.seconds
                shots += times * cost.shots
            for pub in pubs:
                own = [seat.skeleton for seat in getattr(pub.skeleton, "seats", ())] or [pub.skeleton]
                skeletons.update(dict.fromkeys(own))
                circuits += times * len(pub.values)
                windows += times * len(pub.values) * len(own)
                in_use = max(in_use, pub.skeleton.num_qubits)
        widest = max(
            skeletons, key=lambda each: (each.num_qubits, len(each.gates)), default=Skeleton(0, (), ())
        )
        gates = sum(1 for _, qubits in widest.gates if len(qubits) == 2)
        fidelity = signal = None
        if self.device and skeletons:
            placement = self.device.place(widest, self.is_measured)
            gates = placement.two_qubit_gates
            fidelity = placement.known_fidelity
            signal = None if fidelity is None else placement.signal
        return Estimate(
            backend=self.name,
            qubits=widest.num_qubits,
            two_qubit_gates=gates,
            fidelity=fidelity,
            signal=signal,
            circuits=circuits,
            shots=self.shots,
            total_shots=shots,
            jobs=jobs,
            qpu_seconds=seconds if self.counts_seconds else None,
            windows=windows,
            qubits_in_use=in_use,
        )

    @property
    def counts_seconds(self) -> bool:
        return False
