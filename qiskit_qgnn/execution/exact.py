"""Run a model on the compiled simulator."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from qiskit_qgnn.circuits import Ansatz
from qiskit_qgnn.graphs import BitGraph
from qiskit_qgnn.models import Model
from qiskit_qgnn.simulator import SymkaBatch, split_batches
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError
from qiskit_qgnn.support.seeds import Seed, resolve_seed, stream
from qiskit_qgnn.support.threads import map_threads

Reading = TypeVar("Reading")

_WIDEST_SHARED = 22  # wider states run one at a time, so that threads never multiply their memory


def simulate(
    ansatz: Ansatz,
    angles: Floats,
    graphs: Sequence[BitGraph],
    read: Callable[[SymkaBatch, list[int]], Sequence[Reading] | Floats],
    precision: str = "double",
) -> list[Reading]:
    """One reading for each graph. `read` gets a batch of states and those graphs' positions, on any thread."""
    if ansatz.name != "symka":
        raise InputError(f"the exact backend runs symka models, not {ansatz.name}; use the aer backend")
    full_angles = ansatz.full_angles(angles)

    def run(positions: list[int]) -> Sequence[Reading] | Floats:
        return read(
            SymkaBatch([graphs[position] for position in positions], full_angles, precision), positions
        )

    batches = split_batches(graphs)
    wide = sum(len(graphs[batch[0]]) > _WIDEST_SHARED for batch in batches)
    outcomes = [run(batch) for batch in batches[:wide]] + map_threads(run, batches[wide:])
    readings: dict[int, Any] = {}
    for positions, outcome in zip(batches, outcomes, strict=True):
        readings.update(zip(positions, outcome, strict=True))
    return [readings[position] for position in range(len(graphs))]


class ExactExecutor:
    """Exact marginals or, given `shots`, their estimate from that many samples of the exact state."""

    def __init__(self, *, shots: int | None = None, seed: Seed = None) -> None:
        self.shots = shots
        self._seed = resolve_seed(seed)
        self._calls = 0

    def marginals(self, model: Model, graphs: Sequence[BitGraph]) -> list[Floats]:
        self._calls += 1

        def read(states: SymkaBatch, positions: list[int]) -> Sequence[Floats] | Floats:
            if self.shots is None:
                return states.marginals()
            estimates = []
            for index, position in enumerate(positions):
                samples = states.samples(index, self.shots, stream(self._seed, self._calls, position))
                estimates.append(
                    np.array([np.mean(samples >> qubit & 1) for qubit in range(states.num_qubits)])
                )
            return estimates

        return simulate(model.ansatz, model.angles, graphs, read)
