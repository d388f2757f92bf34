"""The engine of everything that runs circuits: primitives, rehearsals and devices."""

import math
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.circuits.shifts import shift_rows
from qiskit_qgnn.circuits.templates import Pub, Skeleton, group_rows, window_pub
from qiskit_qgnn.execution.adapters.places import Rehearsal
from qiskit_qgnn.execution.backend import Backend
from qiskit_qgnn.execution.engine import Consent, Engine, Evaluation, Method, Reduce, Slopes
from qiskit_qgnn.execution.folders import Task, begun_runs
from qiskit_qgnn.execution.measured_vectors import Shifted, measured_vectors, vector_pubs
from qiskit_qgnn.execution.opening import OpenTask, open_task
from qiskit_qgnn.execution.options import BackendOptions
from qiskit_qgnn.execution.pricing import Pricing
from qiskit_qgnn.execution.vectors import Circuits, Pullback
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.jobs.budget import Budget
from qiskit_qgnn.jobs.journalled import JournalledRunner
from qiskit_qgnn.jobs.readings import Output
from qiskit_qgnn.jobs.sender import Level, Sender
from qiskit_qgnn.jobs.tariff import Estimate, Repeated
from qiskit_qgnn.models import Model, load_model
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.memory import check_memory
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.support.text import plural

_SPSA_STEP = 0.05
_NO_ADJOINT = "the adjoint gradient needs the exact backend and no shots; choose parameter-shift"
NEEDS_SHOTS = "this needs shots; choose aer, a device or a Sampler"
UNJOURNALLED = (
    "this backend counts as paid, so it needs a journal and a budget; use solve or train, or if it "
    "costs nothing, pass qiskit_qgnn.backends.free(backend)"
)


def plain_pubs(model: Model, windows: Sequence[Window]) -> list[Pub]:
    return [window_pub(model.ansatz, model.all_angles, window) for window in windows]


def gradient_pubs(
    model: Model, windows: Sequence[Window], method: Method, rng: np.random.Generator
) -> tuple[list[Pub], list[Floats]]:
    """Each window's rows, and weights[angle, row] that turn those rows' values into a gradient."""
    ansatz = model.ansatz
    angles = model.all_angles
    if method == "adjoint":
        raise InputError(_NO_ADJOINT)
    if method == "spsa":
        direction = rng.choice([-1.0, 1.0], len(angles))
        pubs = []
        for window in windows:
            up, down = (
                window_pub(ansatz, angles + sign * _SPSA_STEP * direction, window) for sign in (1, -1)
            )
            pubs.append(Pub(up.skeleton, np.vstack([up.values, down.values])))
        return pubs, [np.outer(direction, [1, -1]) / (2 * _SPSA_STEP)] * len(windows)
    sample = 1 if method == "sampled-shift" else None
    circuits = [(len(window), ansatz.gates(window)) for window in windows]
    numbers = sum(
        len(angles if sample else gates) * (len(gates) + len(angles) + 2**n) for n, gates in circuits
    )
    check_memory(64 * numbers, "one step of parameter shifts", "use a smaller batch, sampled-shift or spsa")
    shifts = [shift_rows(gates, angles, sample, rng) for _, gates in circuits]
    pubs = [Pub(Skeleton.of(*circuit), rows.values) for circuit, rows in zip(circuits, shifts, strict=True)]
    return pubs, [rows.weights for rows in shifts]


