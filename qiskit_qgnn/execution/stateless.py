"""What the engines without a state vector share. They give marginals alone, at any width."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from qiskit_qgnn.execution.engine import Engine, Evaluation, Method, Reduce, Slopes
from qiskit_qgnn.graphs import Window
from qiskit_qgnn.jobs.readings import Output
from qiskit_qgnn.models import Model
from qiskit_qgnn.support.arrays import Floats
from qiskit_qgnn.support.errors import InputError


class Marginals(Protocol):
    """Of some windows, of any sizes."""

    def marginals(self) -> list[Floats]: ...

    def marginal_gradients(self, weights: Sequence[Floats]) -> Floats: ...


class StatelessEngine(Engine):
    takes_any_width = True

    def __init__(self, precision: str = "double") -> None:
        self.precision = precision

    @abstractmethod
    def batches(self, model: Model, windows: Sequence[Window]) -> Iterator[Marginals]:
        """The windows in order, some at a time."""

    def _check(self, output: Output) -> None:
        if output != "marginals":
            raise InputError(
                f"{self.name} holds no state, so it gives marginals and no probabilities; use exact or aer"
            )

    def for_gradient(self, asked: Method | None) -> tuple[Engine, Method]:
        if asked not in (None, "adjoint"):
            raise InputError(f"{self.name} has the adjoint gradient; for {asked}, use aer")
        return self, "adjoint"

    def warm_up(self, model: Model, width: int) -> None:
        triangle_with_a_tail = Window.of_pairs(12, [(0, 1), (0, 2), (1, 2), (2, 3)], are_conflicts=True)
        self.marginals(model, [triangle_with_a_tail])

    def measure(
        self, model: Model, windows: Sequence[Window], output: Output, reduce: Reduce | None = None
    ) -> Evaluation:
        self._check(output)
        marginals = [each for batch in self.batches(model, windows) for each in batch.marginals()]
        if reduce is None:
            return Evaluation(marginals)
        return Evaluation([reduce(each[None], [position])[0] for position, each in enumerate(marginals)])

    def gradients(
        self,
        model: Model,
        windows: Sequence[Window],
        output: Output,
        slopes: Slopes,
        method: Method = "adjoint",
        rng: np.random.Generator | None = None,
    ) -> Evaluation:
        self._check(output)
        self.for_gradient(method)
        rows: list[Floats] = []
        for batch in self.batches(model, windows):
            found = [
                slopes(each[None], [position]) for position, each in enumerate(batch.marginals(), len(rows))
            ]
            gradients = batch.marginal_gradients([derivatives[0] for _, derivatives in found])
            rows.extend(np.column_stack([[losses[0] for losses, _ in found], gradients]))
        return Evaluation(rows)
