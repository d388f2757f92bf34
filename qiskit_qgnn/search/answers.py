"""The best distinct answers that a search has met."""

from bisect import insort
from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

from qiskit_qgnn.support.arrays import Floats, Ints


class Choice(NamedTuple):
    """The window from which a guide picked a vertex, and its scores there."""

    window: Ints
    scores: Floats


Worth = int | Fraction
"""In the units of the search. Only a worth that allows for rounding is a fraction."""
Value = TypeVar("Value", int, Worth)

Answer = dict[int, Choice | None]
"""Its vertices in the order that they joined. One that joined without the guide has no `Choice`."""


class Answers(Generic[Value]):
    """Up to `top` answers with their worths, the best first. One must be worth more than `floor` to join."""

    def __init__(self, top: int, floor: Value) -> None:
        self.top = top
        self.floor: Value = floor
        self.ranked: list[tuple[Value, Answer]] = []
        self._met: set[frozenset[int]] = set()

    @property
    def best(self) -> Answer:
        return self.ranked[0][1] if self.ranked else {}

    @property
    def worth(self) -> Value:
        return self.ranked[0][0] if self.ranked else 0

    def offer(self, answer: Answer, worth: Value) -> None:
        if worth <= self.floor:
            return
        if self.top > 1:  # a single answer is only ever replaced by a better one
            if (members := frozenset(answer)) in self._met:
                return
            self._met.add(members)
        insort(self.ranked, (worth, dict(answer)), key=lambda entry: -entry[0])
        if len(self.ranked) > self.top:
            self._met.discard(frozenset(self.ranked.pop()[1]))
        if len(self.ranked) == self.top:
            self.floor = self.ranked[-1][0]


class Attempt:
    """One run: the best answer that it has offered, or until then the one that its pass is building.

    Attributes:
        is_finished: Whether the guide took a pass of this run to its end.
    """

    def __init__(self, answers: Answers[int], growing: Answer) -> None:
        self._answers = answers
        self.answer = growing
        self.worth = 0
        self.is_finished = False

    def offer(self, answer: Answer, worth: int) -> None:
        """A maximal answer, which also goes to the whole search."""
        self._answers.offer(answer, worth)
        if worth > self.worth or not self.is_finished:
            self.answer = dict(answer)
            self.worth = worth
            self.is_finished = True
