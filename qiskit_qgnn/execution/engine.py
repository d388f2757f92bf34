"""What the search, training and the networks need from a backend."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from qiskit_qgnn.graphs import Window
from qiskit_qgnn.jobs.readings import Output, Reading
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.arrays import Floats

Method = Literal["adjoint", "parameter-shift", "sampled-shift", "spsa"]
METHODS = ("adjoint", "parameter-shift", "sampled-shift", "spsa")

Reduce = Callable[[Floats, list[int]], Any]
"""From the outputs [window, vertex or basis state] of windows of one size, and their positions, a value for each."""
Slopes = Callable[[Floats, list[int]], tuple[Floats, Floats]]
"""From the same, each window's loss and its derivative in the outputs."""


@dataclass(frozen=True)
class Evaluation(Sequence[Any]):
    """A value for each window, and what is behind them. It reads as the list of its values.

    `readings` has the raw data of each circuit that was sampled or sent to a primitive.
    """

    values: Sequence[Any]
    readings: Sequence[Reading] = ()

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index]

    @property
    def shots(self) -> int:
        return sum(reading.shots for reading in self.readings)

    @property
    def jobs(self) -> list[str]:
        """The ids of the journalled jobs."""
        return list(dict.fromkeys(each.origin.job_id for each in self.readings if each.origin.job_id))

    @property
    def qubits(self) -> list[int]:
        """The physical qubits that were read."""
        return sorted({qubit for each in self.readings for qubit in each.origin.qubits or ()})


class Engine(ABC):
    """Runs a model on a batch of windows. Each call is one level, with a random stream of its own.

    `level` counts the calls. Setting it back repeats their randomness, which is how training resumes.
    """

    name: str
    level = 0

    @abstractmethod
    def measure(
        self, model: Model, windows: Sequence[Window], output: Output, reduce: Reduce | None = None
    ) -> Evaluation:
        """Each window's outputs, or what `reduce` makes of them, which spares keeping them all."""

    @abstractmethod
    def gradients(
        self,
        model: Model,
        windows: Sequence[Window],
        output: Output,
        slopes: Slopes,
        method: Method,
        rng: np.random.Generator | None = None,
    ) -> Evaluation:
        """For each window, its loss and then the loss's derivative in each of the model's angles."""

    @abstractmethod
    def jacobians(self, model: Model, windows: Sequence[Window], mixes: Sequence[Floats]) -> Evaluation:
        """For each window, [row, angle]: the derivatives of its mix[row, vertex] times its marginals."""

    def marginals(self, model: Model, windows: Sequence[Window]) -> Evaluation:
        """For each window, every vertex's probability of reading 1."""
        return self.measure(model, list(map(Window.of, windows)), "marginals")

    def probabilities(self, model: Model, windows: Sequence[Window]) -> Evaluation:
        """For each window, every basis state's probability, in Qiskit's order."""
        return self.measure(model, list(map(Window.of, windows)), "probabilities")
