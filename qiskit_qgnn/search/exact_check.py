"""The exact check: a classical branch and bound beside the search, limited by a count of steps.

It lowers the bound, which tells a search when to stop, and keeps the best answer known. No guide sees that answer.
"""

from collections.abc import Callable, Iterator

import numpy as np

from qiskit_qgnn.search.objective import Objective

# A step is about one operation on a word of 64 vertices. These many take about a second.
STEPS = 1_200_000_000
SLICE_STEPS = 4_000_000  # between two looks at the clock
SETUP_STEPS = 40_000  # the same time as Python spends around a slice


class ExactCheck:
    """`vertices` is the best answer known and `worth` its worth. No answer is worth more than `bound`."""

    def __init__(self, objective: Objective) -> None:
        self._objective, self._used = objective, 0
        self.bound, self.worth = objective.first_bound, 0
        self.vertices: list[int] = []
        self._work: Iterator[int] | None = None

    @property
    def is_proved(self) -> bool:
        return self.worth >= self.bound

    def offer(self, vertices: list[int] | np.ndarray, worth: int) -> None:
        """An answer, as a list or as a flag for each vertex."""
        if worth > self.worth:
            self.vertices = vertices if isinstance(vertices, list) else np.flatnonzero(vertices).tolist()
            self.worth = worth

    def lower_bound(self, bound: int) -> None:
        self.bound = max(min(self.bound, bound), self.worth)

    def run(self, share: float, must_stop: Callable[[], object]) -> None:
        """Go on until the proof, or until this share of all its steps is used."""
        if self._work is None:
            self._work = self._objective.prove(self)
        while not self.is_proved and self._used < share * STEPS and not must_stop():
            self._used += next(self._work, STEPS)
        if self.is_proved:
            self._work = iter(())  # which frees the branches