class PubEngine(Engine):
    """A level has one pub for each skeleton, with windows and shifts as its rows.

    "parameter-shift" is exact, and runs two circuits a gate. "sampled-shift" shifts one gate of those that
    share an angle, and is unbiased for it. "spsa" runs two circuits a window, along one random direction.
    On shots, a loss that is not linear takes its slope at the measured output, which biases it by O(1/shots).
    """

    def __init__(self, options: BackendOptions) -> None:
        self._use(Backend.of(options))
        self._task: OpenTask | None = None
        self._journalled: JournalledRunner | None = None

    def _use(self, backend: Backend) -> None:
        place = backend.place
        self.backend = backend
        self.name = place.engine
        self.is_noisy = place.is_noisy
        self.is_paid = place.is_paid
        self.pricing = Pricing(backend) if place.is_device or place.is_paid else None
        if backend.keeps_journal or place.packs:
            self.amplitudes_between_checks = math.inf  # a job stays whole

    def _change_options(self, **changes: Any) -> None:
        self._use(replace(self.backend, options=replace(self.backend.options, **changes)))

    def keep_budget_between_tasks(self) -> None:
        """A budget needs a journal that outlives one task, so give it a folder if it has none."""
        if self.backend.keeps_journal and not self.is_paid and self.backend.options.run_dir is None:
            folder = tempfile.mkdtemp(prefix="qgnn-")
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            self._change_options(run_dir=folder)

    def can_reuse_qubits(self) -> bool:
        """Whether a circuit of shots may reset a qubit. A backend that gives no shots is refused."""
        runner = self.backend.runner
        if not runner.adapted.samples:
            raise InputError(NEEDS_SHOTS)
        return runner.adapted.can_reset and (runner.device is None or "reset" in runner.device.backend.target)

    def warm_up(self, model: Model, width: int) -> None:
        if isinstance(self.backend.place, Rehearsal):
            _ = self.backend.runner  # loading the device is like reading a file
            _compile_rehearsals()

    def for_gradient(self, asked: Method | None) -> tuple[Engine, Method]:
        if asked == "adjoint":
            raise InputError(_NO_ADJOINT)
        return self, asked or "parameter-shift"

    def description(self) -> dict[str, Any]:
        return self.backend.description()

    def estimate(
        self, levels: Iterable[Repeated], notes: Sequence[str] = (), validate: bool = False
    ) -> Estimate:
        if not (self.pricing and (tariff := self.backend.tariff)):
            return super().estimate(levels)
        if validate:
            levels = list(levels)
            notes = [*notes, self.pricing.validate(tariff, levels[0][0] if levels else [])]
        return self.pricing.estimate(tariff, levels, notes)

    def begun_runs(self, describe: Callable[[], Task]) -> list[dict[str, Any]]:
        if not self.backend.keeps_journal:
            return []
        return [facts for _, facts in begun_runs(self.backend, {**describe(), "where": self.description()})]

    @contextmanager
    def open(self, describe: Callable[[], Task], *, counts_jobs: bool = False) -> Iterator[None]:
        is_counted = counts_jobs and isinstance(self.backend.place, Rehearsal)
        if not (self.backend.keeps_journal or is_counted):
            yield
            return
        as_given = self.backend  # it names the task, so what the journal adds must not outlast it
        with open_task(as_given, describe()) as task:
            self._use(task.backend)
            self._task = task
            self.journal = task.journal if task.journal.folder else None
            try:
                yield
            finally:
                self._use(as_given)
                self._task = self.journal = None
                self._stop_sending()
            if self.backend.options.confirm and task.journal.jobs():
                self._change_options(confirm=None)  # the budget was approved for this engine's whole life

    def begin(self, seed: int, consent: Consent) -> None:
        super().begin(seed, consent)
        if not (task := self._task):
            return
        # A paid run that has begun keeps what it had until the change is approved.
        if not (self.is_paid and task.journal.jobs()):
            consent.on_approval()

        def open_sender() -> Sender:
            return task.sender(lambda: self.estimate(consent.forecast(), consent.notes), consent.on_approval)

        may_strand = task.has_higher_budget or not self.backend.place.is_device
        self._journalled = JournalledRunner(task.journal, open_sender, self.backend.shots or 1, may_strand)

    def _stop_sending(self) -> None:
        journalled = self._journalled
        self._journalled = None
        if journalled:
            journalled.close()

    def finish(self) -> dict[str, Any]:
        self._stop_sending()  # a session's last seconds are billed as it closes
        if not self._task:
            return {}
        journal = self._task.journal
        spent = Budget(journal).spent()
        unlinked = len(journal.jobs("is_unlinked AND state = 'done'"))
        note = f"the shots of {plural(unlinked, 'job')} of journal version 1 were not reused; qgnn report shows them"
        return {
            "notes": (note,) if unlinked else (),
            "jobs": len(journal.jobs("state = 'done'")),
            "qpu_seconds": spent.seconds,
            "total_shots": spent.shots,
            "is_billed": self.is_paid,
            "run_dir": journal.folder and str(journal.folder),
        }

    def run(
        self,
        circuits: Sequence[Pub],
        output: Output,
        windows: Sequence[Window] = (),
        ansatz: Ansatz | None = None,
    ) -> Evaluation:
        """For each pub, [row, bit] or [row, basis state]. The pubs were made from `windows` by `ansatz`, if given."""
        if not all(np.isfinite(pub.values).all() for pub in circuits):
            raise InputError("an angle is NaN or infinite; give finite angles")
        merged, places = group_rows(circuits)
        by_row: list[list[Window | None]] = [[None] * len(pub.values) for pub in merged]
        for window, (pub, rows) in zip(windows, places, strict=False):
            by_row[pub][rows.start] = window
        self.level += 1
        if self.is_paid and not self._journalled:
            raise InputError(UNJOURNALLED)
        runner = self._journalled or self.backend.runner
        is_local = output == "marginals" and ansatz is not None and ansatz.context == "local"
        found = runner.run(Level(merged, output, self.level, self.seed, by_row, is_local))
        readings = [found[pub][rows] for pub, rows in places]
        values = [np.array([reading.corrected(output) for reading in rows]) for rows in readings]
        return Evaluation(values, [reading for rows in readings for reading in rows])

    def measure(
        self, model: Model, windows: Sequence[Window], output: Output, reduce: Reduce | None = None
    ) -> Evaluation:
        found = self.run(plain_pubs(model, windows), output, windows, model.ansatz)
        values = [(reduce(rows, [at]) if reduce else rows)[0] for at, rows in enumerate(found)]
        return Evaluation(values, found.readings)

    def gradients(
        self,
        model: Model,
        windows: Sequence[Window],
        output: Output,
        slopes: Slopes,
        method: Method = "parameter-shift",
        rng: np.random.Generator | None = None,
    ) -> Evaluation:
        pubs, all_weights = gradient_pubs(model, windows, method, np.random.default_rng(rng))
        found = self.run(pubs, output, ansatz=model.ansatz)
        values = []
        for at, (weights, outputs) in enumerate(zip(all_weights, found, strict=True)):
            if method == "spsa":
                losses = along_rows = slopes(outputs, [at, at])[0]
            else:
                losses, derivatives = slopes(outputs[:1], [at])
                along_rows = outputs @ derivatives[0]
            values.append(np.append(losses.mean(), weights @ along_rows))
        return Evaluation(values, found.readings)

    def jacobians(self, model: Model, windows: Sequence[Window], mixes: Sequence[Floats]) -> Evaluation:
        pubs, all_weights = gradient_pubs(model, windows, "parameter-shift", np.random.default_rng(0))
        found = self.run(pubs, "marginals", ansatz=model.ansatz)
        parts = zip(mixes, all_weights, found, strict=True)
        return Evaluation([mix @ (weights @ outputs).T for mix, weights, outputs in parts], found.readings)

    def vectors(self, circuits: Circuits) -> Floats:
        return measured_vectors(
            circuits, self.run(vector_pubs(circuits), "marginals", ansatz=circuits.ansatz)
        )

    def pullback(self, circuits: Circuits, method: Method, *, with_inputs: bool) -> Pullback:
        shifted = Shifted(circuits, method, with_inputs, stream(self.seed, self.level))
        return shifted.pullback(self.run(shifted.pubs, "marginals", ansatz=circuits.ansatz))


@cache
def _compile_rehearsals() -> None:
    """One small circuit compiles the router and the noise."""
    path = Window([0b1100, 0b1000, 0b0001, 0b0011])
    PubEngine(BackendOptions(backend="fake_manila", shots=1)).marginals(load_model("hardware"), [path])
