"""What a level costs on a device, and how wide a circuit the device can bear."""

import math
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from qiskit_qgnn.circuits.templates import Pub, Skeleton, group_rows
from qiskit_qgnn.execution.adapters.places import Rehearsal
from qiskit_qgnn.execution.backend import Backend
from qiskit_qgnn.jobs.budget import DEFAULT_QPU_SECONDS, NOTHING, Cost, needed_seconds
from qiskit_qgnn.jobs.sizes import split_jobs
from qiskit_qgnn.jobs.tariff import Estimate, Repeated, Tariff
from qiskit_qgnn.support.errors import InputError

# Rehearsals keep their lead far below this expected fidelity. The margin is for the errors that they leave out.
_LEAST_FIDELITY = 0.1
_LEAST_SIGNAL = 0.5
_NARROWEST = 2
_IDLE_SECONDS_A_LEVEL = 2  # for which a session is billed while the next level is prepared
_USABLE_SHARE = 0.55  # the rest are poor, or lie in gaps too small for a window


@dataclass(frozen=True)
class Pricing:
    """Of a backend where each level is a job, which waits in a queue and may be billed."""

    _backend: Backend

    @property
    def has_budget(self) -> bool:
        return self._backend.has_budget

    @property
    def budget(self) -> Cost:
        """What a search is planned for. A rehearsal without a budget plans as the device would."""
        backend = self._backend
        seconds = backend.budget
        if seconds is None:
            seconds = math.inf if backend.place.bills_shots else DEFAULT_QPU_SECONDS
        return Cost(seconds, sys.maxsize if backend.max_shots is None else backend.max_shots)

    @property
    def qubits_side_by_side(self) -> int:
        """About how many qubits of one circuit can hold windows, or 0 if each window has a circuit to itself."""
        runner = self._backend.runner
        return int(_USABLE_SHARE * runner.device.backend.num_qubits) if runner.device and runner.packs else 0

    def bears(self, skeleton: Skeleton) -> bool:
        """Whether a circuit is expected to keep a signal, on the best qubits."""
        device = self._backend.runner.device
        try:
            return device is None or device.place(skeleton, True).fidelity >= _LEAST_FIDELITY
        except InputError:  # dead edges leave no part so large
            return False

    @property
    def most_qubits(self) -> int | None:
        """Those that one circuit can have. None if the backend does not say, or may hold a state on this machine."""
        place = self._backend.place
        device = self._backend.runner.device
        return device.connected_qubits if device and (place.is_paid or isinstance(place, Rehearsal)) else None

    def keeps_signal(self, skeleton: Skeleton, times: int = 1) -> bool:
        """Whether the marginals of a local circuit, run so many times in a row, are expected to keep enough of it."""
        device = self._backend.runner.device
        return device is None or device.place(skeleton, True).signal ** times >= _LEAST_SIGNAL

    def widest(self, most: int, skeleton_of: Callable[[int], Skeleton]) -> int:
        """The largest width up to `most` that it bears."""
        if device := self._backend.runner.device:
            most = min(most, device.backend.num_qubits)
        if most <= _NARROWEST or self.bears(skeleton_of(most)):
            return most
        widths = range(_NARROWEST + 1, most)
        return _NARROWEST + bisect_left(widths, True, key=lambda width: not self.bears(skeleton_of(width)))

    def rough_cost(self, typical: Pub, levels: Iterable[Sequence[int]]) -> Cost:
        """Of levels with windows of these sizes."""
        if self._backend.tariff is None:
            return NOTHING
        room = self.qubits_side_by_side
        circuits = [
            math.ceil(sum(min(size + 2, room) for size in sizes) / room) if room else len(sizes)
            for sizes in levels
        ]
        seconds, shots = self._backend.tariff.rough_cost(typical, circuits)
        if self._backend.options.mode == "session":
            seconds += _IDLE_SECONDS_A_LEVEL * len(circuits)
        return Cost(seconds, shots)

    def estimate(self, tariff: Tariff, levels: Iterable[Repeated], notes: Sequence[str]) -> Estimate:
        backend = self._backend
        estimate = tariff.estimate((self._packed(pubs), times) for pubs, times in levels)
        notes = [*notes, *estimate.notes]
        if (estimate.qpu_seconds or 0) > self.budget.seconds or estimate.total_shots > self.budget.shots:
            notes.append("this is past the budget, so on the device the run would stop before its end")
        if backend.place.bills_shots and backend.max_shots is None:
            notes.append("this is the plan of one run; a real run needs max_shots, and is planned to fit it")
        if not backend.place.is_paid:
            notes.append(f"{backend.place.name} runs on this machine, so nothing is billed")
        return replace(
            estimate, max_qpu_seconds=backend.budget, max_shots=backend.max_shots, notes=tuple(notes)
        )

    def _packed(self, pubs: Sequence[Pub]) -> list[Pub]:
        return self._backend.runner.pack(group_rows(pubs)[0]).pubs

    def validate(self, tariff: Tariff, level: Sequence[Pub]) -> str:
        """What IBM's service says of a level's first job, which it checks and does not run."""
        from qiskit_qgnn.ibm.service import Service

        place = self._backend.place
        if not place.is_paid or place.bills_shots:
            raise InputError(f"only IBM's service checks a job, so validate has no effect on {place.name}")
        if not level:
            return "the search needs no circuit, so the service had nothing to check"
        pubs = [piece.pub for piece in split_jobs(self._packed(level), tariff.share_of_job)[0]]
        runner = self._backend.runner
        service = Service(runner.primitive)
        inputs = service.encode([runner.prepare(pub, "marginals") for pub in pubs], runner.run_options)
        return service.validate(inputs, needed_seconds(tariff.cost(pubs).seconds))
