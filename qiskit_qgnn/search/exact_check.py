"""The exact check: a classical branch and bound beside the search, limited by a count of steps.

It lowers the bound, which tells a search when to stop, and keeps the best answer known. No guide sees that answer.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from qiskit_qgnn.search.answers import Answers, Worth
from qiskit_qgnn.search.branching import MAX_VERTICES
from qiskit_qgnn.search.listing import Listing
from qiskit_qgnn.search.objective import as_array
from qiskit_qgnn.support.arrays import Ints

# A step is about one operation on a word of 64 vertices. These many take about a second.
STEPS = 1_200_000_000
SLICE_STEPS = 4_000_000  # between two looks at the clock
SETUP_STEPS = 40_000  # the same time as Python spends around a slice
_SHARE_FOR_LISTING = 1.0  # on top of the proof's
_BELOW_ANY_WORTH = -(2**2200)  # the sure worth of a very heavy cover is negative


class ExactCheck(ABC):
    """`vertices` is the best answer known and `worth` its worth. No answer is worth more than `bound`.

    Once that answer is proved, it gets as many steps again to list the `top` best maximal answers.

    Attributes:
        listed: The best of those so far, each at its `sure_worth`.
        has_listed_all: Whether no answer outside `listed` is better than one in it.
    """

    def __init__(self, objective: Any, top: int, sure_worth: Callable[[Collection[int], int], Worth]) -> None:
        self._objective = objective
        self._sure_worth = sure_worth
        self._used = 0
        self._proving: Iterator[int] | None = None
        self._listing: Iterator[int] | None = None
        self.bound = objective.first_bound
        self.worth = 0
        self.vertices: list[int] = []
        self.listed: Answers[Worth] = Answers(top, _BELOW_ANY_WORTH)
        self.has_listed_all = False

    @property
    def is_finished(self) -> bool:
        return self.is_proved and (self.listed.top == 1 or self.has_listed_all)

    @property
    def is_proved(self) -> bool:
        return self.worth >= self.bound

    def offer(self, vertices: list[int] | np.ndarray, worth: int) -> None:
        """An answer, as a list or as a flag for each vertex."""
        if worth > self.worth:
            self.vertices = vertices if isinstance(vertices, list) else np.flatnonzero(vertices).tolist()
            self.worth = worth

    def tighten_bound(self, bound: int) -> None:
        self.bound = max(min(self.bound, bound), self.worth)

    def offer_for_list(self, vertices: Collection[int]) -> None:
        """A maximal answer."""
        worth = self._sure_worth(vertices, self._objective.worth(vertices))
        self.listed.offer(dict.fromkeys(vertices), worth)

    def run(self, share: float, must_stop: Callable[[], object]) -> None:
        """Go on until it is finished, or until this share of all its steps is used."""
        while not self.is_finished and not must_stop():
            allowed = share + _SHARE_FOR_LISTING if self.is_proved else share
            if self._used >= allowed * STEPS:
                break
            if self.is_proved:
                self._listing = self._listing or self._list()
                self._used += next(self._listing, STEPS)
            else:
                self._proving = self._proving or self._prove()
                steps = next(self._proving, None)
                if steps is not None:
                    self._used += steps
                elif not self.is_proved:  # a part is too large for it
                    self._used = STEPS
        if self.is_proved:
            self._proving = None  # which frees the branches

    @abstractmethod
    def _prove(self) -> Iterator[int]:
        """Raise the answer and lower the bound until they meet. Yields the steps of each slice of work."""

    def _floor(self) -> int:
        return max(math.floor(self.listed.floor), 0)

    def _parts(self) -> Iterator[tuple[list[int], Ints]]:
        """Members, each with the vertices that may join them. Every answer above the floor lies in one part."""
        yield [], self._objective.everything

    def _list(self) -> Iterator[int]:
        objective = self._objective
        for held, vertices in self._parts():
            if len(vertices) > MAX_VERTICES:
                return
            base = objective.worth(held)
            listing = objective.branching(vertices, Listing)
            listing.restart(self._floor() - base)
            while not listing.is_finished and self._floor() < self.bound:
                listing.raise_worth(self._floor() - base)
                used = listing.advance(SLICE_STEPS)
                if listing.found is not None:
                    answer = held + vertices[listing.found].tolist()
                    # A part knows only its own vertices, so its answer may still be able to grow.
                    if not held or not objective.complete(as_array(answer)):
                        self.offer_for_list(answer)
                    used += 4 * objective.size
                yield used + SETUP_STEPS
        self.has_listed_all = True
