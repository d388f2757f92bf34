"""The best distinct answers that a search has met."""

from typing import NamedTuple

from qiskit_qgnn.support.arrays import Floats, Ints


class Choice(NamedTuple):
    """The window from which a guide picked a vertex, and its scores there."""

    window: Ints
    scores: Floats


Answer = dict[int, Choice | None]
"""Its vertices in the order that they joined. One that joined without the guide has no `Choice`."""


class Answers:
    """Up to `top` answers with their worths, the best first. One must be worth more than `floor` to join."""

    def __init__(self, top: int) -> None:
        self.top, self.floor = top, 0
        self.ranked: list[tuple[int, Answer]] = []

    @property
    def best(self) -> Answer:
        return self.ranked[0][1] if self.ranked else {}

    @property
    def worth(self) -> int:
        return self.ranked[0][0] if self.ranked else 0

    @property
    def has_room(self) -> bool:
        return len(self.ranked) < self.top

    def offer(self, answer: Answer, worth: int) -> None:
        if worth <= self.floor:
            return
        if self.top == 1:
            self.ranked, self.floor = [(worth, dict(answer))], worth
            return
        if any(worth == known_worth and answer.keys() == known.keys() for known_worth, known in self.ranked):
            return
        self.ranked.append((worth, dict(answer)))
        self.ranked.sort(key=lambda entry: -entry[0])
        del self.ranked[self.top :]
        if not self.has_room:
            self.floor = self.ranked[-1][0]
