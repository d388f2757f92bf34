"""The engine of the compiled simulator."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.circuits.forms import Form
from qiskit_qgnn.execution.engine import Engine, Evaluation, Method, Reduce, Slopes
from qiskit_qgnn.execution.folders import Task
from qiskit_qgnn.execution.options import BackendOptions
from qiskit_qgnn.execution.pub_engine import PubEngine
from qiskit_qgnn.execution.stateless import light_cones
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.jobs.readings import Output, Reading, packed_states
from qiskit_qgnn.models import Model
from qiskit_qgnn.simulator.batch import WIDEST_SHARED, Batch, check_state_fits, split_batches
from qiskit_qgnn.simulator.layered.circuit import Simulation
from qiskit_qgnn.simulator.symka import narrow, wide
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.cluster import open_cluster, run_tasks
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.seeds import stream
from qiskit_qgnn.support.threads import map_threads

_TASKS_A_THREAD = 4
_MOST_CONE_QUBITS = 32  # below that, free memory decides


def simulate(
    model: Model,
    windows: Sequence[Window],
    read: Callable[[Any, list[int]], Any],
    precision: str = "double",
    *,
    only_marginals: bool = False,
) -> list[Any]:
    """One value for each window. `read` gets a batch of states and their positions, on any thread."""
    prepare = model.ansatz.marginal_states if only_marginals else model.ansatz.states
    angles = model.all_angles

    def run(positions: list[int]) -> Any:
        chosen = [windows[position] for position in positions]
        return read(prepare(chosen, angles, precision), positions)

    batches = split_batches(windows)
    alone = sum(len(windows[batch[0]]) > WIDEST_SHARED for batch in batches)
    outcomes = [run(batch) for batch in batches[:alone]] + map_threads(run, batches[alone:])
    values: dict[int, Any] = {}
    for positions, outcome in zip(batches, outcomes, strict=True):
        values.update(zip(positions, outcome, strict=True))
    return [values[position] for position in range(len(windows))]


def _outputs(states: Batch, output: Output) -> Floats:
    return states.marginals() if output == "marginals" else states.probabilities()


class ExactEngine(Engine):
    """Exact outputs or, given `shots`, their estimate from that many samples of the exact state.

    With a Dask `scheduler`, each batch of an open task is shared among its workers, and the results are the same.
    """

    name = "exact"
    is_cheap = True
    amplitudes_between_checks = 2**22

    def __init__(self, *, shots: int | None = None, scheduler: Any = None, precision: str = "double") -> None:
        self._shots = shots
        self._scheduler = scheduler
        self._precision = precision
        self._cluster: Any = None

    def check_width(self, num_qubits: int) -> None:
        check_state_fits(num_qubits)

    def warm_up(self, model: Model, width: int) -> None:
        sizes = [size for size in (narrow.MAX_QUBITS + 1, wide.MIN_QUBITS) if size <= width]
        twin = ExactEngine(shots=self._shots and 1, precision=self._precision)
        twin.marginals(model, [Window([0] * size) for size in (2, *sizes)])

    def for_gradient(self, asked: Method | None) -> tuple[Engine, Method]:
        """Shifted circuits run on Aer."""
        if asked in (None, "adjoint") and self._shots is None:
            return self, "adjoint"
        from qiskit_aer.primitives import EstimatorV2

        options = BackendOptions(backend="aer" if self._shots else EstimatorV2(), shots=self._shots)
        return PubEngine(options).for_gradient(asked)

    def simulation(self, ansatz: Ansatz, form: Form) -> Simulation:
        """Light cones give the same as the whole state, and are never larger."""
        if self._shots:
            raise InputError("in learning, the exact backend takes no shots; choose aer")
        return light_cones(ansatz, form, self._precision, _MOST_CONE_QUBITS)

    def description(self) -> dict[str, Any]:
        return {**super().description(), "shots": self._shots}

    @contextmanager
    def open(self, describe: Callable[[], Task], *, counts_jobs: bool = False) -> Iterator[None]:
        with open_cluster(self._scheduler) as self._cluster:
            yield

    def measure(
        self, model: Model, windows: Sequence[Window], output: Output, reduce: Reduce | None = None
    ) -> Evaluation:
        self.level += 1
        settings = output, self._precision, self._shots, (self.seed, self.level)
        if self._cluster is None or reduce:
            pairs = _measure(model, windows, 0, *settings, reduce)
        else:
            size = 1 + len(windows) // (_TASKS_A_THREAD * max(sum(self._cluster.nthreads().values()), 1))
            tasks = [(model, windows[at : at + size], at, *settings) for at in range(0, len(windows), size)]
            done = dict(run_tasks(_measure, tasks, self._cluster))
            pairs = [pair for task in range(len(tasks)) for pair in done[task]]
        if self._shots is None:
            return Evaluation(pairs)
        return Evaluation([value for value, _ in pairs], [reading for _, reading in pairs])

    def gradients(
        self,
        model: Model,
        windows: Sequence[Window],
        output: Output,
        slopes: Slopes,
        method: Method = "adjoint",
        rng: np.random.Generator | None = None,
    ) -> Evaluation:
        if method != "adjoint" or self._shots:
            raise InputError(
                f"the exact engine has the adjoint gradient, without shots; for {method}, use aer"
            )

        def read(states: Batch, positions: list[int]) -> Floats:
            losses, derivatives = slopes(_outputs(states, output), positions)
            if output == "marginals":
                return np.column_stack([losses, states.marginal_gradients(derivatives)])
            return np.column_stack([losses, states.expectations_and_gradients(derivatives)[1]])

        return Evaluation(
            simulate(model, windows, read, self._precision, only_marginals=output == "marginals")
        )


def _measure(
    model: Model,
    windows: Sequence[Window],
    first: int,
    output: Output,
    precision: str,
    shots: int | None,
    streams: tuple[int, int],
    reduce: Reduce | None = None,
) -> list[Any]:
    """Each window's value or, with shots, its value and its reading."""

    def read(states: Batch, positions: list[int]) -> Any:
        if shots is None:
            return reduce(_outputs(states, output), positions) if reduce else _outputs(states, output)
        no_errors = np.zeros((states.num_qubits, 2))
        readings = []
        for at, position in enumerate(positions):
            samples = states.samples(at, shots, stream(*streams, first + position))
            readings.append(Reading("shots", packed_states(samples, states.num_qubits), no_errors, shots))
        outputs = np.array([reading.corrected(output) for reading in readings])
        return zip(reduce(outputs, positions) if reduce else outputs, readings, strict=True)

    return simulate(model, windows, read, precision, only_marginals=output == "marginals" and shots is None)
