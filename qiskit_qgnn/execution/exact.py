"""Run a model on the compiled simulator."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.models import Model
from qiskit_qgnn.simulator import AsymkaBatch, Batch, SymkaBatch, split_batches
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.cluster import run_tasks
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream
from qiskit_qgnn.support.threads import map_threads

Value = TypeVar("Value")

_WIDEST_SHARED = 22  # wider states run one at a time, so that threads never multiply their memory
_TASKS_A_THREAD = 4


def simulate(
    ansatz: Ansatz,
    angles: Floats,
    graphs: Sequence[BitGraph],
    read: Callable[[Batch, list[int]], Sequence[Value] | Floats],
    precision: str = "double",
) -> list[Value]:
    """One value for each graph. `read` gets a batch of states and those graphs' positions, on any thread."""
    full_angles = ansatz.full_angles(angles)

    def run(positions: list[int]) -> Sequence[Value] | Floats:
        chosen = [graphs[position] for position in positions]
        if ansatz.name == "symka":
            return read(SymkaBatch(chosen, full_angles, precision), positions)
        return read(AsymkaBatch(chosen, full_angles, ansatz.inner_layers, precision), positions)

    batches = split_batches(graphs)
    wide = sum(len(graphs[batch[0]]) > _WIDEST_SHARED for batch in batches)
    outcomes = [run(batch) for batch in batches[:wide]] + map_threads(run, batches[wide:])
    values: dict[int, Any] = {}
    for positions, outcome in zip(batches, outcomes, strict=True):
        values.update(zip(positions, outcome, strict=True))
    return [values[position] for position in range(len(graphs))]


def _marginals(
    model: Model,
    graphs: Sequence[BitGraph],
    precision: str,
    shots: int | None,
    seed: int,
    call: int,
    first: int,
) -> list[Floats]:
    def read(states: Batch, positions: list[int]) -> Sequence[Floats] | Floats:
        if shots is None:
            return states.marginals()
        drawn = (
            states.samples(at, shots, stream(seed, call, first + position))
            for at, position in enumerate(positions)
        )
        return [
            np.array([np.mean(samples >> qubit & 1) for qubit in range(states.num_qubits)])
            for samples in drawn
        ]

    return simulate(model.ansatz, model.angles, graphs, read, precision)


class ExactExecutor:
    """Exact marginals or, given `shots`, their estimate from that many samples of the exact state.

    With a Dask client as `cluster`, each batch is shared among its workers, and the results are the same.
    """

    def __init__(
        self, *, shots: int | None = None, seed: Seed = None, cluster: Any = None, precision: str = "double"
    ) -> None:
        self.shots = shots
        self._seed, self._cluster = resolve_seed(seed), cluster
        self._precision, self._calls = precision, 0

    def marginals(self, model: Model, graphs: Sequence[BitGraph]) -> list[Floats]:
        self._calls += 1
        if self._cluster is None:
            return _marginals(model, graphs, self._precision, self.shots, self._seed, self._calls, 0)
        size = 1 + len(graphs) // (_TASKS_A_THREAD * max(sum(self._cluster.nthreads().values()), 1))
        starts = range(0, len(graphs), size)
        tasks = [
            (model, graphs[start : start + size], self._precision, self.shots, self._seed, self._calls, start)
            for start in starts
        ]
        done = dict(run_tasks(_marginals, tasks, self._cluster))
        return [row for task in range(len(tasks)) for row in done[task]]
